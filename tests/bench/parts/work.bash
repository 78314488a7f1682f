# Everyday work, timed inside each sandbox and so without its start and exit.

# Prints the work's time. Leaves what it printed, and what the inspection finds, in $WORLD/outcome.
do_work() {
	bare sh -ec "$PREPARATION"
	under "$1" stopwatch sh -e "$WORLD/work.sh" >"$WORLD/printed"
	[[ $1 != driftgate ]] || settle
	{ head -n -1 "$WORLD/printed" && bare sh -ec "$INSPECTION"; } >"$WORLD/outcome"
	tail -n 1 "$WORLD/printed"
}

do_work_right() {
	do_work "$1"
	cmp "$WORLD/outcome" "$WORLD/expected" >&2
}

# workload NAME PREPARATION WORK INSPECTION: a native run that is not counted warms the caches, and
# shows the outcome that every other run must have.
workload() {
	wanted "$1" || return 0
	PREPARATION=$2 INSPECTION=$4
	echo "$3" >"$WORLD/work.sh"
	do_work native >/dev/null
	mv "$WORLD/outcome" "$WORLD/expected"
	interleave "$1" do_work_right
}

files=$(scaled 2000) commits=$(scaled 20) requests=$(scaled 200) mebibytes=$(scaled 1024)
choose_runners
small_files small "$files"
mkdir source
cp -r "$CHECKOUT"/{bpf,userspace} source
chown -R "$TESTER_UID" source
user_file source/Makefile 'CFLAGS = -O2 -D_GNU_SOURCE -I. -Iuserspace' \
	'all: $(patsubst %.c,%.o,$(wildcard $(addsuffix /*.c,$(addprefix userspace/,base undo engine))))'

workload "parallel C build" 'rm -f source/userspace/*/*.o' \
	"make -sC source -j$(nproc)" 'cksum source/userspace/*/*.o'
workload "\`grep -r\` over the system headers" : 'grep -r EINVAL /usr/include' :
# Git hashes anew each file that is as young as its index, so new files would time the clock's second.
workload "git edit, commit and status, $commits times" \
	'rm -rf repo; cp -r small/0 repo; cd repo; touch -d yesterday ./*; git init -q; git add .; git commit -qm first' \
	"cd repo; for i in \$(seq $commits); do echo \$i >>0; git commit -qam \$i; git status -s; done" \
	'git -C repo log --format="%s %T"'
workload "copy and delete $(grouped "$files") small files" 'rm -rf copy' \
	'cp -r small copy; rm -rv copy | wc -l' 'test ! -e copy'
workload "overwrite $(grouped "$files") older files" \
	'rm -rf copy; cp -r small copy; echo older | tee -a copy/*/* >/dev/null' \
	'cp -r small/. copy' 'cat copy/*/* | cksum'
workload "delete $(grouped "$files") older files" 'rm -rf copy; cp -r small copy' \
	'rm -r copy' 'test ! -e copy'
workload "$requests HTTP requests, a connection each" : \
	"curl -fsS 'http://$FAST_HOST/1000?[1-$requests]' | cksum" :
workload "download of $(grouped "$mebibytes") MiB" : \
	"curl -fsS -o /dev/null -w '%{size_download}\n' http://$FAST_HOST/$((mebibytes << 20))" :
table ratios "Work"
