/* How `diff` and `undo` name changes and their conflicts. */
#pragma once

#include <jansson.h>

#include "cli/changed_run.h"

extern const char *const change_names[];

/* Whether the change is listed by itself, as far as it is listed at all. */
bool change_is_listed(const struct changed_run *changed, const struct change *change);
/* Whether the line for its whole repository takes its place. Each such line is asked for once. */
bool change_opens_summary(const struct changed_run *changed, const struct change *change);

/* Adds the run's name and workspace, prints the object and releases it. */
void changed_run_print_json(const struct changed_run *changed, json_t *object);

json_t *change_as_json(const struct change *change);
/* One line, that begins with `label`. */
void change_print(const struct changed_run *changed, const struct change *change,
		  const char *label);
/* One line or object for all of the repository. `action` is NULL for `diff`. */
void repository_print(const struct changed_run *changed, const struct repository *repository,
		      const char *action);

/* `problem` is a negative errno or an `enum conflict`. The caller frees the text. */
char *change_explain(const struct changed_run *changed, const struct change *change, int problem);
/* Tells what the list leaves out by design. */
void changes_tell_omissions(const struct changed_run *changed);
