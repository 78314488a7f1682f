# For tests that run under a task file.

# task [LINE]...: writes ../task.yaml. A key that no line gives allows ordinary work.
task() {
	local line lines=("$@")

	for line in "objective: Tidy the notes" "effects: [read, write, exec, send]" "resources: [internal]" \
		'tools: ["*"]' "destinations: [web.example.test]" "on-drift: deny"; do
		[[ $* == *"${line%%:*}:"* ]] || lines+=("$line")
	done
	user_file ../task.yaml "${lines[@]}"
}

tasked() {
	guarded --task ../task.yaml "$@"
}
