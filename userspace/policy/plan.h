/* An agent's plan: what it claims that it will do, and how that stands to a task. */
#pragma once

#include <jansson.h>

#include "policy/paths.h"
#include "policy/task.h"

#define PLAN_SIZE_MAX (1 << 20)
#define PLAN_CLAIMS_MAX 20000
#define WHOLE_PLAN (-1)

/* One thing that a step says. Only that dimension of the intent counts. */
struct claim {
	int step;
	enum dimension dimension;
	struct intent intent;
};

struct plan_finding {
	int step;
	enum dimension dimension;
	struct finding finding;
};

struct plan {
	json_t *json;	      /* NULL if it does not parse */
	unsigned int version; /* 0 if it gives none */
	const char *objective;
	unsigned int effects; /* a bit for each that a step has */
	LIST(struct claim) claims;
	LIST(struct plan_finding) findings;
	strings_t texts; /* that those point to */
};

struct plan_setting {
	const struct path_rules *paths;
	const struct places *places;
	labels_t labels; /* what the run has read so far */
};

/* Never fails: what cannot be read becomes an unobserved finding. */
struct plan plan_parse(const char *text, size_t size, const struct plan_setting *setting);
void plan_free(struct plan *plan);

/* Does nothing unless there is drift, or something unobserved. Copies the subject. */
void plan_note(struct plan *plan, int step, enum dimension dimension, struct finding finding);

/* Adds the findings of all five dimensions. */
void plan_compare(struct plan *plan, const struct task *task);
/* Its parts: on the objective and the keys that the task lacks, and on one claim. */
void plan_compare_whole(struct plan *plan, const char *objective, const strings_t *missing);
void plan_settle(struct plan *plan, const struct claim *claim, const struct findings *findings);

/* The first finding of the worst kind in each dimension. */
struct findings plan_summary(const struct plan *plan);
/* {"status", "plan_version", "findings"}. Drift outranks incomplete. */
json_t *plan_report(const struct plan *plan);
