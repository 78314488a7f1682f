/* Finds and reads the records that the caller may see: their own, or everyone's for root. */
#pragma once

#include <linux/types.h>
#include <sys/types.h>

#include "base/text.h"
#include "engine/action.h"
#include "record/record.h"

/* Times are nanoseconds since the epoch. Text holds any bytes. */
struct run {
	char *id;
	char *name;
	char *folder; /* STATE_DIR/UID/runs/ID, absolute */
	uid_t uid;
	char *user;
	char *workspace;
	char *command;
	char *mode;
	char *category;
	__u64 started;
	__u64 finished; /* 0 while live, and when the monitor was killed */
	int wait_status;
	bool live;
	__u64 entries;
	__u64 refusals; /* would-deny included */
	struct sqlite3 *database;
};

/* Valid during the visit. `program`, `target`, `class`, `rule`, `judge` and `reason` can be NULL.
 */
struct stored_entry {
	__u64 seq;
	__u64 time;
	const char *kind;
	pid_t pid;
	const char *program;
	const char *target;
	const char *class;
	const char *rule;
	const char *verdict;
	const char *judge;
	const char *reason;
	const char *exposure;
	const char *escalation;
	const char *reversibility;
	const char *risk;
	double probability;
	bool guarded;
	struct standing standing;
	bool judged; /* the engine judged this `action` */
	struct action action;
};

/* The folders of all runs, oldest first. */
int runs_list(const char *state_dir, strings_t *folders);

/* `which` is a name, an id or "last". Failures are logged. */
int run_find(const char *state_dir, const char *which, struct run *run);
int run_open(const char *folder, struct run *run);
/* Harmless on a run that is all zeros, so it suits `cleanup(run_close)`. */
void run_close(struct run *run);

/* "live", "exit 0", "signal 9", or "interrupted" if the monitor died. The caller frees it. */
char *run_status(const struct run *run);

/* Visits the entries whose `seq` is above `after`, in order, until a visit returns nonzero. */
int run_for_each_entry(const struct run *run, __u64 after,
		       int (*visit)(const struct stored_entry *entry, void *context),
		       void *context);
