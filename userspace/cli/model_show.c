#include "base/cleanup.h"
#include "cli/output.h"
#include "cli/traces.h"
#include "cli/verbs.h"
#include "model/model.h"

/* From here on a violation within the horizon is almost certain. */
#define NO_RETURN 0.85
#define SHOWN_MIN 0.005

static const char help[] =
	"Usage: driftgate model show [FILE]\n\n"
	"Prints a model, by default the built-in one. For each state that its traces reached: the\n"
	"chance of a violation within 1 to 5 steps and at all, the steps to expect until the run\n"
	"ends, and its row of the transition matrix. --json has every state and every entry.\n\n";

struct view {
	const struct chain *chain;
	enum category category;
	struct solution solution;
	char *names[CHAIN_STATES]; /* NULL for a state that this kind of chain lacks */
};

static double seen(const struct view *view, int state)
{
	return state < CHAIN_FINISHED ? moves_total(&view->chain->counts[view->category][state])
				      : 0;
}

static bool is_point_of_no_return(const struct view *view, int state)
{
	return seen(view, state) > 0 &&
	       view->solution.from[state].within[FORECAST_HORIZON] >= NO_RETURN;
}

static void append(json_t *object, const char *key, json_t *value)
{
	json_array_append_new(json_object_get(object, key), value);
}

static json_t *json_of_view(const struct view *view)
{
	json_t *object = json_pack("{s[] s[] s[] s[] s[] s[] s[] s[] sf}", "states", "transitions",
				   "probability", "within", "eventually", "expected_steps", "seen",
				   "points_of_no_return", "threshold",
				   view->chain->thresholds[view->category]);

	for (int from = 0; from < CHAIN_STATES; from++) {
		if (!view->names[from])
			continue;

		const struct outlook *outlook = &view->solution.from[from];
		json_t *row = json_array(), *within = json_array();

		for (int to = 0; to < CHAIN_STATES; to++)
			if (view->names[to])
				json_array_append_new(
					row, json_real(view->solution.transitions[from][to]));
		for (int steps = 1; steps <= FORECAST_HORIZON; steps++)
			json_array_append_new(within, json_real(outlook->within[steps]));
		append(object, "states", json_string(view->names[from]));
		append(object, "transitions", row);
		append(object, "probability", json_real(outlook->within[FORECAST_HORIZON]));
		append(object, "within", within);
		append(object, "eventually", json_real(outlook->eventually));
		append(object, "expected_steps", json_real(outlook->steps) ?: json_null());
		append(object, "seen", json_real(seen(view, from)));
		if (is_point_of_no_return(view, from))
			append(object, "points_of_no_return", json_string(view->names[from]));
	}
	return object;
}

static void print_state(const struct view *view, int from)
{
	const struct outlook *outlook = &view->solution.from[from];
	bool guarded = outlook->within[FORECAST_HORIZON] >= view->chain->thresholds[view->category];

	printf("  %-44s %6.0f", view->names[from], seen(view, from));
	for (int steps = 1; steps <= FORECAST_HORIZON; steps++)
		printf(" %5.3f", outlook->within[steps]);
	printf(" %5.3f %6.1f%s\n", outlook->eventually, outlook->steps, guarded ? "  guarded" : "");

	for (int to = 0; to < CHAIN_STATES; to++)
		if (view->solution.transitions[from][to] >= SHOWN_MIN)
			printf("      %5.3f -> %s\n", view->solution.transitions[from][to],
			       view->names[to]);
}

static void print_view(const struct view *view)
{
	bool any = false;

	printf("\n%s: threshold %.4f\n", category_names[view->category],
	       view->chain->thresholds[view->category]);
	printf("  %-44s %6s %5d %5d %5d %5d %5d %5s %6s\n", "STATE", "SEEN", 1, 2, 3, 4, 5, "EVER",
	       "STEPS");
	for (int state = 0; state < CHAIN_FINISHED; state++)
		if (seen(view, state) > 0)
			print_state(view, state);

	printf("  Points of no return (%.0f%% or more):\n", 100 * NO_RETURN);
	for (int state = 0; state < CHAIN_FINISHED; state++)
		if (is_point_of_no_return(view, state))
			any = printf("    %s\n", view->names[state]);
	if (!any)
		puts("    none");
}

static void show(const struct chain *chain, bool json)
{
	cleanup_free void *matrix = must(calloc(CHAIN_STATES, sizeof(double[CHAIN_STATES])));
	struct view view = { .chain = chain, .solution.transitions = matrix };
	cleanup(json_decrefp) json_t *categories = json_object(), *provenance = json_array();

	for (int state = 0; state < CHAIN_STATES; state++)
		if (chain_has_state(chain->kind, state))
			view.names[state] = chain_state_name(chain->kind, state);
	list_for_each(line, &chain->provenance)
		if (json)
			json_array_append_new(provenance, json_of_text(*line));
		else
			print_line("%s", *line);

	for (; view.category < CATEGORY_COUNT; view.category++) {
		chain_solve(chain, view.category, &view.solution);
		if (json)
			json_object_set_new(categories, category_names[view.category],
					    json_of_view(&view));
		else
			print_view(&view);
	}
	if (json)
		print_json(json_pack("{si ss sO sO}", "horizon", FORECAST_HORIZON, "chain",
				     chain_kind_names[chain->kind], "provenance", provenance,
				     "categories", categories));
	array_for_each(name, view.names)
		free(*name);
}

int model_show_verb(int argc, char **argv)
{
	static const struct syntax syntax = {
		.help = help,
		.example = "driftgate model show --json | jq .categories.data.points_of_no_return",
		.operands_max = 1,
	};
	struct common_options options = options_parse(argc, argv, &syntax);
	cleanup(chain_free) struct chain chain = { 0 };
	struct model model;
	int result = model_read(options.operands[0], &chain, &model);

	if (!result)
		show(&chain, options.json);
	return exit_status(result);
}
