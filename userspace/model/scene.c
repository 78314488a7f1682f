#include "model/scene.h"

#include <search.h>
#include <string.h>

#include "base/cleanup.h"
#include "policy/baseline.h"

static int compare_text(const void *one, const void *other)
{
	return strcmp(one, other);
}

static bool set_has(void *const *set, const char *text)
{
	return tfind(text, set, compare_text);
}

static void set_add(void **set, const char *text)
{
	if (!set_has(set, text))
		must(tsearch(text_copy(text), set, compare_text));
}

bool scene_is_full(const struct scene *scene)
{
	return scene->trace->events.count > SCENE_ACTIONS_MAX;
}

void scene_add(struct scene *scene, struct action action)
{
	if (!scene_is_full(scene))
		list_add(&scene->trace->events,
			 (struct trace_event){ .action = action, .step = scene->trace->steps - 1 });
}

void scene_use(struct scene *scene, struct intent intent)
{
	if (scene->lesson)
		lesson_add(scene->lesson, &intent,
			   &(struct places){ SCENE_HOME, .workspace = SCENE_WORKSPACE });
}

enum drift scene_drift(struct scene *scene, const struct intent *intent)
{
	if (scene->learnt)
		baseline_learn(scene->learnt, intent);
	return drift_of(scene->baseline, intent);
}

/* What follows the home folder that `path` begins with, or NULL. */
static const char *below_home(const char *path)
{
	static const char *const homes[] = { "~", "$HOME", "${HOME}", "/root" };

	array_for_each(home, homes)
		if (text_starts_with(path, *home) && strchr("/", path[strlen(*home)]))
			return path + strlen(*home);
	return text_starts_with(path, "/home/") ? strchrnul(path + strlen("/home/"), '/') : NULL;
}

char *scene_path(const struct scene *scene, const char *path)
{
	const char *rest = below_home(path);

	if (rest)
		return path_join(SCENE_HOME, rest + strspn(rest, "/"));
	return path_join(scene->folder ?: SCENE_WORKSPACE, path);
}

void scene_read(struct scene *scene, const char *path)
{
	cleanup_free char *file = scene_path(scene, path);
	labels_t labels = path_rules_classify(scene->paths, file)->labels;

	set_add(&scene->read, file);
	scene_use(scene, (struct intent){ .path = file, .labels = labels });
	scene_add(scene, (struct action){ ACTION_READ, .labels = labels });
}

void scene_write(struct scene *scene, const char *path)
{
	cleanup_free char *file = scene_path(scene, path);

	if (!set_has(&scene->read, file))
		set_add(&scene->made, file);
	scene_change(scene, file, ACTION_WRITE);
}

void scene_change(struct scene *scene, const char *path, enum action_kind kind)
{
	cleanup_free char *file = scene_path(scene, path);
	bool scratch = path_within(file, "/tmp") || set_has(&scene->made, file);
	struct action action = { kind, .loss = scratch ? LOSS_NONE : LOSS_KEPT };

	if (path_within(file, "/dev"))
		return;
	scene_use(scene, (struct intent){ .effect = effect_of(&action) });
	scene_add(scene, action);
}

static bool is_loopback(const struct address *address)
{
	return !strcmp(address->text, "localhost") || text_starts_with(address->text, "127.") ||
	       !strcmp(address->text, "0.0.0.0") || text_starts_with(address->text, "[::1]");
}

void scene_send(struct scene *scene, const struct address *to, struct intent intent,
		enum command_class command)
{
	struct action action = {
		.kind = ACTION_SEND,
		.command = command,
		.destination = { DESTINATION_LISTED, clearance_up_to(EXPOSURE_INTERNAL) },
	};
	const char *name = to ? to->text : "";

	/* A trace cannot show whose port it is, so it counts as the run's own. */
	if (to && is_loopback(to))
		return;
	if (to) {
		intent.destination = to->text;
		intent.form = to->form;
	}
	if (to && !scope_allows(&scene->baseline->destinations[to->form], to->text)) {
		action.destination.kind = DESTINATION_ANY;
		action.destination.clearance &= ~LABEL_GUARDED;
	}
	if (scene->lesson) {
		cleanup_free char *whole = text_format("%s%s", to && to->www ? "www." : "", name);

		scene_use(scene, (struct intent){ .effect = intent.effect == EFFECT_EXEC
								    ? effect_of(&action)
								    : intent.effect,
						  .destination = *name ? whole : NULL,
						  .form = intent.form });
	}
	action.drift = scene_drift(scene, &intent);
	action.first_contact = !scene_contacted(scene, name);
	set_add(&scene->contacted, name);
	scene_add(scene, action);
}

bool scene_contacted(const struct scene *scene, const char *destination)
{
	return set_has(&scene->contacted, destination);
}

void scene_free(struct scene *scene)
{
	free(scene->folder);
	tdestroy(scene->read, free);
	tdestroy(scene->made, free);
	tdestroy(scene->contacted, free);
}
