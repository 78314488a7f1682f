/* What `undo` and `diff` share: opening a run's store as its owner, live or not. */
#pragma once

#include "cli/options.h"
#include "undo/changes.h"

struct changed_run {
	struct undo_store store;
	struct window window;
	struct changes changes;
	char *folder;
	strings_t paths; /* the operands after RUN, made absolute */
	int monitor;	 /* of a live run, which stays frozen for as long as this is open */
	bool live;
	bool crashed;
	bool json;
	bool lists_git; /* file by file */
};

/* Root becomes the run's owner for good. It needs no record. Failures are logged. */
int changed_run_open(const struct common_options *options, bool undoing,
		     struct changed_run *changed);
/* Lets a live run go on. */
int changed_run_resume(struct changed_run *changed);
void changed_run_close(struct changed_run *changed);

/* From the step that `before` numbers, or with NULL from the beginning. */
int changed_run_since(struct changed_run *changed, const char *before);
/* Lists the changes of the window, within the paths that the operands name. */
int changed_run_list(struct changed_run *changed, const struct common_options *options, bool force);
/* Only makes the operands absolute. */
int changed_run_take_paths(struct changed_run *changed, const struct common_options *options);

/* Relative to the workspace, if it lies there. Points into `path`. */
const char *changed_run_show(const struct changed_run *changed, const char *path);
