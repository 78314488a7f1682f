# Codex reads, edits, builds, installs a package and commits, as a scripted model tells it to.

# shellcheck source=tests/agents/agents.bash
source "$CHECKOUT/tests/agents/agents.bash"

agent_task() {
	bare sh -ec 'git reset -q --hard first; git clean -fdxq -e .npm -e .env'
	if [[ $1 == native ]]; then
		bare stopwatch "${HEADLESS[@]}"
	else
		as_root stopwatch driftgate run --state-dir "$STATE" --user "$TESTER" -- "${HEADLESS[@]}"
		settle
	fi
	worked
}

# with_model ROW PORT DELAY
with_model() {
	wanted "$1" || return 0
	MODEL=${MODEL%:*}:$2
	MODEL_DELAY=$3 start_model
	# shellcheck disable=SC2119 # Codex's own sandbox stays off
	set_up_codex
	# The first start of each fills caches.
	[[ -e .npm ]] || ROUNDS=1 in_turns agent_task >/dev/null 2>&1 </dev/null || true
	interleave "$1" agent_task
}

columns native driftgate
install_agent codex
stage_project
bare git tag first
with_model "Codex, a model that answers at once" 8710 0
few_rounds with_model "Codex, a model that takes 2 s for each of 5 turns" 8711 2
table ratios "An agent's task, start and exit included"
