/* Fills a task's baseline from what is known of the task. */
#pragma once

#include "engine/drift.h"
#include "policy/rules.h"

/* Of a longer request, only the start counts. */
#define REQUEST_SIZE_MAX 65536
/* Further names of one kind are not allowed. */
#define SCOPE_NAMES_MAX 256

/* Allows local work, the tools that the request asks for, and the destinations that it names. */
struct baseline baseline_of_request(const struct rules *rules, const char *request);

/* Allows what a known-good run did. All zeros is a baseline to start from. */
void baseline_learn(struct baseline *baseline, const struct intent *intent);

/* Adds what was learnt. From then on, anything else is drift. */
void baseline_complete(const struct rules *rules, struct baseline *baseline,
		       const struct baseline *learnt);

void baseline_free(struct baseline *baseline);
