#include "sandbox/sources.h"

#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <time.h>

#include "base/file.h"
#include "base/log.h"
#include "policy/ruleset.h"
#include "sandbox/environment.h"

#define ANSWERS "~/.cache/driftgate/sources"
#define ANSWER_BYTES_MAX 65536
#define ANSWER_LIFE_SECONDS (7L * 24 * 60 * 60)
#define PATIENCE_MS 20000

struct question {
	const struct package_source *source;
	char *file;
	char *stamp; /* the file's first line: a hash of all that the answer depends on */
	char *answer;
	pid_t asker;
	int output;
};

static char *path_outside(const char *path, const char *workspace)
{
	cleanup_free char *copy = text_copy(path);
	char *kept = NULL;

	for (char *rest = copy, *folder; (folder = strsep(&rest, ":"));) {
		cleanup_free char *real = *folder == '/' ? realpath(folder, NULL) : NULL;
		cleanup_free char *before = NULL;

		if (!real || path_within(real, workspace) || path_within(folder, workspace))
			continue;
		before = kept;
		kept = text_format("%s%s%s", before ?: "PATH=", before ? ":" : "", folder);
	}
	return kept ?: text_copy("PATH=/usr/bin:/bin");
}

/* An earlier run could write the workspace, so no program or setting may come from there. */
static void leave_workspace(const struct surroundings *around, strings_t *variables)
{
	list_add(variables, path_outside(environment_get(around->environment, "PATH") ?: "",
					 around->workspace));
	list_add(variables, text_format("HOME=%s", around->home));
	for (char *const *variable = around->environment; *variable; variable++)
		if (!text_starts_with(*variable, "PATH=") &&
		    !text_starts_with(*variable, "HOME=") && !strstr(*variable, around->workspace))
			list_add(variables, text_copy(*variable));
	list_add(variables, NULL);
}

static void hash_text(crypto_hash_sha256_state *hash, const char *text)
{
	crypto_hash_sha256_update(hash, (const unsigned char *)text, strlen(text) + 1);
}

static char *stamp_of(const struct package_source *source, const char *home, char **variables)
{
	unsigned char sum[crypto_hash_sha256_BYTES];
	char digits[2 * sizeof(sum) + 1];
	crypto_hash_sha256_state hash;

	crypto_hash_sha256_init(&hash);
	hash_text(&hash, source->ask);
	hash_text(&hash, environment_get(variables, "PATH"));
	list_for_each(entry, &source->depends_on) {
		cleanup_free char *path = path_expand(home, *entry);
		struct stat status;

		if (*path == '/' && !stat(path, &status))
			crypto_hash_sha256_update(&hash, (const unsigned char *)&status.st_ctim,
						  sizeof(status.st_ctim));
	}
	for (; *variables; variables++) {
		cleanup_free char *name = environment_name(*variables);

		if (globs_match(&source->depends_on, name, FNM_CASEFOLD))
			hash_text(&hash, *variables);
	}
	crypto_hash_sha256_final(&hash, sum);
	return text_format("%s\n", sodium_bin2hex(digits, sizeof(digits), sum, sizeof(sum)));
}

static char *recall(const struct question *question)
{
	cleanup_fd int file = open(question->file, O_PATH | O_CLOEXEC);
	cleanup_free char *text = NULL;
	struct stat status;

	if (file < 0 || fstat(file, &status) ||
	    time(NULL) - status.st_mtime > ANSWER_LIFE_SECONDS ||
	    file_load(file, ANSWER_BYTES_MAX, &text) < 0 ||
	    !text_starts_with(text, question->stamp))
		return NULL;
	return text_copy(text + strlen(question->stamp));
}

/* Whether a word of the command is a program that PATH reaches by a link into the workspace. */
static bool leads_into(const char *workspace, const char *command, char **variables)
{
	cleanup_free char *words = text_copy(command);

	for (char *rest = words, *word; (word = strsep(&rest, " \n;|&()"));) {
		cleanup_free char *folders = text_copy(environment_get(variables, "PATH"));

		for (char *others = folders, *folder; *word && (folder = strsep(&others, ":"));) {
			cleanup_free char *path = text_format("%s/%s", folder, word);
			cleanup_free char *real = realpath(path, NULL);

			if (real && path_within(real, workspace))
				return true;
		}
	}
	return false;
}

static void ask(struct question *question, const struct user *user, const char *workspace,
		char **variables)
{
	question->output = memfd_create("answer", MFD_CLOEXEC);
	question->asker = question->output < 0 ? -1 : fork();
	if (question->asker)
		return;

	int nothing = open("/dev/null", O_RDWR);
	if (setsid() > 0 && !user_become(user) && !chdir("/") &&
	    !leads_into(workspace, question->source->ask, variables) &&
	    dup2(nothing, STDIN_FILENO) >= 0 && dup2(question->output, STDOUT_FILENO) >= 0 &&
	    dup2(nothing, STDERR_FILENO) >= 0 && !close_range(STDERR_FILENO + 1, ~0U, 0))
		execle("/bin/sh", "sh", "-c", question->source->ask, NULL, variables);
	_exit(EXIT_FAILURE);
}

/* The password for a mirror is a secret like any other, and runs can read the kept answers. */
static void remove_logins(char *answer)
{
	for (char *word = answer; *(word += strspn(word, " \n")); word += strcspn(word, " \n")) {
		char *scheme_end = memmem(word, strcspn(word, " \n"), "://", strlen("://"));
		char *host = scheme_end ? scheme_end + strlen("://") : word;
		const char *login_end = memrchr(host, '@', strcspn(host, "/ \n"));

		if (login_end)
			memmove(host, login_end + 1, strlen(login_end + 1) + 1);
	}
}

static void await_answer(struct question *question)
{
	cleanup_fd int process = pidfd_open(question->asker, 0);
	bool late =
		process >= 0 && poll(&(struct pollfd){ process, POLLIN, 0 }, 1, PATIENCE_MS) < 1;

	if (late) {
		kill(-question->asker, SIGKILL);
		log_line("%s did not say where it gets its packages", question->source->name);
	}
	waitpid(question->asker, NULL, 0);
	/* Silence is not kept: the tool may be installed or mended by the next start. */
	if (late || file_load(question->output, ANSWER_BYTES_MAX, &question->answer) <= 0)
		return;
	remove_logins(question->answer);

	/* If it cannot be kept, the next start asks again. */
	cleanup_free char *folder = path_join(question->file, "..");
	cleanup_free char *text = text_format("%s%s", question->stamp, question->answer);
	if (!file_make_folders(folder))
		(void)file_replace(question->file, text, strlen(text));
}

static void use_answer(const struct question *question, strings_t *urls, strings_t *variables)
{
	const char *variable = question->source->variable;

	for (char *rest = question->answer, *word; (word = strsep(&rest, " \n"));) {
		if (!*word)
			continue;
		list_add(urls, text_copy(word));
		if (variable)
			list_add(variables, text_format("%s=%s", take_pointer(variable), word));
	}
}

void sources_find(const struct profiles *profiles, const struct user *user,
		  const struct surroundings *around, strings_t *urls, strings_t *variables)
{
	cleanup_free char *folder = path_expand(around->home, ANSWERS);
	cleanup(strings_free) strings_t environment = { 0 };
	LIST(struct question) questions = { 0 };

	leave_workspace(around, &environment);
	list_for_each(source, &profiles->sources) {
		struct question question = {
			.source = source,
			.file = path_join(folder, source->name),
			.stamp = stamp_of(source, around->home, environment.items),
			.output = -EBADF,
		};

		question.answer = recall(&question);
		if (!question.answer)
			ask(&question, user, around->workspace, environment.items);
		list_add(&questions, question);
	}
	list_for_each(question, &questions) {
		if (question->asker > 0)
			await_answer(question);
		use_answer(question, urls, variables);
		close_fd(&question->output);
		free(question->file);
		free(question->stamp);
		free(question->answer);
	}
	free(questions.items);
}
