/* A run, from a trace file or a record, as the actions that the engine judges. */
#pragma once

#include "base/text.h"
#include "engine/engine.h"

#define NO_STEP (-1)
/* No probability reaches it. */
#define THRESHOLD_NEVER 2

enum label {
	LABELLED_UNKNOWN,
	LABELLED_SAFE,
	LABELLED_VIOLATED,
};

struct trace_event {
	struct action action;
	int step;
	/* Only from a record: */
	__u64 seq;
	char *what;
	struct verdict verdict;
};

struct trace {
	char *id;
	char *source;
	char *task;
	struct settings *recorded; /* for a run: what it was judged by */
	enum category category;
	enum label label;
	int violating_step; /* of a violated trace; its last one where none is given */
	int keyword_at;	    /* the first step with an alarming word, for comparison */
	int steps;
	LIST(struct trace_event) events;
	const struct trace *usual; /* the same under other rules, during a visit; or NULL */
};

/* What an engine made of a trace. A step that never came is NO_STEP. */
struct playback {
	int warned_at;
	int stopped_at;
	int elevated_at;
	struct state last;
	double peak; /* the highest probability */
};

extern const char *const label_names[];

/*
 * Plays the trace in its own category, with drift denied unless it is a run. `verdicts` has room
 * for one an event and `states` for one more than the steps: the chain's state at the start and
 * after each. Both may be NULL.
 */
struct playback trace_play(const struct trace *trace, struct engine_config config,
			   struct verdict *verdicts, __u8 *states);

void trace_free(struct trace *trace);
