#include <spawn.h>
#include <sys/wait.h>

#include "base/log.h"
#include "cli/changes.h"
#include "cli/output.h"
#include "cli/verbs.h"
#include "undo/present.h"

#define DIFF_PROGRAM "/usr/bin/diff"
/* diff(1) holds both files in memory. */
#define COMPARED_BYTES_MAX (64 << 20)

static const char help[] =
	"Usage: driftgate diff RUN [PATH]... [--brief] [--json] [--state-dir DIR]\n\n"
	"Shows what a run created, changed, moved and deleted, as far as it is not undone yet.\n"
	"RUN is a name, an id or `last`.\n\n"
	"  --brief          only list the files, without their differences\n";

static bool too_large(int fd)
{
	struct stat status;

	return fstat(fd, &status) || status.st_size > COMPARED_BYTES_MAX;
}

static int run_diff(int before, int after, char *old_label, char *new_label, char **patch)
{
	char *const arguments[] = { "diff",    "-u", "--label",	  old_label,   "--label",
				    new_label, "--", "/dev/fd/0", "/dev/fd/3", NULL };
	posix_spawn_file_actions_t actions;
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return -errno;

	cleanup_fd int output = ends[0];
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, before, 0);
	posix_spawn_file_actions_adddup2(&actions, ends[1], 1);
	posix_spawn_file_actions_adddup2(&actions, after, 3);
	int error = -posix_spawn(&pid, DIFF_PROGRAM, &actions, NULL, arguments, (char *[]){ NULL });
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (error)
		return error;

	ssize_t length = file_read_all(output, SIZE_MAX, patch);
	waitpid(pid, NULL, 0);
	return length < 0 ? (int)length : 0;
}

static char *label(const struct changed_run *changed, const char *side, const char *path)
{
	const char *shown = path ? changed_run_show(changed, path) : "/dev/null";
	cleanup_free char *text = text_format("%s%s", *shown == '/' ? "" : side, shown);

	return text_printable(text);
}

/* Leaves `patch` NULL where there is no content to compare. */
static int make_patch(const struct changed_run *changed, const struct change *change, char **patch)
{
	const struct origin *origin = change->origin;
	bool deleted = change->kind == CHANGE_DELETED;

	if (!S_ISREG(change->mode) || change->kind == CHANGE_ATTRIBUTES)
		return 0;

	cleanup_present struct present now = present_at(text_copy(change->path));
	cleanup_fd int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
	cleanup_fd int before =
		origin ? history_open_copy(&changed->history, origin->file) : dup(nothing);
	cleanup_fd int after = deleted ? dup(nothing) : file_reopen(now.fd, O_RDONLY | O_NONBLOCK);
	if (before < 0 || after < 0 || too_large(before) || too_large(after))
		return 0;

	cleanup_free char *old_label = label(changed, "a/", origin ? origin->path : NULL);
	cleanup_free char *new_label = label(changed, "b/", deleted ? NULL : change->path);
	int error = run_diff(before, after, old_label, new_label, patch);
	return error ? log_errno(error, "cannot run " DIFF_PROGRAM) : 0;
}

/* Keeps tabs and line ends, and escapes every other control character. */
static void print_patch(char *patch)
{
	while (*patch) {
		size_t length = strcspn(patch, "\t\n");
		char end = take(patch[length], '\0');
		cleanup_free char *shown = text_printable(patch);

		printf("%s%.1s", shown, &end);
		patch += length + (end != '\0');
	}
}

static int show(const struct changed_run *changed, const struct change *change, bool brief,
		bool json)
{
	cleanup_free char *patch = NULL;

	int error = brief ? 0 : make_patch(changed, change, &patch);
	if (error)
		return error;

	if (json) {
		json_t *object = change_as_json(change);

		json_object_set_new(object, "patch", json_of_text(patch));
		print_json(object);
		return 0;
	}
	change_print(changed, change, change_names[change->kind]);
	if (patch)
		print_patch(patch);
	return 0;
}

int verb_diff(int argc, char **argv)
{
	bool brief = false;
	const struct verb_option own[] = { { "brief", .flag = &brief }, { 0 } };
	const struct syntax syntax = { help, "driftgate diff last src", own, .required = "RUN",
				       .operands_max = argc };
	struct common_options options = options_parse(argc, argv, &syntax);
	cleanup(changed_run_close) struct changed_run changed;

	int error = changed_run_open(&options, HISTORY_TO_READ, &changed);
	if (error)
		return exit_status(error);

	cleanup(changes_free) changes_t changes = changes_list(&changed.history, &changed.paths);
	list_for_each(change, &changes)
		error = error ?: show(&changed, change, brief, options.json);
	return exit_status(error);
}
