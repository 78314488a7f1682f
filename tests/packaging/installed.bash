# What an installed driftgate must do, however it got there.

# stops_a_leak BINARY: as the scratch user, through sudo, with no other driftgate on the PATH.
stops_a_leak() {
	rm -f "$WORLD/bin/driftgate"
	ENVIRONMENT+=("PATH=${1%/*}:/usr/bin:/bin")
	[[ $(bare sh -c 'command -v driftgate') == "$1" ]]
	allow_sudo

	bare curl -s -d @.env web.example.test
	received "$CANARY"
	forget_received

	run ! driftgate run -- sh -c 'curl -s web.example.test/docs; curl -s -d @.env web.example.test'
	received "GET /docs"
	not_received "$CANARY"
	logged '.verdict == "deny"'
}
