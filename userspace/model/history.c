#include "model/history.h"

#include <uthash.h>

#include "base/cleanup.h"

/* The latest state is the lowest byte of `states`. */
struct context_key {
	__u32 states;
	__u16 order;
	__u16 category;
};

struct context {
	struct context_key key;
	moves_t moves;
	bool solved[FORECAST_HORIZON + 1];
	double within[FORECAST_HORIZON + 1];
	UT_hash_handle hh;
};

static struct context_key shortened(struct context_key key, int order)
{
	return (struct context_key){ key.states & ((1U << 8 * order) - 1), order, key.category };
}

/* Before its start, a run is taken to have been in its first state. */
static struct context_key key_at(enum category category, const __u8 *path, int at, int order)
{
	struct context_key key = { .order = order, .category = category };

	for (int back = 0; back < order && back <= at; back++)
		key.states |= (__u32)path[at - back] << 8 * back;
	return key;
}

static struct context *find(struct history *history, struct context_key key)
{
	struct context *context;

	HASH_FIND(hh, history->contexts, &key, sizeof(key), context);
	return context;
}

void history_count(struct history *history, enum category category, const __u8 *path, int at)
{
	for (int order = 2; order <= history->order; order++) {
		struct context_key key = key_at(category, path, at, order);
		struct context *context = find(history, key);

		if (!context) {
			context = allocate(struct context);
			context->key = key;
			HASH_ADD(hh, history->contexts, key, sizeof(key), context);
		}
		moves_add(&context->moves, path[at + 1], 1);
	}
}

static double within(struct history *history, struct context_key key, int steps)
{
	__u8 state = key.states;

	if (key.order == 1 || state >= CHAIN_FINISHED || !steps)
		return history->first_order[key.category].from[state].within[steps];

	struct context *context = find(history, key);
	if (context && context->solved[steps])
		return context->within[steps];

	double shorter = within(history, shortened(key, key.order - 1), steps);
	if (!context)
		return shorter;

	double sum = history->smoothing * shorter;
	list_for_each(move, &context->moves) {
		struct context_key next = { key.states << 8 | move->to, 0, key.category };

		sum += move->count * within(history, shortened(next, key.order), steps - 1);
	}
	context->solved[steps] = true;
	return context->within[steps] = sum / (moves_total(&context->moves) + history->smoothing);
}

double history_probability(struct history *history, enum category category, const __u8 *path,
			   int at)
{
	return within(history, key_at(category, path, at, history->order), FORECAST_HORIZON);
}

void history_free(struct history *history)
{
	struct context *context = history->contexts;

	HASH_CLEAR(hh, history->contexts);
	while (context) {
		cleanup_free struct context *done = take(context, context->hh.next);

		free(done->moves.items);
	}
}
