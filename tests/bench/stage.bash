# The world of the end-to-end tests, with what a benchmark needs on top.

FAST_HOST=fast.example.test
FAST_ADDRESS=198.51.100.10

# A link of its own, since the world logs each frame of the first.
start_fast_host() {
	in_client ip link add fast type veth peer name fast netns "$SERVER"
	printf '%s\n' "address add 198.51.100.2/24 dev fast" "link set fast up" | in_client ip -batch -
	printf '%s\n' "address add $FAST_ADDRESS/24 dev fast" "link set fast up" | in_server ip -batch -
	background in_server "$WORLD/bin/fast-host" $FAST_ADDRESS
	eventually in_client curl -sf --noproxy '*' -o /dev/null $FAST_ADDRESS/1
}

stage_up() {
	world_up
	find "$CHECKOUT/build/tests/bench/programs" -type f -executable -exec install -t "$WORLD/bin" {} +
	[[ ! $DRIFTGATE ]] || install "$DRIFTGATE" "$WORLD/bin/driftgate"
	# Pins and locks of its own: it neither meets nor removes those of the machine's runs.
	in_client mount --mkdir -t tmpfs -o mode=711 tmpfs /run/driftgate
	# Most sandboxes keep /tmp in memory, which must not count as their gain.
	[[ $CHECKOUT == /tmp/* ]] || in_client mount -t tmpfs tmpfs /tmp
	start_fast_host
}

stage_down() {
	[[ ! -e ${WORLD-}/scene.started ]] || scene_down
	world_down
}

fresh_scene() {
	scene_up
	# Not in the zone: srt looks it up for each request, and the name server is slow.
	echo "$FAST_ADDRESS $FAST_HOST" >>"$WORLD/etc/hosts"
	ENVIRONMENT+=(GIT_{AUTHOR,COMMITTER}_{NAME=Tester,EMAIL=tester@example.test})
}

# small_files FOLDER COUNT: of 1 kB each, a hundred to a folder.
small_files() {
	bare bash -ec 'for ((i = 0; i < $2; i++)); do
		((i % 100)) || mkdir -p "$1/$((i / 100))"
		printf "%1000s\n" $i >"$1/$((i / 100))/$i"
	done' - "$@"
}
