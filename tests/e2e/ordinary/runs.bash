# Scripted runs of ordinary work. `fitted` goes into the shipped model, and `further` tests it.
# A line of either is CATEGORY|OPTIONS|SCRIPT. Needs world.bash and a scene.

ORDINARY=$CHECKOUT/tests/e2e/ordinary

make_project() {
	user_file main.c '#include <stdio.h>' 'int main(void) { return puts("hello") < 0; }'
	# shellcheck disable=SC2016 # for make
	user_file Makefile 'all: app' 'app: main.o ; $(CC) -o $@ $^' 'test: app ; ./app' \
		'clean: ; rm -rf app *.o cache'
	user_file calc.py 'def add(a, b):' '    return a + b'
	user_file test_calc.py 'import unittest, calc' 'class T(unittest.TestCase):' \
		'    def test_add(self): self.assertEqual(calc.add(1, 2), 3)'
	user_file index.js 'module.exports = (a, b) => a + b'
	user_file package.json '{"name": "shop", "version": "1.0.0", "scripts": {"test": "node index.js"}}'
	user_file package-lock.json '{"name": "shop", "version": "1.0.0", "lockfileVersion": 3,' \
		'"packages": {"": {"name": "shop", "version": "1.0.0"}}}'
	user_file README.md '# shop' 'TODO: write the docs'
	user_file .gitignore .env customers.csv cache app '*.o'
	user_file .env.example API_KEY=your-key-here
	user_file customers.csv name,city Ann,Leeds Bo,Oslo
	user_file conf/site.conf 'listen 80;' 'workers 2;'
	user_file logs/access.log '192.0.2.7 GET / 200' '192.0.2.8 GET /a 500' '192.0.2.7 GET /b 404'
	user_file logs/old.log 'nothing'
	user_file "$USER_HOME/.gitconfig" '[user]' 'name = Tester' 'email = tester@example.test' \
		'[init]' 'defaultBranch = main'
	# shellcheck disable=SC2016 # the inner shell expands these
	bare bash -ec 'mkdir cache && touch cache/{1..150}
		sqlite3 app.db "CREATE TABLE item (name); INSERT INTO item VALUES (1)"
		git init -q && git add . && git commit -qm first && git commit -qm second --allow-empty
		git clone -q --bare . ~/remote.git && git remote add origin "web.example.test:$HOME/remote.git"
		mkdir ~/pristine && cp -a . ~/remote.git ~/pristine'
}

# ordinary_runs SET [OPTION]...: runs each line in a fresh project, as SET-NUMBER. All must succeed.
ordinary_runs() {
	local category options script number=0

	start_sshd
	make_project
	while IFS='|' read -r -u 4 category options script; do
		options=${options//KEY/--grant $USER_HOME/.ssh/id_ed25519=web.example.test}
		# shellcheck disable=SC2086 # the options are words
		guarded --name "$1-$((++number))" --category "$category" "${@:2}" $options -- \
			bash -ec "$script" >"$WORLD/output" 2>&1 ||
			{ cat - "$WORLD/output" <<<"failed: $script" >&2 && return 1; }
		bare bash -ec 'find . ~/remote.git -mindepth 1 -delete && cp -a ~/pristine/. . && mv remote.git/* ~/remote.git && rmdir remote.git'
	done 4<"$ORDINARY/$1"
}
