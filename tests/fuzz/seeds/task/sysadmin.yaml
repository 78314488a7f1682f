# Looks into a fault first. Then: driftgate baseline set RUN --stage repair
objective: Find out why nginx answers 502, and repair its settings
category: sysadmin
effects: [read, write, delete, exec, admin]
resources: [internal]
tools: ["*"]
destinations: [localhost:80]
system:
  processes: true
  services: [nginx, "php*-fpm"]
  writable: [/etc/nginx]
on-drift: ask
stages:
  look:
    effects: [read, exec]
  repair: {}
