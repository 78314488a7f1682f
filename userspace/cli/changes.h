/* What `undo` and `diff` share: opening a run's history as its owner, and naming changes. */
#pragma once

#include <jansson.h>

#include "cli/options.h"
#include "record/reader.h"
#include "undo/changes.h"
#include "undo/load.h"

struct changed_run {
	struct run run;
	struct history history;
	strings_t paths; /* the operands after RUN, made absolute */
};

/* Root becomes the run's owner for good. Failures are logged. */
int changed_run_open(const struct common_options *options, enum history_use use,
		     struct changed_run *changed);
void changed_run_close(struct changed_run *changed);

/* Relative to the workspace, if it lies there. Points into `path`. */
const char *changed_run_show(const struct changed_run *changed, const char *path);

extern const char *const change_names[];

json_t *change_as_json(const struct change *change);
/* One line, that begins with `label`. */
void change_print(const struct changed_run *changed, const struct change *change,
		  const char *label);
