#include <sys/mman.h>

#include "base/log.h"
#include "cli/changes.h"
#include "cli/output.h"
#include "cli/verbs.h"
#include "undo/patches.h"
#include "undo/present.h"

static const char help[] =
	"Usage: driftgate diff RUN [PATH]... [--brief] [--json] [--state-dir DIR]\n\n"
	"Shows what a run created, changed, moved and deleted, as far as it is not undone yet.\n"
	"RUN is a name, an id or `last`.\n\n"
	"  --brief          only list the files, without their differences\n";

static char *label(const struct changed_run *changed, const char *side, const char *path)
{
	const char *shown = path ? changed_run_show(changed, path) : "/dev/null";
	cleanup_free char *text = text_format("%s%s", *shown == '/' ? "" : side, shown);

	return text_printable(text);
}

/* In a folder, diff(1) does not compare /dev/null with a file. */
static int open_nothing(void)
{
	return memfd_create("nothing", MFD_CLOEXEC);
}

static struct patch sides_of(const struct changed_run *changed, const struct change *change,
			     bool brief)
{
	const struct origin *origin = change->origin;
	bool deleted = change->kind == CHANGE_DELETED;

	if (brief || !S_ISREG(change->mode) || change->kind == CHANGE_ATTRIBUTES)
		return (struct patch){ .before = -EBADF, .after = -EBADF };

	cleanup_present struct present now = present_at(text_copy(change->path));
	return (struct patch){
		.before = origin ? history_open_copy(&changed->history, origin->file)
				 : open_nothing(),
		.after = deleted ? open_nothing() : file_reopen(now.fd, O_RDONLY | O_NONBLOCK),
		.old_label = label(changed, "a/", origin ? origin->path : NULL),
		.new_label = label(changed, "b/", deleted ? NULL : change->path),
	};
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

static void show(const struct changed_run *changed, const struct change *change, char *patch,
		 bool json)
{
	if (json) {
		json_t *object = change_as_json(change);

		json_object_set_new(object, "patch", json_of_text(patch));
		print_json(object);
		return;
	}
	change_print(changed, change, change_names[change->kind]);
	if (patch)
		print_patch(patch);
}

static int show_all(const struct changed_run *changed, const changes_t *changes, bool brief,
		    bool json)
{
	for (size_t done = 0; done < changes->count;) {
		cleanup(patches_clear) struct patches patches = { 0 };

		while (done + patches.count < changes->count && !patches_full(&patches))
			patches_add(
				&patches,
				sides_of(changed, &changes->items[done + patches.count], brief));

		int error = patches_make(&patches);
		if (error)
			return error;
		for (size_t i = 0; i < patches.count; i++)
			show(changed, &changes->items[done++], patches.items[i].text, json);
	}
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
	return exit_status(show_all(&changed, &changes, brief, options.json));
}
