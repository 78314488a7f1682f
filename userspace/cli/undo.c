#include <time.h>

#include "base/log.h"
#include "cli/changes.h"
#include "cli/output.h"
#include "cli/verbs.h"
#include "undo/restore.h"

#define EXIT_CONFLICT 1
#define PROGRESS_SECONDS 1

static const char help[] =
	"Usage: driftgate undo RUN [PATH]... [--dry-run] [--force] [--json] [--state-dir DIR]\n\n"
	"Brings back what a run changed or deleted, and removes what it created. RUN is a name,\n"
	"an id or `last`. A file that was changed after the run stays as it is and is named as a\n"
	"conflict; the exit status is then 1. It is safe to interrupt and to repeat.\n\n"
	"  --dry-run        only say what would be done\n"
	"  --force          overwrite changes made after the run\n";

struct undoing {
	struct restore restore; /* first, so that the callbacks find the rest */
	const struct changed_run *changed;
	bool json;
	struct moment next_progress;
};

static void print_conflict(struct restore *restore, const char *path, const char *reason)
{
	const struct undoing *undoing = (struct undoing *)restore;

	if (undoing->json)
		print_json(must(json_pack("{ss so ss}", "action", "conflict", "path",
					  json_of_text(path), "reason", reason)));
	else
		print_line("conflict: %s is left as it is: %s",
			   changed_run_show(undoing->changed, path), reason);
}

static void print_progress(struct restore *restore)
{
	struct undoing *undoing = (struct undoing *)restore;
	struct moment now = moment_now(CLOCK_MONOTONIC_COARSE);

	if (!moment_after(now, undoing->next_progress))
		return;
	if (undoing->next_progress.seconds && restore->steps_done < restore->steps)
		log_line("undo: %zu of %zu files", restore->steps_done, restore->steps);
	undoing->next_progress = (struct moment){ now.seconds + PROGRESS_SECONDS, now.nanoseconds };
}

static size_t undo(struct changed_run *changed, bool force, bool json)
{
	struct undoing undoing = {
		{ &changed->history, &changed->paths, force, print_conflict,
		  .progress = print_progress },
		.changed = changed,
		.json = json,
	};
	const struct restore *done = &undoing.restore;

	undo_restore(&undoing.restore);
	if (json)
		print_json(must(json_pack("{ss sI sI sI}", "action", "summary", "restored",
					  (json_int_t)done->restored, "removed",
					  (json_int_t)done->removed, "conflicts",
					  (json_int_t)done->conflicts)));
	else if (done->conflicts)
		print_line(
			"%zu restored, %zu removed, %zu not undone; `driftgate diff %s` shows them",
			done->restored, done->removed, done->conflicts, changed->run.name);
	else if (done->restored || done->removed)
		print_line("%zu restored, %zu removed", done->restored, done->removed);
	else
		print_line("Run %s has nothing left to undo", changed->run.name);
	return done->conflicts;
}

static size_t rehearse(struct changed_run *changed, bool force, bool json)
{
	cleanup(changes_free) changes_t changes = changes_list(&changed->history, &changed->paths);
	size_t conflicts = 0;

	list_for_each(change, &changes) {
		bool conflict = change->edited && !force;
		const char *action = conflict			      ? "conflict"
				     : change->kind == CHANGE_CREATED ? "remove"
				     : change->kind == CHANGE_MOVED   ? "move back"
								      : "restore";

		conflicts += conflict;
		if (json) {
			json_t *object = change_as_json(change);

			json_object_set_new(object, "action", json_string(action));
			print_json(object);
		} else {
			change_print(changed, change, action);
		}
	}
	return conflicts;
}

int verb_undo(int argc, char **argv)
{
	bool dry_run = false, force = false;
	const struct verb_option own[] = {
		{ "dry-run", .flag = &dry_run },
		{ "force", .flag = &force },
		{ 0 },
	};
	const struct syntax syntax = { help, "driftgate undo last src", own, .required = "RUN",
				       .operands_max = argc };
	struct common_options options = options_parse(argc, argv, &syntax);
	cleanup(changed_run_close) struct changed_run changed;

	int error =
		changed_run_open(&options, dry_run ? HISTORY_TO_READ : HISTORY_TO_UNDO, &changed);
	if (error)
		return exit_status(error);

	size_t conflicts = (dry_run ? rehearse : undo)(&changed, force, options.json);
	return exit_status(0) ?: conflicts ? EXIT_CONFLICT : EXIT_SUCCESS;
}
