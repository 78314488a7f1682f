# Takes samples in turns, and prints them as tables.

# scaled COUNT: less of it with SHRINK.
scaled() {
	echo $((($1 + SHRINK - 1) / SHRINK))
}

# 10000 as 10,000.
grouped() {
	sed -E ':more; s/([0-9])([0-9]{3})($|,)/\1,\2\3/; t more' <<<"$1"
}

wanted() {
	[[ $1 =~ $ONLY ]]
}

# note ROW COLUMN VALUE: a number with its unit, or words.
note() {
	printf '%s\t%s\t%s\n' "$@" >>"$WORLD/samples"
}

# attempt COMMAND...: sets $STATUS. As a condition, the command's own steps could fail unnoticed.
attempt() {
	set +e
	(set -e; "$@")
	STATUS=$?
	set -e
}

report_failure() {
	echo "FAILED with status $STATUS: $1" | tee -a "$WORLD/failed" >&2
}

# sample ROW COLUMN COMMAND...: notes the last line that the command prints, or that it failed.
sample() {
	wanted "$1" || return 0
	attempt "${@:3}" >"$WORLD/sample.out" 2>"$WORLD/sample.err" </dev/null
	if ((STATUS)) || [[ ! -s $WORLD/sample.out ]]; then
		report_failure "$1, $2"
		tail -n 8 "$WORLD/sample.err" >&2
		note "$1" "$2" failed
	else
		note "$1" "$2" "$(tail -n 1 "$WORLD/sample.out")"
	fi
}

# columns HEAD...: of the rows that follow.
columns() {
	HEADS=("$@")
}

# in_turns COMMAND...: runs `COMMAND... COLUMN` for each column, $ROUNDS times. Each round begins
# one column further on, so that all meet the same load and the same leftovers.
in_turns() {
	local round turn

	for ((round = 0; round < ROUNDS; round++)); do
		for turn in "${!HEADS[@]}"; do
			"$@" "${HEADS[(round + turn) % ${#HEADS[@]}]}"
		done
	done
}

sample_last_word() {
	sample "$1" "${*: -1}" "${@:2}"
}

# interleave ROW COMMAND...: a row of samples of `COMMAND... COLUMN`.
interleave() {
	in_turns sample_last_word "$@"
}

# For samples that take long.
few_rounds() {
	ROUNDS=$((ROUNDS < 3 ? ROUNDS : 3)) "$@"
}

# table values|ratios TITLE: prints the samples since the last table. Ratios are to the first column.
table() {
	[[ -s $WORLD/samples ]] || return 0
	/usr/bin/python3 -B "$BENCH/table.py" "$@" <"$WORLD/samples"
	rm "$WORLD/samples"
}

# The kernel detaches the last run's probes in the background. The next sample must not pay for it.
settle() {
	sleep 0.15
}

# same WHAT FOUND EXPECTED
same() {
	[[ $2 == "$3" ]] || { echo "$1: expected \"${3:0:200}\", found \"${2:0:200}\"" >&2 && return 1; }
}
