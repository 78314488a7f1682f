/* From a deed to its verdict, its entry in the record and its message. The lock must be held. */
#pragma once

#include "monitor/state.h"

struct deed {
	const char *kind;
	pid_t pid;
	__u64 time; /* as the record takes it */
	const char *target;
	struct action action;
	const char *rule;
	const char *detail; /* adds to the reason */
	const char *remedy; /* in place of the usual one */
	const char *host;   /* the destination, as the user would list it */
	bool folds;	    /* the same deed again gets no further entry */
	bool quiet;	    /* a refusal gets no message */
};

/* Returns whether the deed may go ahead. */
bool judge(struct monitor *monitor, const struct deed *deed);
/* The same answer, with no effect. */
bool judge_would_allow(const struct monitor *monitor, const struct action *action);

/* Records what is no action of its own. */
void judge_note(struct monitor *monitor, const struct deed *deed);
