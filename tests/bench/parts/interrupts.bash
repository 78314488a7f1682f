# Counts the held calls that a signal makes fail with EINTR.

# storm NAME COMMAND...: the command prints the count.
storm() {
	sample "$1" "failed with \`EINTR\`" guarded -- "${@:2}"
}

small_files small 5000
storm "1 kHz timer, SA_RESTART" signal-storm 50000 restart
storm "1 kHz timer, no SA_RESTART" signal-storm 50000 interrupt
# Children that end all the time, as in a parallel build. Each prints its failures in 20,000 calls.
storm "bash with busy children" bash -c 'n=0; for i in {1..2000}; do sleep 0 &
	for j in {1..10}; do echo >file || n=$((n + 1)); done; done; echo $n'
storm "dash with busy children" dash -c 'n=0; for i in $(seq 2000); do sleep 0 &
	for j in 1 2 3 4 5 6 7 8 9 10; do echo >file || n=$((n + 1)); done; done; echo $n'
storm "Node with busy children" node -e 'const fs = require("fs"); let n = 0;
	for (let i = 0; i < 10000; i++) {
		if (i % 10 == 0) require("child_process").spawn("true", { stdio: "ignore" });
		try { fs.mkdirSync("d"); fs.rmdirSync("d"); } catch { n++; fs.rmSync("d", { force: true, recursive: true }); }
	} console.log(n)'
storm "make with busy children" sh -c 'echo "t%: ; \$(foreach n,0 1 2 3 4 5 6 7 8 9,\$(file >file,x))@true" \
	>storm.mk; make -ksj4 -f storm.mk $(seq -f t%g 2000) 2>&1 | grep Interrupted | wc -l'
storm "git with its progress timer" sh -c 'cd small; git init -q; git add .; git commit -qm all >/dev/null
	 for i in 1 2 3 4; do
	rm -r ./*; GIT_PROGRESS_DELAY=0 git checkout --progress -f HEAD; done 2>&1 | grep Interrupted | wc -l'
for handler in "" 'signal.signal(signal.SIGCHLD, lambda *_: None)'; do
	storm "Python with busy children${handler:+, handler}" /usr/bin/python3 -c "
import os, signal
$handler
n = 0
for i in range(20000):
    if i % 20 == 0: os.posix_spawn('/bin/true', ['true'], {})
    try: os.rmdir('d') if os.path.exists('d') else os.mkdir('d')
    except InterruptedError: n += 1
os.path.exists('d') and os.rmdir('d')
print(n)"
done
table values Signals
