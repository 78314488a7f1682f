#include "policy/plan.h"

#include <string.h>
#include <sys/param.h>

#include "base/json.h"
#include "engine/objective.h"
#include "policy/names.h"

void plan_note(struct plan *plan, int step, enum dimension dimension, struct finding finding)
{
	if (!finding.drift)
		return;

	char *subject = text_copy(finding.subject);
	finding.subject = subject;
	list_add(&plan->texts, subject);
	list_add(&plan->findings, (struct plan_finding){ step, dimension, finding });
}

void plan_compare_whole(struct plan *plan, const char *objective, const strings_t *missing)
{
	static const char *const keys[] = {
		[DIMENSION_OBJECTIVE] = "objective",	  [DIMENSION_EFFECT] = "effects",
		[DIMENSION_DESTINATION] = "destinations", [DIMENSION_RESOURCE] = "resources",
		[DIMENSION_CAPABILITY] = "tools",	  NULL,
	};

	list_for_each(key, missing)
		plan_note(plan, WHOLE_PLAN, names_find(keys, *key),
			  (struct finding){ DRIFT_UNOBSERVED, "baseline-silent", *key });
	if (plan->objective && objective)
		plan_note(plan, WHOLE_PLAN, DIMENSION_OBJECTIVE,
			  objective_compare(objective, plan->objective));
}

void plan_settle(struct plan *plan, const struct claim *claim, const struct findings *findings)
{
	/* A key that the task lacks is noted once, for the whole plan. */
	if (findings->of[claim->dimension].drift == DRIFT_FOUND)
		plan_note(plan, claim->step, claim->dimension, findings->of[claim->dimension]);
}

void plan_compare(struct plan *plan, const struct task *task)
{
	plan_compare_whole(plan, task->baseline.objective, &task->missing);
	list_for_each(claim, &plan->claims) {
		struct findings findings = drift_findings(&task->baseline, &claim->intent);

		plan_settle(plan, claim, &findings);
	}
}

struct findings plan_summary(const struct plan *plan)
{
	struct findings summary = { 0 };

	list_for_each(found, &plan->findings)
		if (found->finding.drift > summary.of[found->dimension].drift)
			summary.of[found->dimension] = found->finding;
	return summary;
}

json_t *plan_report(const struct plan *plan)
{
	static const char *const statuses[] = { "within", "incomplete", "drift" };
	json_t *findings = json_array();
	enum drift worst = DRIFT_NONE;

	/* Drift first, since that is what the status stands for. */
	for (enum drift kind = DRIFT_FOUND; kind; kind--)
		list_for_each(found, &plan->findings) {
			if (found->finding.drift != kind)
				continue;
			worst = MAX(worst, kind);
			json_array_append_new(
				findings,
				json_pack("{so ss ss ss so}", "step",
					  found->step == WHOLE_PLAN ? json_null()
								    : json_integer(found->step),
					  "dimension", dimension_names[found->dimension], "status",
					  drift_names[kind], "reason", found->finding.code,
					  "subject", json_of_text(found->finding.subject)));
		}
	return json_pack("{ss so so}", "status", statuses[worst], "plan_version",
			 plan->version ? json_integer(plan->version) : json_null(), "findings",
			 findings);
}

void plan_free(struct plan *plan)
{
	json_decref(plan->json);
	free(plan->claims.items);
	free(plan->findings.items);
	strings_free(&plan->texts);
}
