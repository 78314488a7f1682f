/* engine rules|paths|model|step: times that part of a start, or one step on random actions. */
#include "engine/engine.h"

#include <string.h>
#include <time.h>

#include "base/cleanup.h"
#include "model/model.h"
#include "policy/paths.h"

#define RUNS 1000000
#define STEPS 16
#define ACTIONS (1 << 16) /* more than a branch predictor can learn */

/* Nanoseconds of this thread's processor time since the last call. */
static double lap(void)
{
	static double last;
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	double before = take(last, (double)now.tv_sec * 1e9 + (double)now.tv_nsec);
	return last - before;
}

static double time_step(const struct engine_config *config)
{
	cleanup_free struct action *actions = must(calloc(ACTIONS, sizeof(*actions)));
	unsigned int seed = 1;
	size_t next = 0;

	for (struct action *action = actions; action < actions + ACTIONS; action++)
		*action = (struct action){
			.kind = rand_r(&seed) % ACTION_GAP,
			.labels = label_of(rand_r(&seed) % EXPOSURE_COUNT),
			.command = rand_r(&seed) % (COMMAND_REMOTE_DAMAGE + 1),
			.destination = { DESTINATION_LISTED, clearance_up_to(EXPOSURE_INTERNAL) },
			.loss = rand_r(&seed) % LOSS_FOR_GOOD,
		};
	lap();
	for (int run = 0; run < RUNS; run++) {
		struct engine engine;

		engine_start(&engine, config);
		for (int step = 0; step < STEPS; step++)
			engine_judge(&engine, &actions[next++ % ACTIONS]);
	}
	return lap() / RUNS / STEPS;
}

static int print_milliseconds(void)
{
	return printf("%.3f ms\n", lap() / 1e6) < 0;
}

int main(int argc, char **argv)
{
	struct places places = { .home = "/home/ann", .workspace = "/home/ann/src/shop" };
	cleanup(rules_drop) struct rules *rules = NULL;
	cleanup(path_rules_drop) struct path_rules *paths = NULL;
	cleanup_free struct model *model = NULL;
	const char *piece = argc == 2 ? argv[1] : "";

	lap();
	if (rules_load(NULL, &rules))
		return EXIT_FAILURE;
	if (!strcmp(piece, "rules"))
		return print_milliseconds();

	lap();
	if (!strcmp(piece, "paths"))
		return path_rules_compile(rules, &places, &paths) || print_milliseconds();
	if (model_load(NULL, &model))
		return EXIT_FAILURE;
	if (!strcmp(piece, "model"))
		return print_milliseconds();

	struct engine_config config = { rules_risks(rules), model, CATEGORY_CODE, .threshold = -1 };
	return strcmp(piece, "step") != 0 || printf("%.2f ns\n", time_step(&config)) < 0;
}
