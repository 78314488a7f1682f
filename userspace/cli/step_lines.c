#include "cli/step_lines.h"

#include "base/log.h"
#include "cli/change_lines.h"
#include "cli/output.h"

#define COMMAND_SHOWN 160
#define FILES_SHOWN 8

/* All that lies in a git folder counts as that folder. */
static void sum_up_git(const struct changed_run *changed, char *path)
{
	char *git = strstr(path, "/.git/");

	list_for_each(named, &changed->paths)
		if (git && !strncmp(*named, path, git - path + strlen("/.git")))
			return;
	if (git && !changed->lists_git)
		git[strlen("/.git")] = '\0';
}

/* An agent writes to its own places in every turn. */
static bool is_listed(const struct changed_run *changed, size_t step, const char *path)
{
	if (changed->paths.count)
		return paths_hold(&changed->paths, path);

	const struct origin *origin = history_origin(&changed->store.run, path);
	return !undo_in_agent_place(&changed->store, path) ||
	       (origin && origin->removed_in == step &&
		agent_file_comes_back(&changed->store.run, origin));
}

static int list_files(const struct changed_run *changed, size_t number, strings_t *files)
{
	cleanup(strings_free) strings_t paths = { 0 };

	int error = window_list_step(&changed->store, number, &paths);
	list_for_each(path, &paths) {
		if (!is_listed(changed, number, *path))
			continue;
		sum_up_git(changed, *path);
		if (!files->count || strcmp(*path, files->items[files->count - 1]) != 0)
			list_add(files, take_pointer(*path));
	}
	return error;
}

static void print_as_json(const struct changed_run *changed, size_t number, const strings_t *files,
			  bool reachable)
{
	static const char *const makers[] = {
		[STEP_OF_RUN] = "run", [STEP_OF_UNDO] = "undo", [STEP_OF_REDO] = "redo"
	};
	const struct step *step = &changed->store.steps.items[number - 1];
	json_t *paths = json_array();

	list_for_each(file, files)
		json_array_append_new(paths, json_of_text(*file));
	changed_run_print_json(
		changed,
		must(json_pack("{sI so so so ss sb}", "step", (json_int_t)number, "time",
			       json_of_time(step->time), "command", json_of_text(step->command),
			       "files", paths, "by", makers[step->kind], "reachable", reachable)));
}

/* A folder that was made, moved or deleted stands for all that is in it. */
static void print_files(const struct changed_run *changed, const strings_t *files)
{
	const char *shown[FILES_SHOWN];
	size_t inside[FILES_SHOWN] = { 0 }, count = 0, others = 0;

	list_for_each(file, files) {
		size_t folder = 0;

		while (folder < count && !path_within(*file, shown[folder]))
			folder++;
		if (folder < count)
			inside[folder]++;
		else if (count < FILES_SHOWN)
			shown[count++] = *file;
		else
			others++;
	}
	for (size_t i = 0; i < count; i++) {
		cleanup_free char *rest =
			inside[i] ? text_format("/ and %zu in it", inside[i]) : NULL;

		print_line("%16s%s%s", "", changed_run_show(changed, shown[i]), rest ?: "");
	}
	if (others)
		print_line("%16sand %zu more", "", others);
}

static void print_as_text(const struct changed_run *changed, size_t number, const strings_t *files,
			  bool reachable)
{
	const struct step *step = &changed->store.steps.items[number - 1];
	cleanup_free char *time = local_time(step->time, false);
	cleanup_free char *command = text_clip(step->command, COMMAND_SHOWN);

	for (char *space = command; (space = strpbrk(space, "\t\n"));)
		*space = ' ';
	print_line("%4zu  %s  %s%s", number, time, command,
		   reachable ? "" : "  (out of reach: versions were dropped)");
	print_files(changed, files);
}

/* The first step needs no versions between steps. Any other may need those of all that follow. */
static size_t last_thinned(const struct undo_store *store)
{
	for (size_t number = store->steps.count; number; number--) {
		const struct step *step = &store->steps.items[number - 1];

		if (step->lost || (step->generation && step->generation <= store->copies.dropped))
			return number;
	}
	return 0;
}

int steps_print(const struct changed_run *changed)
{
	size_t thinned = last_thinned(&changed->store);

	for (size_t number = 1; number <= changed->store.steps.count; number++) {
		cleanup(strings_free) strings_t files = { 0 };

		int error = list_files(changed, number, &files);
		if (error)
			return log_errno(error, "cannot read step %zu from the journal", number);
		if (files.count || !changed->paths.count)
			(changed->json ? print_as_json : print_as_text)(
				changed, number, &files, number == 1 || number > thinned);
	}
	return 0;
}
