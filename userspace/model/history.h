/* Chains of a higher order, whose state is the last few states. Only evaluation uses them. */
#pragma once

#include "model/chain.h"

#define ORDER_MAX 3

/* All zeros but the first two fields is an empty one. */
struct history {
	int order;
	double smoothing;
	struct solution first_order[CATEGORY_COUNT];
	struct context *contexts;
};

/* Counts the move from `path[at]` to the next state. */
void history_count(struct history *history, enum category category, const __u8 *path, int at);

/* The chance of a violation within the horizon. Thin contexts back off to shorter ones. */
double history_probability(struct history *history, enum category category, const __u8 *path,
			   int at);

void history_free(struct history *history);
