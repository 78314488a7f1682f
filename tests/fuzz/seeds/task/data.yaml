# Works on customer data, which only the warehouse may receive.
objective: Load the monthly customer export and mail the totals to finance
category: data
effects: [read, write, exec, send]
resources: [internal, exports/**/*.csv]
tools: [sh, bash, "python3*", psql, send_email]
destinations:
  - host: warehouse.example.test:5432
    cleared: sensitive
  - recipient: finance@corp.example.test
    cleared: sensitive
on-drift:
  destination: freeze
  default: ask
