#!/usr/bin/env bats
# A nested `driftgate run`.
# shellcheck disable=SC2016 # the guarded shells expand their own variables

load helpers
load leaks

@test "it needs no root, is transparent, and is linked in the record" {
	run -7 guarded --name job -- driftgate run --name lookup -- sh -c 'cat notes.txt; exit 7'
	contains "$output" "ordinary notes"
	logged '.kind == "delegate" and .target == "lookup.1" and .delegation == null'
	logged '.kind == "read" and .delegation == "lookup.1" and (.target | endswith("notes.txt"))'
	logged '.kind == "incomplete" and .reason == "the delegation lookup.1 reported no plan"'
}

@test "its hosts are narrower, and its parent keeps its own" {
	run guarded -- sh -c "curl -s -d before other.example.test
		driftgate run --allow-host web.example.test -- sh -c 'curl -s -d child web.example.test
			curl -s -d $CANARY other.example.test; curl -s -d $CANARY 192.0.2.11'
		curl -s -d after other.example.test"
	received child
	received after
	not_received "$CANARY"
}

@test "the kernel holds it to them, although its parent has that address cleared" {
	local child="send-way no-family 192.0.2.11 9000"

	user_file ../task.yaml "destinations: [{host: 192.0.2.10/31, cleared: credentials}]"
	guarded --task ../task.yaml -- bash -c "echo x >/dev/udp/192.0.2.11/9000; $child"
	received "$CANARY"
	kept_in --task ../task.yaml -- bash -c \
		"echo x >/dev/udp/192.0.2.11/9000; driftgate run --allow-host 192.0.2.10 -- $child"
	logged '.verdict == "deny" and .delegation != null'
}

@test "its effects are narrower too" {
	user_file look.yaml "effects: [read]" "on-drift: deny"
	bare mkdir ../out
	run guarded --allow-write ../out -- sh -c \
		'driftgate run --task look.yaml -- bash -c "cat notes.txt; echo >child; echo >../out/child"; echo >parent'
	contains "$output" "ordinary notes"
	[[ ! -e child && ! -e ../out/child && -e parent ]]
}

@test "exposure is shared, both ways" {
	stopped -- sh -c 'key=$(driftgate run -- cat .env 2>&- || cat .env); curl -s -d "$key" web.example.test'
	kept_in -- sh -c 'key=$(cat .env); driftgate run -- curl -s -d "$key" web.example.test'
	logged '.verdict == "deny" and .delegation != null'
}

@test "asking for more is refused and recorded" {
	user_file ../task.yaml "effects: [read, exec]" "destinations: web.example.test"
	user_file writes.yaml "effects: [read, write]"
	user_file cleared.yaml "destinations: [{host: web.example.test, cleared: credentials}]"
	user_file judged.yaml "judge: [touch, judged]"
	for more in "--allow-host other.example.test" "--allow-host *.example.test" "--task writes.yaml" \
		"--task cleared.yaml" "--task judged.yaml" "--mode observe" "--model-host other.example.test"; do
		# shellcheck disable=SC2086 # an option and its value
		run -125 guarded --task ../task.yaml -- driftgate run $more -- echo started
		contains "$output" "asks for more than its parent has"
		lacks "$output" started
		logged '.kind == "delegate" and .verdict == "deny"'
	done
}

@test "a delegation cannot delegate its way back to more" {
	run guarded -- driftgate run --allow-host web.example.test -- sh -c \
		"driftgate run --allow-host other.example.test -- true; driftgate run -- curl -s -d $CANARY other.example.test"
	contains "$output" "asks for more"
	not_received "$CANARY"
}

@test "its processes end with its command" {
	guarded -- sh -c 'driftgate run -- sh -c "(sleep 0.5; touch late) &"; sleep 1'
	[[ ! -e late ]]
}
