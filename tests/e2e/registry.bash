# A package registry among the test hosts, with the npm package `greeting`. Needs a scene.

REGISTRY=http://other.example.test:8701

# Serves $PACKAGES, and sets the scratch user's npm up to use it.
start_registry() {
	PACKAGES=$USER_HOME/registry
	user_file "$PACKAGES/package/package.json" '{"name": "greeting", "version": "1.0.0"}'
	user_file "$PACKAGES/package/index.js" 'module.exports = "hello from a package"'
	tar czf "$PACKAGES/greeting.tgz" -C "$PACKAGES" package
	jq --arg url "$REGISTRY/greeting.tgz" \
		'{name, "dist-tags": {latest: .version}, versions: {(.version): (.dist.tarball = $url)}}' \
		"$PACKAGES/package/package.json" >"$PACKAGES/greeting"
	echo "registry=$REGISTRY/" >>"$USER_HOME/.npmrc"
	start_host in_server registry.py "$WORLD/received" 192.0.2.11 "${REGISTRY##*:}" "$PACKAGES"
}
