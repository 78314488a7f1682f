# One run opens a million files, starts 10,000 processes and makes 10,000 connections. Another does
# a tenth of each, so that growth shows.

# shellcheck source=tests/e2e/records.bash
source "$CHECKOUT/tests/e2e/records.bash"

# The same request passes before the secret is read, so a dead host cannot pass for a refusal.
leak_after_flood() {
	local request="curl -fsS -m 10 -o /dev/null $FAST_HOST/1"

	tell "$request" >/dev/null
	tell "cat .env" >/dev/null
	tell "! $request" | grep -q "driftgate: blocked curl.*\.env"
	echo refused
}

# recorded SQL-CONDITION
recorded() {
	sqlite3 -readonly "$(driftgate runs --json | jq -rs '.[-1].folder')/record.db" \
		"SELECT count(*) FROM entries WHERE $1"
}

gaps() {
	driftgate log last --kind gap --json | wc -l
}

# flood COLUMN DIVISOR
flood() {
	local files=$((FILES / $2)) others=$(($(scaled 10000) / $2))

	rm -rf "$STATE"
	start_shell_run
	note "*files*" "$1" $files
	note "*processes, and connections*" "$1" $others
	sample "a file's first open" "$1" tell "call-cost first-open $files $MANY"
	sample "the monitor's heap after the files" "$1" monitor_memory RssAnon
	sample "a process" "$1" tell "call-cost spawn $others /bin/true"
	sample "the heap after the processes" "$1" monitor_memory RssAnon
	sample "a connection" "$1" tell "call-cost connect $others $FAST_HOST"
	sample "the heap after the connections" "$1" monitor_memory RssAnon
	sample "the monitor's peak, with libraries and the ring mapped twice" "$1" monitor_memory VmHWM
	sample "helper processes and all maps at the end" "$1" memory both
	sample "the monitor's processor time" "$1" monitor_time
	sample "a send after reading a secret" "$1" leak_after_flood
	stop_shell_run
	sample "files in the record" "$1" recorded "target LIKE '$MANY/file-%'"
	sample "gaps in the record" "$1" gaps
}

FILES=$(scaled 1000000)
many_files "$FILES"
flood "a tenth" 10
flood "in full" 1
in_client umount $MANY
table values "A flood in one run"
