# The single calls that several parts time.

# Needs a scene.
prepare_calls() {
	bare sh -ec 'mkdir many; open-many make many "$0"' "$(scaled 2000)"
}

# sample_calls COLUMN RUNNER: each in a run of its own.
sample_calls() {
	local name call count target

	while IFS=: read -r name call count target; do
		sample "$name" "$1" under "$2" call-cost "$call" "$(scaled "$count")" "$target"
	done <<-EOF
		a repeated open and close:open:50000:notes.txt
		a file's first open and close:first-open:2000:many
		a read of one byte:read:100000:notes.txt
		create, close and delete:create:1000:new
		connect, request and close:connect:500:$FAST_HOST
		fork, exec and wait:spawn:100:/bin/true
	EOF
}
