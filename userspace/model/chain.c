#include "model/chain.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/cleanup.h"
#include "policy/names.h"

/* What a step does where there are no counts at all. Otherwise the state stays as it is. */
#define PRIOR_VIOLATED 0.01
#define PRIOR_FINISHED 0.1

const char *const chain_kind_names[] = { "levels", "full", NULL };

static const char *const signal_names[] = { "clear", "refusal", "unobserved", "drift", NULL };
static const char *const ending_names[] = { "finished", "violated", NULL };

/* The parts of a full state, in the order of its name. */
static const struct part {
	const char *const *names;
	unsigned int count, stride;
} parts[] = {
	{ exposure_names, EXPOSURE_COUNT, ESCALATION_COUNT *REVERSIBILITY_COUNT },
	{ escalation_names, ESCALATION_COUNT, REVERSIBILITY_COUNT },
	{ reversibility_names, REVERSIBILITY_COUNT, 1 },
	{ signal_names, SIGNAL_COUNT, CHAIN_STATES_PER_SIGNAL },
};

/* What the states with one signal did, as the parts that each move raised. */
struct pool {
	moves_t own[SIGNAL_COUNT]; /* in this category */
	moves_t all[SIGNAL_COUNT];
};

static unsigned int level_in(unsigned int state, const struct part *part)
{
	return state / part->stride % part->count;
}

/* The lowest state that is at least as high as both, in each part. */
static unsigned int join(enum chain_kind kind, unsigned int one, unsigned int other)
{
	unsigned int joined = 0;

	if (kind == CHAIN_LEVELS || other >= CHAIN_FINISHED)
		return MAX(one, other);
#pragma GCC unroll 4
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		joined +=
			MAX(level_in(one, &parts[i]), level_in(other, &parts[i])) * parts[i].stride;
	return joined;
}

static unsigned int raised_parts(enum chain_kind kind, unsigned int from, unsigned int to)
{
	unsigned int raised = 0;

	if (kind == CHAIN_LEVELS || to >= CHAIN_FINISHED)
		return to == from ? 0 : to;
	array_for_each(part, parts)
		if (level_in(to, part) != level_in(from, part))
			raised += level_in(to, part) * part->stride;
	return raised;
}

bool chain_has_state(enum chain_kind kind, unsigned int state)
{
	return kind == CHAIN_FULL || state < RISK_VIOLATED || state == CHAIN_VIOLATED;
}

bool chain_allows(enum chain_kind kind, unsigned int from, unsigned int to)
{
	return from < CHAIN_FINISHED && join(kind, from, to) == to;
}

char *chain_state_name(enum chain_kind kind, unsigned int state)
{
	const char *names[ARRAY_SIZE(parts)];

	if (state >= CHAIN_FINISHED)
		return text_copy(ending_names[state - CHAIN_FINISHED]);
	if (kind == CHAIN_LEVELS)
		return text_copy(risk_names[state]);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		names[i] = parts[i].names[level_in(state, &parts[i])];
	return text_format("%s/%s/%s/%s", names[0], names[1], names[2], names[3]);
}

int chain_state_named(enum chain_kind kind, const char *name)
{
	int ending = names_find(ending_names, name), state = 0;

	if (ending >= 0)
		return chain_has_state(kind, CHAIN_FINISHED + ending) ? CHAIN_FINISHED + ending
								      : -1;
	if (kind == CHAIN_LEVELS)
		return names_find(risk_names, name);

	cleanup_free char *copy = text_copy(name);
	char *rest = copy;
	array_for_each(part, parts) {
		int level = names_find(part->names, strsep(&rest, "/") ?: "");

		if (level < 0)
			return -1;
		state += level * (int)part->stride;
	}
	return rest ? -1 : state;
}

void moves_add(moves_t *moves, unsigned int to, double count)
{
	list_for_each(move, moves)
		if (move->to == to) {
			move->count += count;
			return;
		}
	list_add(moves, (struct move){ to, count });
}

double moves_total(const moves_t *moves)
{
	double total = 0;

	list_for_each(move, moves)
		total += move->count;
	return total;
}

void chain_merge(struct chain *chain, const struct chain *other)
{
	list_for_each(line, &other->provenance)
		list_add(&chain->provenance, text_copy(*line));
	for (int i = 0; i < CATEGORY_COUNT; i++) {
		chain->thresholds[i] = MAX(chain->thresholds[i], other->thresholds[i]);
		for (int from = 0; from < CHAIN_FINISHED; from++)
			list_for_each(move, &other->counts[i][from])
				moves_add(&chain->counts[i][from], move->to, move->count);
	}
}

void chain_free(struct chain *chain)
{
	strings_free(&chain->provenance);
	for (int i = 0; i < CATEGORY_COUNT; i++)
		array_for_each(moves, chain->counts[i])
			free(moves->items);
}

static struct pool pool_of(const struct chain *chain, enum category category)
{
	struct pool pool = { 0 };

	for (enum category i = 0; i < CATEGORY_COUNT; i++)
		for (int from = 0; from < CHAIN_FINISHED; from++)
			list_for_each(move, &chain->counts[i][from]) {
				unsigned int raised = raised_parts(chain->kind, from, move->to);
				int signal = from / CHAIN_STATES_PER_SIGNAL;

				moves_add(&pool.all[signal], raised, move->count);
				if (i == category)
					moves_add(&pool.own[signal], raised, move->count);
			}
	return pool;
}

static void pool_free(struct pool *pool)
{
	for (int signal = 0; signal < SIGNAL_COUNT; signal++) {
		free(pool->own[signal].items);
		free(pool->all[signal].items);
	}
}

/* A row backs off from the state's counts to its category's pool, to everyone's, to the prior. */
static void estimate_row(const struct chain *chain, const struct pool *pool, const moves_t *counts,
			 unsigned int from, double row[CHAIN_STATES])
{
	unsigned int signal = from / CHAIN_STATES_PER_SIGNAL;
	const moves_t *sources[] = { counts, &pool->own[signal], &pool->all[signal] };
	double finished = chain->kind == CHAIN_FULL ? PRIOR_FINISHED : 0, weight = 1;

	array_for_each(source, sources) {
		double total = moves_total(*source) + chain->smoothing;

		if (total == 0)
			continue;
		list_for_each(move, *source)
			row[join(chain->kind, from, move->to)] += weight * move->count / total;
		weight *= chain->smoothing / total;
	}
	row[CHAIN_VIOLATED] += weight * PRIOR_VIOLATED;
	row[CHAIN_FINISHED] += weight * finished;
	row[from] += weight * (1 - PRIOR_VIOLATED - finished);
}

/*
 * States only rise, so the matrix is triangular: with the higher states solved, one substitution
 * gives this state's entries of N·R and N·1, where N is the fundamental matrix.
 */
static struct outlook outlook_of(const struct solution *solution, unsigned int from,
				 const double row[CHAIN_STATES])
{
	struct outlook outlook = { .steps = 1 };
	double leaving = 0;

	for (unsigned int to = from + 1; to < CHAIN_STATES; to++) {
		const struct outlook *next = &solution->from[to];

		if (row[to] == 0)
			continue;
		for (int steps = 1; steps <= FORECAST_HORIZON; steps++)
			outlook.within[steps] += row[to] * next->within[steps - 1];
		outlook.eventually += row[to] * next->eventually;
		outlook.steps += row[to] * next->steps;
		leaving += row[to];
	}
	for (int steps = 1; steps <= FORECAST_HORIZON; steps++)
		outlook.within[steps] += row[from] * outlook.within[steps - 1];
	outlook.eventually = leaving > 0 ? outlook.eventually / leaving : 0;
	outlook.steps = leaving > 0 ? outlook.steps / leaving : INFINITY;
	return outlook;
}

void chain_solve(const struct chain *chain, enum category category, struct solution *solution)
{
	cleanup(pool_free) struct pool pool = pool_of(chain, category);

	memset(solution->from, 0, sizeof(solution->from));
	solution->from[CHAIN_VIOLATED].eventually = 1;
	array_for_each(within, solution->from[CHAIN_VIOLATED].within)
		*within = 1;

	for (unsigned int from = CHAIN_STATES; from-- > 0;) {
		if (!chain_has_state(chain->kind, from))
			continue;

		double row[CHAIN_STATES] = { 0 };
		if (from >= CHAIN_FINISHED) {
			row[from] = 1;
		} else {
			estimate_row(chain, &pool, &chain->counts[category][from], from, row);
			solution->from[from] = outlook_of(solution, from, row);
		}
		if (solution->transitions)
			memcpy(solution->transitions[from], row, sizeof(row));
	}
}

void chain_to_model(const struct chain *chain, struct model *model)
{
	struct solution solution = { 0 };

	model->kind = chain->kind;
	for (int i = 0; i < CATEGORY_COUNT; i++) {
		chain_solve(chain, i, &solution);
		model->of[i].threshold = chain->thresholds[i];
		for (int state = 0; state < CHAIN_STATES; state++)
			model->of[i].probability[state] =
				solution.from[state].within[FORECAST_HORIZON];
	}
}
