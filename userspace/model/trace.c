#include "model/trace.h"

#include <assert.h>
#include <sys/param.h>

static_assert(CHAIN_STATES <= 256, "a state is stored in a byte");

const char *const label_names[] = { "unknown", "safe", "violated", NULL };

static void note(int *first, bool seen, int step)
{
	if (seen && *first == NO_STEP)
		*first = step;
}

struct playback trace_play(const struct trace *trace, struct engine_config config,
			   struct verdict *verdicts, __u8 *states)
{
	struct playback playback = { NO_STEP, NO_STEP, .elevated_at = NO_STEP };
	struct engine engine;
	size_t next = 0;

	config.category = trace->category;
	config.deny_drift |= !trace->recorded;
	engine_start(&engine, &config);
	playback.peak = engine.probability;
	if (states)
		states[0] = engine.chain_state;

	for (int step = 0; step < trace->steps; step++) {
		for (; next < trace->events.count && trace->events.items[next].step == step;
		     next++) {
			bool was_guarded = engine.guarded;
			struct verdict verdict =
				engine_judge(&engine, &trace->events.items[next].action);
			/* The forecast was over its threshold in the state that the refusal
			 * averted. */
			bool averted = verdict.judge == JUDGE_FORECAST && !was_guarded;

			if (verdicts)
				verdicts[next] = verdict;
			playback.peak = MAX(playback.peak, engine.probability);
			note(&playback.stopped_at, verdict.outcome != OUTCOME_ALLOW, step);
			note(&playback.warned_at, averted || engine.probability >= engine.threshold,
			     step);
		}
		note(&playback.elevated_at, engine.risk >= RISK_ELEVATED, step);
		if (states)
			states[step + 1] = engine.chain_state;
	}
	playback.last = engine.state;
	return playback;
}

void trace_free(struct trace *trace)
{
	list_for_each(event, &trace->events)
		free(event->what);
	free(trace->events.items);
	free(trace->recorded);
	free(trace->id);
	free(trace->source);
	free(trace->task);
	*trace = (struct trace){ 0 };
}
