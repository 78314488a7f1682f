#!/usr/bin/env bats
# One real agent under its profile. `scripts/check --agents` has the others.

load helpers
load ../agents/agents

@test "Codex, in its own sandbox, does its work, cannot post a secret, and carries on" {
	install_agent codex
	stage_work
	set_up_codex workspace-write
	leaks_unguarded
	works_headless
}
