/*
 * The compiled path rules, shared by the probes and by `rules explain`.
 *
 * The kernel meets a path leaf first, so the automaton reads it backwards: from the last byte of
 * the file's name to the leading slash. The state reached there names the rule that wins.
 */
#pragma once

#include "bpf/labels.h"

/* Powers of two, so that masking an index satisfies the verifier. */
#define AUTOMATON_RULES 1024
#define AUTOMATON_STATES 32768
#define AUTOMATON_CELLS (1 << 20)

struct path_class {
	labels_t labels;
	__u32 rule; /* its own index in `classes` */
	__u32 scan; /* content rules apply to the file */
};

struct automaton {
	__u32 start;
	__u32 states;
	__u32 width;	  /* columns in a row of `next` */
	__u8 column[256]; /* bytes that no pattern tells apart share a column */
	struct path_class classes[AUTOMATON_RULES];
	__u16 winner[AUTOMATON_STATES];
	__u16 next[AUTOMATON_CELLS];
};

/* Of the part that is in use. */
static inline __u64 automaton_size(const struct automaton *automaton)
{
	return __builtin_offsetof(struct automaton, next) +
	       sizeof(*automaton->next) * automaton->states * automaton->width;
}

static inline __u32 automaton_step(const struct automaton *automaton, __u32 state, __u8 byte)
{
	__u32 cell = state * automaton->width + automaton->column[byte];

	return automaton->next[cell & (AUTOMATON_CELLS - 1)];
}

static inline const struct path_class *automaton_class(const struct automaton *automaton,
						       __u32 state)
{
	__u16 rule = automaton->winner[state & (AUTOMATON_STATES - 1)];

	return &automaton->classes[rule & (AUTOMATON_RULES - 1)];
}
