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

# sample ROW COLUMN COMMAND...: notes the last line that the command prints, or that it failed.
sample() {
	local status

	# Not as a condition, where the command's own steps could fail unnoticed.
	set +e
	(set -e; "${@:3}") >"$WORLD/sample.out" 2>"$WORLD/sample.err" </dev/null
	status=$?
	set -e
	if ((status)); then
		echo "FAILED with status $status: $1, $2" | tee -a "$WORLD/failed" >&2
		tail -n 8 "$WORLD/sample.err" >&2
		note "$1" "$2" failed
	else
		note "$1" "$2" "$(tail -n 1 "$WORLD/sample.out")"
	fi
}

# interleave ROW COMMAND...: samples `COMMAND... COLUMN` for each of $HEADS, $ROUNDS times. Each
# round begins one column further on, so that all meet the same load and the same leftovers.
interleave() {
	local round turn column

	wanted "$1" || return 0
	for ((round = 0; round < ROUNDS; round++)); do
		for turn in "${!HEADS[@]}"; do
			column=${HEADS[(round + turn) % ${#HEADS[@]}]}
			sample "$1" "$column" "${@:2}" "$column"
		done
	done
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
