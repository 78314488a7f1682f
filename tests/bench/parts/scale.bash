# Whether costs grow with the number of runs, rules, hosts and workspace files.

# About how many patterns the default path rules have, with their braces expanded.
DEFAULT_PATTERNS=200
USER_RULES=$USER_HOME/.config/driftgate/rules/more.yaml

sample_run() {
	sample_calls "$1" driftgate
	for _ in 1 2; do
		sample "start and exit" "$1" after_a_pause driftgate
	done
}

# The run that makes the calls is one of them.
among() {
	start_idle_runs $((${1%% *} - 1))
	sample_run "$1"
	stop_idle_runs
	sleep 1 # the kernel frees their namespaces and maps in the background
}

memory_of() {
	local runs=${1%% *}

	start_idle_runs "$runs"
	sample "a run's helper processes" "$1" memory helpers "$runs"
	sample "its share of the kernel's maps" "$1" memory maps "$runs"
	sample "both" "$1" memory both "$runs"
	stop_idle_runs
	sample "all maps, once the runs have ended" "$1" memory maps
}

with_tenfold() {
	local hosts=10 number

	case $1 in
	*rules) cp "$USER_HOME/more.yaml" "$USER_RULES" ;;
	*hosts) hosts=100 ;;
	*files) mv "$USER_HOME/more" . ;;
	esac
	RUN_OPTIONS=()
	for ((number = 1; number < hosts; number++)); do
		RUN_OPTIONS+=(--allow-host "host-$number.example.test")
	done
	sample_run "$1"
	rm -f "$USER_RULES"
	[[ ! -e more ]] || mv more "$USER_HOME"
}

prepare_calls
columns "1 run" "$(scaled 100) runs"
ROUNDS=1 in_turns memory_of
table values "Memory"
few_rounds in_turns among
table ratios "Runs at once"

bare mkdir -p "${USER_RULES%/*}"
many_rules $((9 * DEFAULT_PATTERNS)) >"$USER_HOME/more.yaml"
small_files "$USER_HOME/more" "$(scaled 18000)"
columns "default rules, 10 hosts, $(grouped "$(scaled 2000)") files" "10 × rules" "10 × hosts" "10 × files"
start_idle_runs 1 # so that no start waits for the probes of the last
in_turns with_tenfold
stop_idle_runs
table ratios "Ten times as much"
