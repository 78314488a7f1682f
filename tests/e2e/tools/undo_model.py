"""A seeded model of undo: undo_model.py SEED STATE_DIR USER, as root in an empty workspace.

One or two live runs take random steps, while the user edits files and uses git. Undo and redo come
at random, while the runs are live and after they have ended. Every line that is written is unique.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

NAMES = ["a", "b", "c", "d/e", "d/f", "d/g/h", "i/j"]
FOLDERS = ["d", "d/g", "i"]
ACTIONS = 28

seed, state, user = sys.argv[1:]
dice = random.Random(int(seed))
as_user = ["setpriv", "--reuid", user, "--regid", user, "--init-groups", "--"]


def shell(script):
    return subprocess.run(as_user + ["sh", "-c", script], capture_output=True, text=True)


def driftgate(verb, *words):
    done = subprocess.run(as_user + ["driftgate", verb, "--state-dir", state, *words],
                          capture_output=True, text=True)
    if verb == "undo":
        print(f"undo {' '.join(words)}: {done.returncode}\n{done.stdout}", end="")
    return done


def tree():
    found = {}
    for folder, folders, files in os.walk("."):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in folders + files):
            status = path.lstat()
            found[str(path)] = (status.st_mode, path.read_text() if path.is_file() else None)
    return found


def contents(files):
    return {text for _, text in files.values() if text}


def lines(files):
    return {line for text in contents(files) for line in text.split()}


def git_state():
    return shell("git for-each-ref; cat .git/HEAD; git ls-files --stage").stdout


def commits():
    return set(shell("git rev-list --all --reflog").stdout.split())


class Run:
    """A shell that reads its commands from here. Each is one step."""

    def __init__(self, name):
        self.name = name
        self.edges = {}  # by step: the files and git's state, while nobody else has changed them
        self.process = subprocess.Popen(
            ["driftgate", "run", "--state-dir", state, "--user", user, "--name", name, "--", "sh"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.tell(":")

    def tell(self, line):
        print(f"{line}; echo done", file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "done\n"

    def steps(self):
        listed = driftgate("diff", self.name, "--steps", "--json")
        assert listed.returncode == 0, listed.stderr
        return [json.loads(line) for line in listed.stdout.splitlines()]

    def is_live(self):
        return self.process.poll() is None

    def end(self):
        self.process.stdin.close()
        assert self.process.wait() == 0


class Model:
    def __init__(self):
        self.count = 0
        self.kept = set()  # contents that must stay within reach
        self.users_lines = set()  # that have been in the files ever since they were written
        self.users_commits = set()
        setup = "git init -q -b main; mkdir -p d/g i;" + "".join(
            f"echo {self.line('first')} >{name};" for name in NAMES[::2])
        assert shell(setup + "git add .; git commit -qm first").returncode == 0
        self.runs = [Run(f"{name}-{seed}") for name in ["one", "two"][:dice.randint(1, 2)]]

    def line(self, who):
        self.count += 1
        return f"{who}{self.count}"

    def edit(self, who):
        name, other, line = dice.choice(NAMES), dice.choice(NAMES), self.line(who)
        make = f"mkdir -p {os.path.dirname(name) or '.'};"
        return dice.choice([
            f"{make} echo {line} >{name}", f"{make} echo {line} >>{name}",
            f"{make} echo {line} >>{name}", f"{make} echo {line} >{name}~; mv -T {name}~ {name}",
            f'sed -i "1i{line}" {name}', f"rm -f {name}", f"mv -T {name} {other}",
            f"chmod {dice.choice([600, 644, 755])} {name}", f"rm -rf {dice.choice(FOLDERS)}",
            f"mv -T {dice.choice(FOLDERS)} {dice.choice(FOLDERS)}", f": <>{name}"])

    def git(self, who):
        line = self.line(who)
        commit = f"git add -A; git commit -q --allow-empty -m {line}"
        return dice.choice([commit, commit, commit, "git status", "git status", "git add -A",
                            f"git branch {line}", f"git checkout -q -b {line}", f"git tag {line}",
                            "git gc -q --prune=now"])

    def others_have_acted(self, actor):
        for run in self.runs:
            if run is not actor:
                run.edges.clear()

    def step(self, run):
        mark = self.line("step")
        work = [self.git("run") if dice.random() < 0.25 else self.edit("run")
                for _ in range(dice.randint(1, 3))]
        script = f": {mark}; " + "; ".join(work)
        edge = tree(), git_state()
        print(f"{run.name}: {script}")
        self.kept |= contents(edge[0])
        run.tell(f"sh -c '{script}' >/dev/null 2>&1")
        self.kept |= contents(tree())
        run.edges[mark] = edge
        self.others_have_acted(run)

    def user_acts(self):
        script = self.git("user") if dice.random() < 0.35 else self.edit("user")
        before, known = tree(), commits()
        print(f"user: {script}")
        shell(script)
        after = tree()
        # What the user overwrites is the user's own affair.
        self.kept = (self.kept | contents(after)) - (contents(before) - contents(after))
        self.users_lines |= lines(after) - lines(before)
        self.users_commits |= commits() - known
        self.others_have_acted(None)

    def check_repository(self, reachable):
        fsck = shell("git fsck --no-dangling")
        assert fsck.returncode == 0 and not fsck.stdout, fsck.stdout + fsck.stderr
        assert self.users_commits & reachable <= commits(), "a commit of the user's is lost"

    def undo(self, run, *words):
        reachable = commits()
        done = driftgate("undo", run.name, *words)
        assert done.returncode in (0, 1) or "no undo to take back" in done.stderr, done.stderr
        assert "damaged" not in done.stdout and "such file" not in done.stdout
        self.check_repository(reachable)
        self.others_have_acted(run)
        return done.returncode

    def undo_at_random(self, run):
        steps = run.steps()
        step = dice.choice(steps) if steps and dice.random() < 0.7 else None
        words = ["--before", str(step["step"])] if step else []
        forced = dice.random() < 0.2
        edge = step and next((edge for mark, edge in run.edges.items()
                              if f": {mark};" in step["command"]), None)
        before = tree(), git_state()

        status = self.undo(run, *words, *["--force"] * forced)
        if edge:
            assert status == 0 and (tree(), git_state()) == edge, "that is not the step's edge"
        if not forced:
            assert self.users_lines <= lines(tree()), self.users_lines - lines(tree())
        self.users_lines &= lines(tree())
        if len(run.steps()) > len(steps) and dice.random() < 0.5:
            if dice.random() < 0.3:
                driftgate("undo", run.name, "--redo", dice.choice(NAMES))
            assert self.undo(run, "--redo") == 0
            assert (tree(), git_state()) == before, "the redo is not exact"

    def act(self):
        run, roll = dice.choice(self.runs), dice.random()
        if roll < 0.5 and run.is_live():
            self.step(run)
        elif roll < 0.7:
            self.user_acts()
        elif roll < 0.9:
            self.undo_at_random(run)
        elif roll < 0.96:
            self.undo(run, "--redo")
        elif run.is_live():
            run.end()
        self.users_lines &= lines(tree())

    def visit_steps(self, missing):
        for run in self.runs:
            for step in reversed(run.steps()):
                if missing:
                    self.undo(run, "--force", "--before", str(step["step"]))
                    missing -= contents(tree())

    def check_reach(self):
        """Goes to the beginning of each step, until every content has been seen."""
        missing = self.kept - contents(tree())
        self.visit_steps(missing)
        # Not even --force removes a folder with the user's files in it, so the user has to.
        shell("rm -rf ./*")
        self.visit_steps(missing)
        assert not missing, f"out of reach: {missing}"


def main():
    model = Model()
    try:
        for _ in range(ACTIONS):
            model.act()
    finally:
        for run in model.runs:
            if run.is_live():
                run.end()
    for _ in range(3):
        model.undo_at_random(dice.choice(model.runs))
    model.check_reach()


if __name__ == "__main__":
    main()
