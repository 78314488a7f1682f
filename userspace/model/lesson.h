/* What known-good runs and traces used, from which `learn` writes a task file. */
#pragma once

#include <jansson.h>

#include "engine/drift.h"
#include "policy/paths.h"

/* All zeros is an empty one. The sets are JSON objects, for their keys. */
struct lesson {
	unsigned int runs;
	char *request;		/* "*" unless all share one */
	enum category category; /* of the first */
	unsigned int effects;
	labels_t classes;
	json_t *paths, *tools, *hosts, *recipients;
	json_t *notes; /* on what was seen and is not allowed */
};

/* Before each run or trace. */
void lesson_begin(struct lesson *lesson, const char *request, enum category category);
void lesson_add(struct lesson *lesson, const struct intent *intent, const struct places *places);
void lesson_note(struct lesson *lesson, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void lesson_free(struct lesson *lesson);

/* Adds a recorded run. Failures are logged. */
int lesson_add_run(struct lesson *lesson, const struct rules *rules, const char *state_dir,
		   const char *which);

/* The task, with its keys in order. JSON is YAML, so it is a task file as it stands. */
json_t *lesson_task(const struct lesson *lesson);
/* The same as commented YAML. The caller frees it. */
char *lesson_text(const struct lesson *lesson);
