# Builds the last commit from nothing, which takes too long for every run.

load ../e2e/helpers
load installed

@test "built from a clone and installed, it stops a leak with the clone gone" {
	git -c safe.directory='*' clone --quiet "file://$CHECKOUT" "$WORLD/clone"
	make --silent --jobs="$(nproc)" -C "$WORLD/clone" install PREFIX="$WORLD/prefix"
	rm -rf "$WORLD/clone"
	stops_a_leak "$WORLD/prefix/bin/driftgate"
}
