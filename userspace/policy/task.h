/* A task file: the baseline that the user sets for a run, and what follows when it drifts. */
#pragma once

#include "engine/drift.h"
#include "policy/hosts.h"
#include "policy/task_system.h"

/* In rising order of strictness. */
enum response {
	RESPONSE_RECORD,
	RESPONSE_ASK,
	RESPONSE_DENY,
	RESPONSE_FREEZE,
};

struct task_source {
	const char *name; /* for messages */
	const char *text;
	const char *stage; /* NULL: the task as a whole, or its first stage if it has stages */
	const char *workspace;
	const char *home;
};

struct task {
	struct baseline baseline;
	int category;	  /* an enum category, or -1 when the file names none */
	hosts_t hosts;	  /* its destinations that are hosts, and those that the objective names */
	bool lists_hosts; /* it has the key `destinations`, so `*` is closed unless listed */
	enum response on_drift[DIMENSION_COUNT];
	strings_t missing; /* the keys that it lacks, each of which leaves something unobserved */
	strings_t judge;   /* the command that compares objectives, if any */
	double judge_seconds;
	struct system_access system;
};

extern const char *const response_names[];

/* Reads a file's text with the thread's rights. The caller frees it. Failures are logged. */
int task_read(const char *path, char **text);
/* A bad file is logged with its line and cause, and leaves `task` as it was. */
int task_parse(const struct task_source *source, struct task *task);
/* The text of the baseline that a run has without a task file. */
const char *task_builtin_text(void);
void task_free(struct task *task);

/* In words, the first thing that `child` asks for beyond `parent`, hosts aside. Else NULL. */
char *task_excess(const struct task *child, const struct task *parent);
/* The same for hosts, their ports and their clearances. */
char *task_host_excess(const struct task *child, const struct task *parent);
/* Where only the parent's data classes allow the child's paths, those classes bound the child. */
void task_confine_paths(struct task *child, const struct task *parent);
