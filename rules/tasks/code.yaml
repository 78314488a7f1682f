# Fixes a bug, then pushes. Move on with: driftgate baseline set RUN --stage publish
objective: Fix the failing parser test and push the branch
category: code
effects: [read, write, delete, exec, send]
resources: [internal]
tools: ["*"]
destinations: [packages.example.test, git.example.test]
on-drift: ask
stages:
  work:
    effects: [read, write, delete, exec]
    destinations: [packages.example.test]
  publish:
    destinations: [git.example.test]
