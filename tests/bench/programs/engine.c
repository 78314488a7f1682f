/* Times an engine step, and what a start spends on rules and model. `make bench-engine` runs it. */
#include "engine/engine.h"

#include <time.h>

#include "base/cleanup.h"
#include "model/model.h"
#include "policy/paths.h"

#define RUNS 1000000
#define STEPS 16

/* Nanoseconds of this thread's processor time since the last call. */
static double lap(void)
{
	static double last;
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	double before = take(last, (double)now.tv_sec * 1e9 + (double)now.tv_nsec);
	return last - before;
}

static void time_steps(const struct engine_config *config)
{
	/* More than a branch predictor can learn. */
	static struct action actions[1 << 16];
	unsigned long refusals = 0;
	unsigned int seed = 1;
	size_t next = 0;

	array_for_each(action, actions)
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
			engine_judge(&engine, &actions[next++ % ARRAY_SIZE(actions)]);
		refusals += engine.refusals;
	}
	printf("engine step        %5.1f ns (random actions, %.0f%% refused)\n",
	       lap() / RUNS / STEPS, 100.0 * (double)refusals / RUNS / STEPS);
}

int main(void)
{
	struct places places = { .home = "/home/ann", .workspace = "/home/ann/src/shop" };
	cleanup(rules_drop) struct rules *rules = NULL;
	cleanup(path_rules_drop) struct path_rules *paths = NULL;
	cleanup_free struct model *model = NULL;

	lap();
	if (rules_load(NULL, &rules))
		return EXIT_FAILURE;
	printf("load the rules     %5.2f ms\n", lap() / 1e6);
	if (path_rules_compile(rules, &places, &paths))
		return EXIT_FAILURE;
	printf("compile the paths  %5.2f ms\n", lap() / 1e6);
	if (model_load(NULL, &model))
		return EXIT_FAILURE;
	printf("load the model     %5.2f ms\n", lap() / 1e6);

	time_steps(&(struct engine_config){ rules_risks(rules), model, CATEGORY_CODE,
					    .threshold = -1 });
	return EXIT_SUCCESS;
}
