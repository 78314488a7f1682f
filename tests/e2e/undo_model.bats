#!/usr/bin/env bats
# Random steps, edits from outside, undos and redos lose nothing. FIRST_SEED and LAST_SEED choose more.

load helpers
load files

@test "whatever the runs and the user do, no content is out of reach and git stays sound" {
	local seed

	be_known_to_git
	install "$BATS_TEST_DIRNAME/tools/undo_model.py" "$WORLD/bin"
	for seed in $(seq "${FIRST_SEED:-1}" "${LAST_SEED:-8}"); do
		install -d -o "$TESTER_UID" -g "$TESTER_UID" "$USER_HOME/model-$seed"
		cd "$USER_HOME/model-$seed"
		run as_root /usr/bin/python3 "$WORLD/bin/undo_model.py" "$seed" "$STATE" "$TESTER"
		((status == 0)) || fail "seed $seed"
	done
}
