#include "cli/change_lines.h"

#include "base/log.h"
#include "cli/output.h"
#include "undo/references.h"

#define REFERENCES_SHOWN 5
#define ID_SHOWN 7

const char *const change_names[] = {
	[CHANGE_CREATED] = "created",	    [CHANGE_DELETED] = "deleted",
	[CHANGE_MODIFIED] = "modified",	    [CHANGE_MOVED] = "moved",
	[CHANGE_ATTRIBUTES] = "attributes",
};

/* Hooks and settings can run programs, so they are always worth a line of their own. */
static bool is_summed_up(const struct changed_run *changed, const struct change *change)
{
	if (change->part < PART_STATE || changed->lists_git)
		return false;
	list_for_each(path, &changed->paths)
		if (path_within(*path, change->repository->path))
			return false;
	return true;
}

bool change_is_listed(const struct changed_run *changed, const struct change *change)
{
	return change->wanted && !change->hidden && !is_summed_up(changed, change);
}

bool change_opens_summary(const struct changed_run *changed, const struct change *change)
{
	return change->wanted && !change->hidden && is_summed_up(changed, change) &&
	       !take(change->repository->is_shown, true);
}

void changed_run_print_json(const struct changed_run *changed, json_t *object)
{
	json_object_set_new(object, "run", json_of_text(changed->store.name));
	json_object_set_new(object, "workspace", json_of_text(changed->store.workspace));
	print_json(object);
}

static bool is_edited(const struct change *change)
{
	return change->conflict && change->conflict <= CONFLICT_REPOSITORY;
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
			  "type", type, "edited_since", is_edited(change)));
}

void change_print(const struct changed_run *changed, const struct change *change, const char *label)
{
	bool moved = change->kind == CHANGE_MOVED;
	const char *remark =
		change->conflict == CONFLICT_EDITED_IN_RUN ? "  (changed from outside the run)"
		: change->conflict == CONFLICT_IN_USE	   ? "  (in use)"
		: is_edited(change) && changed->live	   ? "  (changed from outside the run)"
		: is_edited(change)			   ? "  (changed after the run)"
							   : "";

	print_line("%-10s %s%s%s%s%s", label,
		   moved ? changed_run_show(changed, change->origin->path) : "",
		   moved ? " -> " : "", changed_run_show(changed, change->path),
		   S_ISDIR(change->mode) ? "/" : "", remark);
}

static const char *short_name(const char *reference)
{
	static const char *const prefixes[] = { "ref: refs/heads/", "refs/heads/", "ref: refs/",
						"refs/" };

	array_for_each(prefix, prefixes)
		if (text_starts_with(reference, *prefix))
			return reference + strlen(*prefix);
	return reference;
}

static void write_value(FILE *line, const char *value)
{
	if (text_starts_with(value, "ref: "))
		fputs(short_name(value), line);
	else
		fprintf(line, "%.*s", ID_SHOWN, value);
}

static char *describe_references(const moved_references_t *moved)
{
	char *text = NULL;
	FILE *line = must(open_memstream(&text, &(size_t){ 0 }));

	for (size_t i = 0; i < moved->count && i < REFERENCES_SHOWN; i++) {
		const struct moved_reference *reference = &moved->items[i];

		fprintf(line, "%s%s %s", i ? ", " : "", short_name(reference->name),
			!reference->before ? "created at "
			: !reference->now  ? "deleted at "
					   : "");
		write_value(line, reference->before ?: reference->now);
		if (reference->before && reference->now) {
			fputs(" -> ", line);
			write_value(line, reference->now);
		}
	}
	if (moved->count > REFERENCES_SHOWN)
		fprintf(line, " and %zu more", moved->count - REFERENCES_SHOWN);
	if (!moved->count)
		fputs("no ref moved", line);
	fclose(line);
	return text;
}

static json_t *references_as_json(const moved_references_t *moved)
{
	json_t *array = json_array();

	list_for_each(reference, moved)
		json_array_append_new(array,
				      json_pack("{so so so}", "name", json_of_text(reference->name),
						"from", json_of_text(reference->before), "to",
						json_of_text(reference->now)));
	return array;
}

void repository_print(const struct changed_run *changed, const struct repository *repository,
		      const char *action)
{
	cleanup(references_free) moved_references_t moved =
		references_moved(&changed->store, repository);
	enum change_kind kind =
		repository->is_whole ? repository->changes.items[0]->kind : CHANGE_MODIFIED;
	size_t files = 0;

	list_for_each(change, &repository->changes)
		files += (*change)->wanted && (*change)->part >= PART_STATE &&
			 !S_ISDIR((*change)->mode);
	if (!changed->json) {
		cleanup_free char *references = describe_references(&moved);

		print_line("%-10s %s/  (%s; %zu %s%s%s)", action ?: change_names[kind],
			   changed_run_show(changed, repository->path), references, files,
			   files == 1 ? "file" : "files", repository->held ? "; " : "",
			   repository->held ?: "");
		return;
	}

	json_t *object =
		must(json_pack("{ss so sn ss sb so sI}", "change", change_names[kind], "path",
			       json_of_text(repository->path), "from", "type", "repository",
			       "edited_since", repository->held != NULL, "refs",
			       references_as_json(&moved), "files", (json_int_t)files));
	json_object_set_new(object, action ? "action" : "patch", json_of_text(action));
	changed_run_print_json(changed, object);
}

static char *explain_changed_copy(const struct changed_run *changed, const struct change *change)
{
	const struct copy *copy = copies_find(&changed->store.copies, change->version->copy);

	if (copy->returned)
		return text_copy(
			"its only copy came back in an earlier undo, and has changed since");
	return text_format(
		"its copy is damaged: %s/" UNDO_FOLDER
		"/%s has changed since it was kept, perhaps by a program that still had it open",
		changed->folder, copy_name(&copy->facts));
}

static char *explain_repository(const struct changed_run *changed,
				const struct repository *repository)
{
	const struct change *folder = repository->changes.items[0];

	if (repository->is_whole && folder->kind == CHANGE_DELETED)
		return text_format(
			"%s; `--before %u` brings it back as it was when the run deleted it",
			repository->held, folder->origin->removed_in);

	cleanup(references_free) moved_references_t moved =
		references_moved(&changed->store, repository);
	cleanup_free char *references = describe_references(&moved);
	return text_format("%s, so its refs and index stay (%s). `git reset` or `git branch` can "
			   "take them back",
			   repository->held, references);
}

char *change_explain(const struct changed_run *changed, const struct change *change, int problem)
{
	static const char *const reasons[] = {
		[CONFLICT_EDITED] = "it was changed after the run",
		[CONFLICT_IN_THE_WAY] = "something that is not the run's is in its place",
		[CONFLICT_IN_USE] = "a program outside the run has it open for writing",
		[CONFLICT_NO_FOLDER] = "the folder that held it is gone",
		[CONFLICT_NO_COPY] = "there is no copy of it",
		[CONFLICT_COPY_DAMAGED] = "its copy is damaged or missing",
		[CONFLICT_COPY_DROPPED] =
			"its version at that step was not kept, for lack of space",
	};

	if (problem == CONFLICT_EDITED_IN_RUN && change->step)
		return text_format("it was changed from outside the run; `--before %u` brings that "
				   "version back",
				   change->step);
	if (problem == CONFLICT_EDITED && changed->window.is_redo)
		return text_copy("it was changed after the undo");
	if (problem == CONFLICT_EDITED_IN_RUN || (problem == CONFLICT_EDITED && changed->live))
		return text_copy("it was changed from outside the run");
	if (problem == CONFLICT_REPOSITORY)
		return explain_repository(changed, change->repository);
	if (problem == CONFLICT_COPY_CHANGED)
		return explain_changed_copy(changed, change);
	if (problem > 0 || problem == -EBADMSG)
		return text_copy(reasons[problem > 0 ? problem : CONFLICT_COPY_DAMAGED]);
	if (problem == -ENOSPC)
		return text_format("%s, either its own or the one that keeps what undo removes",
				   strerror(ENOSPC));
	return text_copy(problem == -ENOTEMPTY ? "it holds files that stay" : strerror(-problem));
}

static void tell_of(const struct changed_run *changed, const strings_t *paths, const char *why)
{
	cleanup_free char *rest =
		paths->count > 2 ? text_format(" and %zu more", paths->count - 2) : NULL;

	if (paths->count && !changed->json)
		log_line("left as it is now: %s%s%s%s. %s",
			 changed_run_show(changed, paths->items[0]), paths->count > 1 ? ", " : "",
			 paths->count > 1 ? changed_run_show(changed, paths->items[1]) : "",
			 rest ?: "", why);
}

void changes_tell_omissions(const struct changed_run *changed)
{
	tell_of(changed, &changed->changes.ignored,
		"What the run made and git ignores has no copy from that step");
	tell_of(changed, &changed->changes.remade,
		"It was deleted, and the agent has written it anew; name it to get the deleted "
		"one");
}
