#include "policy/task_system.h"

#include <fnmatch.h>
#include <string.h>

#define ENTRIES_MAX 256

/* Targets, scopes, slices and mounts reach far beyond one service. */
static bool has_unit_kind(const char *name)
{
	static const char *const kinds[] = { ".service", ".socket", ".timer", ".path" };
	const char *suffix = strrchr(name, '.');

	array_for_each(kind, kinds)
		if (suffix && !strcmp(suffix, *kind))
			return true;
	return false;
}

static int read_entry(struct document *document, node_t *node, const strings_t *list,
		      const char **text)
{
	if (list->count == ENTRIES_MAX)
		return document_error(document, node, "more than %d items", ENTRIES_MAX);
	return document_text(document, node, text);
}

static int read_service(struct document *document, node_t *node, void *context)
{
	strings_t *services = context;
	const char *name = "";

	int result = read_entry(document, node, services, &name);
	if (result < 0)
		return result;
	if (!*name || strpbrk(name, "/, \t") || !fnmatch("*.target", name, 0))
		return document_error(
			document, node,
			"expected the name of one service, socket, timer or path unit");
	list_add(services, text_format("%s%s", name, has_unit_kind(name) ? "" : ".service"));
	return 0;
}

static int read_place(struct document *document, node_t *node, void *context)
{
	strings_t *writable = context;
	const char *path = "";

	int result = read_entry(document, node, writable, &path);
	if (result < 0)
		return result;
	if (*path != '/' || strpbrk(path, "*?"))
		return document_error(document, node,
				      "expected an absolute path, with no wildcard");
	list_add(writable, path_join("/", path));
	return 0;
}

static int by_text(const void *one, const void *other)
{
	return strcmp(*(char *const *)one, *(char *const *)other);
}

static void sort(strings_t *strings)
{
	if (strings->count)
		qsort(strings->items, strings->count, sizeof(*strings->items), by_text);
}

int system_access_read(struct document *document, node_t *node, struct system_access *system)
{
	enum {
		PROCESSES,
		SERVICES,
		WRITABLE
	};
	static const char *const keys[] = { "processes", "services", "writable", NULL };
	node_t *values[ARRAY_SIZE(keys)] = { 0 };

	int result = document_fields(document, node, keys, 0, values)
		?: document_flag(document, values[PROCESSES], &system->processes)
		?: document_each(document, values[SERVICES], read_service, &system->services)
		?: document_each(document, values[WRITABLE], read_place, &system->writable);

	/* systemctl refuses a server whose process it cannot see. */
	if (!result && values[SERVICES] && !system->processes)
		return document_error(document, values[SERVICES],
				      "`services` needs `processes: true`");

	system->stated = true;
	system->manager = values[SERVICES];
	sort(&system->services);
	sort(&system->writable);
	return result;
}

void system_access_free(struct system_access *system)
{
	strings_free(&system->services);
	strings_free(&system->writable);
}

static bool same_strings(const strings_t *one, const strings_t *other)
{
	for (size_t i = 0; i < one->count && i < other->count; i++)
		if (strcmp(one->items[i], other->items[i]) != 0)
			return false;
	return one->count == other->count;
}

bool system_access_same(const struct system_access *one, const struct system_access *other)
{
	return one->processes == other->processes && one->manager == other->manager &&
	       same_strings(&one->services, &other->services) &&
	       same_strings(&one->writable, &other->writable);
}

bool system_access_has_unit(const struct system_access *system, const char *unit)
{
	list_for_each(pattern, &system->services)
		if (!fnmatch(*pattern, unit, FNM_PATHNAME | FNM_NOESCAPE))
			return true;
	return false;
}
