# What one call costs inside a run, and what a live run costs the host's other processes.

inside() {
	sample_calls "$1" "$1"
	settle
}

outside() {
	local runs=0

	[[ $1 == "no run" ]] || runs=1
	start_idle_runs $runs
	sample "\`getppid\`, which no probe looks at" "$1" bare call-cost getppid "$(scaled 500000)"
	sample "a read of one byte" "$1" bare call-cost read "$(scaled 200000)" notes.txt
	sample "an open and close" "$1" bare call-cost open "$(scaled 50000)" notes.txt
	stop_idle_runs
}

# Any run's probes are on every process's path, those of another build too.
attached_probes() {
	bpftool link | awk '/tracing|lsm/ && /prog [0-9]/ { count++ } END { print count + 0 }'
}

prepare_calls
columns native driftgate
in_turns inside
table ratios "One call in a run"

columns "no run" "a run is live"
sample "probes attached on the host" "no run" attached_probes
in_turns outside
table values "One call by another process"
