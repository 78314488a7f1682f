#include "model/lesson.h"

#include <string.h>

#include "base/json.h"
#include "policy/hosts.h"
#include "policy/pattern.h"

static void set_add(json_t **set, const char *text)
{
	*set = *set ?: must(json_object());
	json_object_set_new(*set, text, json_null());
}

void lesson_begin(struct lesson *lesson, const char *request, enum category category)
{
	if (!lesson->runs++) {
		lesson->category = category;
		lesson->request = text_copy(*request ? request : "*");
	} else if (strcmp(lesson->request, request) != 0) {
		free(lesson->request);
		lesson->request = text_copy("*");
	}
}

void lesson_note(struct lesson *lesson, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	cleanup_free char *text = text_vformat(format, arguments);
	va_end(arguments);

	cleanup_free char *shown = text_printable(text);
	set_add(&lesson->notes, shown);
}

/* A name from a run stands for itself alone, whatever signs it holds. */
static void add_name(struct lesson *lesson, json_t **set, const char *name)
{
	cleanup_free char *shown = text_printable(name);
	cleanup_free char *literal = pattern_literal(name);

	if (*name && !strcmp(shown, name))
		set_add(set, literal);
	else
		lesson_note(lesson, "Left out, as it is not text: %s", name);
}

static void add_host(struct lesson *lesson, const char *host)
{
	cleanup(hosts_free) hosts_t parsed = { 0 };
	cleanup_free char *problem = hosts_try(&parsed, host, (struct destination){ 0 });

	if (problem || strpbrk(host, "*/@"))
		lesson_note(lesson, "Left out, as it is not a host: %s", host);
	else
		set_add(&lesson->hosts, host);
}

/* Another ordinary file is no drift, so those are learnt by their class. A secret is by its path.
 */
static void add_resource(struct lesson *lesson, const struct intent *intent,
			 const struct places *places)
{
	const char *path = intent->path;

	if (!path || !(intent->labels & LABELS_SECRET)) {
		lesson->classes |= intent->labels;
		return;
	}

	bool in_workspace = path_within(path, places->workspace);
	const char *below = path_relative(path, in_workspace ? places->workspace : places->home);
	cleanup_free char *named = text_format("%s%s",
					       below == path  ? ""
					       : in_workspace ? "./"
							      : "~/",
					       below);

	add_name(lesson, &lesson->paths, named);
}

void lesson_add(struct lesson *lesson, const struct intent *intent, const struct places *places)
{
	lesson->effects |= 1U << intent->effect;
	add_resource(lesson, intent, places);
	if (intent->tool)
		add_name(lesson, &lesson->tools, intent->tool);
	if (intent->destination && intent->form == ADDRESS_HOST)
		add_host(lesson, intent->destination);
	else if (intent->destination && *intent->destination == '@')
		lesson_note(lesson, "Left out, as it would stand for a whole domain: %s",
			    intent->destination);
	else if (intent->destination)
		add_name(lesson, &lesson->recipients, intent->destination);
}

void lesson_free(struct lesson *lesson)
{
	free(lesson->request);
	json_decref(lesson->paths);
	json_decref(lesson->tools);
	json_decref(lesson->hosts);
	json_decref(lesson->recipients);
	json_decref(lesson->notes);
}
