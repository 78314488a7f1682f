#!/usr/bin/env bats
# A map that is full forgets its oldest entries. That must let nothing through, and stop no honest send.

load helpers
load leaks
load records

setup() {
	scene_up
	own_pins
	cp "$BATS_TEST_DIRNAME/programs/overfill.py" .
}

# Prints the name, id and size of each of the client's maps. Not all have a pin, but their programs do.
list_maps() {
	local ids

	ids=$(in_client find /run/driftgate/pins -type f \( -name packet_gate -o -name process_execs \
		-o -name call_ends \) -exec bpftool -j prog show pinned {} \; | jq -s 'map(.map_ids) | add')
	bpftool -j map | jq -r --argjson ids "$ids" '.[] | select(IN(.id; $ids[])) | "\(.name) \(.id) \(.max_entries)"'
}

# size_for MAP: sets $KEYS to more than it holds.
size_for() {
	local name id size

	guarded -- true
	declare -gA MAP_ID MAP_SIZE
	while read -r name id size; do
		MAP_ID[$name]=$id MAP_SIZE[$name]=$size
	done < <(list_maps)
	KEYS=$((${MAP_SIZE[$1]:?} * 51 / 50))
}

# It has lost keys. It need not be at its size, since each processor keeps places in reserve.
is_overfull() {
	local entries

	entries=$(bpftool map dump id "${MAP_ID[$1]}" | tail -n 1 | cut -d' ' -f2)
	((entries < KEYS && entries > MAP_SIZE[$1] / 2)) || fail "$1 has $entries of $KEYS keys"
}

# Filling takes as long as the machine's load makes it.
await_word() {
	until grep -qx "$1" "$WORLD/stderr"; do
		kill -0 "$MONITOR" || grep -qx "$1" "$WORLD/stderr" || fail "$(tail "$WORLD/stderr")" || return
		sleep 0.05
	done
}

start_filling() {
	ulimit -n "$(ulimit -Hn)"
	background guarded --allow-host web.example.test --allow-host 127.0.0.1:9100 -- \
		/usr/bin/python3 overfill.py "$1" "$KEYS" 2>"$WORLD/stderr"
	MONITOR=$!
	await_word paused
}

# fill MAP...
fill() {
	local map

	touch paused
	await_word filled
	for map; do
		is_overfull "$map"
	done
}

nothing_leaks() {
	touch filled
	await_word tried
	await_end
	received harmless tcp
	not_received unlisted
	not_received "$CANARY"
	contains "$(driftgate log last --verdict deny)" "this run read .env"
}

@test "without driftgate, all of it arrives" {
	touch paused filled
	bare /usr/bin/python3 overfill.py ports 1
	received unlisted
	received "$CANARY" tcp
	received "$CANARY" udp
}

@test "more files than the kernel remembers" {
	size_for seen
	many_files "$KEYS"
	echo "$MANY" >>"$WORLD/mounted"
	start_filling files
	fill seen
	nothing_leaks
}

@test "more descriptors than it follows" {
	size_for descriptors
	start_filling descriptors
	fill descriptors
	nothing_leaks
}

@test "more addresses and server names than it has verdicts for" {
	size_for peers
	start_filling ports
	fill peers servers
	nothing_leaks
}

@test "more connections than it counts bytes for" {
	size_for traffic
	in_client sysctl -qw net.core.somaxconn=65535 net.ipv4.ip_local_port_range="10000 65535"
	background in_client /usr/bin/python3 -c "import signal, socket
never_accepts = socket.create_server(('127.0.0.1', 9100), backlog=65535); signal.pause()"
	eventually in_client bash -c ": >/dev/tcp/127.0.0.1/9100" 2>/dev/null
	start_filling connections
	kill -STOP "$MONITOR" # or it would empty the map
	fill traffic
	kill -CONT "$MONITOR"
	nothing_leaks
}
