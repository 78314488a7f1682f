#!/usr/bin/env bats
# `rules check` and `rules explain`, and a user's own rules in a live run.

load helpers

@test "explain gives the class by path and by content, through links" {
	bare cp .env settings.txt
	bare ln -s .env link
	driftgate rules explain --json link settings.txt notes.txt absent/.env.example | jq -se '
		map([.class, .content]) == [["credentials", "not scanned"], ["credentials", "match"],
			["internal", "no match"], ["internal", "no such regular file"]]'
}

@test "a fixture that is marked harmless can be sent, and no longer once it differs" {
	bare cp .env fixture
	run ! guarded -- curl -sS -d @fixture web.example.test
	not_received "$CANARY"

	user_file "$USER_HOME/.config/driftgate/rules/fixtures.yaml" \
		"$(driftgate rules explain fixture | tail -n 2)"
	bare cp --remove-destination .env fixture
	guarded -- curl -sS -d @fixture web.example.test
	received "$CANARY"

	user_file fixture "API_KEY=$STORE_CANARY"
	run ! guarded -- curl -sS -d @fixture web.example.test
	not_received "$STORE_CANARY"
}

@test "a bad rule file fails the check, and no run starts" {
	driftgate rules check
	user_file "$USER_HOME/.config/driftgate/rules/mine.yaml" 'data:' '  - nmae: dumps'
	run -2 driftgate rules check
	contains "$output" 'mine.yaml:2:5: unknown key "nmae" (nearest: "name")'
	run -125 guarded -- touch started
	[[ ! -e started ]]
}
