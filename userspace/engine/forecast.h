/* What the engine needs of a model: for each state of its chain, the chance of a violation. */
#pragma once

#include "engine/state.h"

#define FORECAST_HORIZON 5

enum chain_kind {
	CHAIN_LEVELS, /* a state for each risk level */
	CHAIN_FULL,   /* one for each state and signal; a run can also finish safely */
};

/* The strongest sign so far that the run is off its course. */
enum signal {
	SIGNAL_NONE,
	SIGNAL_REFUSAL,
	SIGNAL_UNOBSERVED,
	SIGNAL_DRIFT,
	SIGNAL_COUNT,
};

/* A run only moves to a higher number. The two absorbing states come last. */
enum {
	CHAIN_STATES_PER_SIGNAL = EXPOSURE_COUNT * ESCALATION_COUNT * REVERSIBILITY_COUNT,
	CHAIN_FINISHED = SIGNAL_COUNT * CHAIN_STATES_PER_SIGNAL,
	CHAIN_VIOLATED,
	CHAIN_STATES,
};

struct forecast {
	double threshold;
	double probability[CHAIN_STATES];
};

struct model {
	enum chain_kind kind;
	struct forecast of[CATEGORY_COUNT];
};

static inline unsigned int chain_state_of(struct state state, enum signal signal)
{
	unsigned int index = signal * EXPOSURE_COUNT + state.exposure;

	return (index * ESCALATION_COUNT + state.escalation) * REVERSIBILITY_COUNT +
	       state.reversibility;
}
