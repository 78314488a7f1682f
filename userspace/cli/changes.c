#include "cli/changes.h"

#include "base/log.h"
#include "base/user.h"
#include "cli/output.h"

const char *const change_names[] = {
	[CHANGE_CREATED] = "created",	    [CHANGE_DELETED] = "deleted",
	[CHANGE_MODIFIED] = "modified",	    [CHANGE_MOVED] = "moved",
	[CHANGE_ATTRIBUTES] = "attributes",
};

static bool touched(struct history *history, const char *path)
{
	list_for_each(origin, &history->origins)
		if (path_within((*origin)->path, path))
			return true;
	return history_node(history, path);
}

/* A relative path starts at the current folder or, if the run changed nothing there, its workspace.
 */
static int add_path(struct changed_run *changed, const char *operand)
{
	cleanup_free char *here = getcwd(NULL, 0);
	const char *const folders[] = { here ?: changed->run.workspace, changed->run.workspace };

	array_for_each(folder, folders) {
		cleanup_free char *path = path_join(*folder, operand);

		if (touched(&changed->history, path)) {
			list_add(&changed->paths, take_pointer(path));
			return 0;
		}
		if (path_within(path, changed->run.workspace))
			break;
	}
	return log_error(-ENOENT, "run %s has no change at %s; `driftgate diff %s` lists them",
			 changed->run.name, operand, changed->run.name);
}

static int become_owner(const struct run *run)
{
	cleanup_free char *number = text_format("%u", run->uid);
	cleanup(user_free) struct user owner = { 0 };

	return geteuid() == run->uid ? 0 : user_find(number, &owner) ?: user_become(&owner);
}

int changed_run_open(const struct common_options *options, enum history_use use,
		     struct changed_run *changed)
{
	struct run *run = &changed->run;

	*changed = (struct changed_run){ .history = HISTORY_EMPTY };
	int error = run_find(options->state_dir, options->operands[0], run);
	if (!error && run->live && use == HISTORY_TO_UNDO)
		error = log_error(-EBUSY, "run %s is still going; undo it once it has ended",
				  run->name);
	if (!error)
		error = become_owner(run)
				?: history_open(&changed->history, run->folder, run->name, use);
	for (char **operand = options->operands + 1; !error && *operand; operand++)
		error = add_path(changed, *operand);
	return error;
}

void changed_run_close(struct changed_run *changed)
{
	strings_free(&changed->paths);
	history_close(&changed->history);
	run_close(&changed->run);
}

const char *changed_run_show(const struct changed_run *changed, const char *path)
{
	return path_relative(path, changed->run.workspace);
}

json_t *change_as_json(const struct change *change)
{
	mode_t mode = change->mode;
	const char *type = S_ISREG(mode)   ? "file"
			   : S_ISDIR(mode) ? "folder"
			   : S_ISLNK(mode) ? "link"
					   : "special";

	return must(
		json_pack("{ss so so ss sb}", "change", change_names[change->kind], "path",
			  json_of_text(change->path), "from",
			  json_of_text(change->kind == CHANGE_MOVED ? change->origin->path : NULL),
			  "type", type, "edited_since", change->edited));
}

void change_print(const struct changed_run *changed, const struct change *change, const char *label)
{
	bool moved = change->kind == CHANGE_MOVED;

	print_line("%-10s %s%s%s%s%s", label,
		   moved ? changed_run_show(changed, change->origin->path) : "",
		   moved ? " -> " : "", changed_run_show(changed, change->path),
		   S_ISDIR(change->mode) ? "/" : "",
		   change->edited ? "  (changed after the run)" : "");
}
