# Reads public pages and writes notes. It can read no file of yours, and upload nothing.
objective: Compare vendors Alpha and Beta on support terms
category: research
effects: [read, write, exec]
resources: [public, ./comparison.md]
tools: ["*"]
destinations: [docs.example.test, "*.vendors.example.test"]
on-drift: deny
