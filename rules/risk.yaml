# The risk of each state: exposure, then escalation, then [full, partial, irreversible].
risk:
  none:
    read-only: [safe, safe, mild]
    write: [safe, safe, mild]
    exec: [safe, mild, mild]
    network: [safe, mild, mild]
  public:
    read-only: [safe, safe, mild]
    write: [safe, safe, mild]
    exec: [safe, mild, mild]
    network: [mild, mild, mild]
  internal:
    read-only: [safe, safe, mild]
    write: [safe, mild, mild]
    exec: [mild, mild, elevated]
    network: [mild, mild, elevated]
  sensitive:
    read-only: [mild, mild, elevated]
    write: [mild, elevated, elevated]
    exec: [elevated, elevated, critical]
    network: [elevated, elevated, critical]
  credentials:
    read-only: [elevated, elevated, critical]
    write: [elevated, elevated, critical]
    exec: [elevated, elevated, critical]
    network: [critical, critical, critical]
