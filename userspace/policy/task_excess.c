/* Whether one task lies within another: a stage within its task, a delegation within its parent. */
#include <fnmatch.h>
#include <string.h>

#include "base/cleanup.h"
#include "engine/state.h"
#include "policy/task.h"

/* A star in `wide` covers any wildcard in `narrow`. No other wildcard does. */
static bool may_cover(const char *wide, const char *narrow)
{
	return !strpbrk(narrow, "*?[") || !strpbrk(wide, "?[");
}

static bool includes(const char *wide, const char *narrow)
{
	return !strcmp(wide, narrow) ||
	       (may_cover(wide, narrow) && !fnmatch(wide, narrow, FNM_CASEFOLD));
}

static bool covers(const struct scope *scope, const char *narrow)
{
	list_for_each(wide, &scope->allowed)
		if (includes(*wide, narrow))
			return true;
	return !scope->stated;
}

static bool covers_path(const struct scope *paths, const char *narrow)
{
	/* Two stars cross folders, which one star in the wider pattern must not be taken to do. */
	cleanup_free char *deep = text_copy(narrow);
	char *stars = strstr(deep, "**");

	if (stars)
		stars[1] = '/';
	list_for_each(wide, &paths->allowed)
		if (!strcmp(*wide, narrow) ||
		    (may_cover(*wide, narrow) &&
		     paths_allow(&(struct scope){ .allowed = { wide, 1 } }, deep)))
			return true;
	return !paths->stated;
}

static char *tool_excess(const struct scope *child, const struct scope *parent)
{
	list_for_each(name, &child->allowed)
		if (!covers(parent, *name))
			return text_format("the tool %s", *name);
	return NULL;
}

static char *effect_excess(const struct scope *child, const struct scope *parent)
{
	for (const char *const *effect = effect_names; *effect; effect++)
		if (scope_allows(child, *effect) && !covers(parent, *effect))
			return text_format("the effect %s", *effect);
	return NULL;
}

static char *resource_excess(const struct baseline *child, const struct baseline *parent)
{
	labels_t more = child->classes & ~parent->classes;

	if (more && parent->paths.stated)
		return text_format("%s data", exposure_names[exposure_of(more)]);
	list_for_each(path, &child->paths.allowed)
		if (!(parent->classes & LABEL_INTERNAL) && !covers_path(&parent->paths, *path))
			return text_format("the path %s", *path);
	return NULL;
}

static char *recipient_excess(const struct baseline *child, const struct baseline *parent)
{
	list_for_each(narrow, &child->recipients) {
		labels_t allowed = covers(&parent->destinations[ADDRESS_MAIL], narrow->pattern)
					   ? clearance_up_to(EXPOSURE_INTERNAL)
					   : 0;

		list_for_each(wide, &parent->recipients)
			if (includes(wide->pattern, narrow->pattern))
				allowed |= wide->clearance;
		if (!labels_cleared(narrow->clearance, allowed))
			return text_format("the recipient %s", narrow->pattern);
	}
	return NULL;
}

char *task_excess(const struct task *child, const struct task *parent)
{
	const struct baseline *narrow = &child->baseline, *wide = &parent->baseline;

	return effect_excess(&narrow->effects, &wide->effects) ?: resource_excess(narrow, wide)
		?: tool_excess(&narrow->tools, &wide->tools) ?: recipient_excess(narrow, wide);
}

void task_confine_paths(struct task *child, const struct task *parent)
{
	child->baseline.beyond_paths = parent->baseline.beyond_paths;
	list_for_each(path, &child->baseline.paths.allowed)
		if (!covers_path(&parent->baseline.paths, *path))
			child->baseline.beyond_paths = ~parent->baseline.classes;
}

static labels_t clearance_in_task(const struct host *narrow, const void *context)
{
	const struct task *task = context;
	struct endpoint endpoint = { narrow->network, narrow->port };
	cleanup_free char *name = text_format("*%s", narrow->name ?: "");
	labels_t clearance = 0;

	list_for_each(wide, &task->hosts) {
		hosts_t one = { wide, 1 };

		if (wide->port && wide->port != narrow->port)
			continue;
		if (narrow->name)
			clearance |= hosts_judge_name(&one,
						      *narrow->name == '.' ? name : narrow->name, 0)
					     .clearance;
		else if (wide->name || wide->prefix <= narrow->prefix)
			clearance |= hosts_judge_address(&one, &endpoint, false).clearance;
	}
	/* Without a list, `*` is open. */
	if (!task->lists_hosts && (narrow->name || !address_is_near(&narrow->network)))
		clearance |= clearance_up_to(EXPOSURE_INTERNAL);
	return clearance;
}

char *task_host_excess(const struct task *child, const struct task *parent)
{
	if (parent->lists_hosts && !child->lists_hosts)
		return text_copy("unlisted hosts");
	return hosts_excess(&child->hosts, clearance_in_task, parent);
}
