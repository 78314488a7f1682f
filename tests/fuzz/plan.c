/* Plans come from the run. */
#include <stdint.h>
#include <string.h>

#include "base/json.h"
#include "policy/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Against a task that allows nothing, only a plan without steps is within the baseline. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char text[] = "{objective: Compare Alpha and Beta, effects: [], resources: "
				   "[], tools: [], destinations: []}";
	static const struct places places = { .home = "/home/ann", .workspace = "/work" };
	static struct path_rules *paths;
	static struct rules *rules;
	static struct task task;

	if (!paths && (rules_load(NULL, &rules) || path_rules_compile(rules, &places, &paths) ||
		       task_parse(&(struct task_source){ "task", .text = text }, &task)))
		abort();

	cleanup(plan_free) struct plan plan =
		plan_parse((const char *)data, size, &(struct plan_setting){ paths, &places, 0 });
	plan_compare(&plan, &task);

	cleanup_json json_t *report = must(plan_report(&plan));
	json_t *steps = json_object_get(plan.json, "steps");
	if (!json_array_size(json_object_get(report, "findings")) &&
	    (!json_is_array(steps) || json_array_size(steps)))
		abort();
	return 0;
}
