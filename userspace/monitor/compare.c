#include "monitor/compare.h"

static bool send_intent(const struct deed *deed, struct intent *intent)
{
	static const enum effect effects[] = {
		[COMMAND_READ_ONLY] = EFFECT_READ,
		[COMMAND_ORDINARY] = EFFECT_READ,
		[COMMAND_UPLOAD] = EFFECT_SEND,
		[COMMAND_REMOTE_DAMAGE] = EFFECT_ADMIN,
	};
	enum destination_kind kind = deed->action.destination.kind;

	intent->effect = effects[deed->action.command];
	intent->destination = kind >= DESTINATION_LISTED ? NULL : deed->host;
	return kind != DESTINATION_MODEL;
}

bool compare_intent(const struct monitor *monitor, const struct deed *deed, struct intent *intent)
{
	const struct action *action = &deed->action;
	const struct layout *layout = &monitor->plan->layout;
	/* What the user named in an option belongs to the baseline. */
	bool named = action->labels & LABELS_GRANTED ||
		     (deed->target && !(action->labels & LABELS_SECRET) &&
		      paths_hold(&layout->allowed, deed->target) &&
		      !path_within(deed->target, layout->places.workspace));

	*intent = (struct intent){ .effect = EFFECT_READ };
	switch (action->kind) {
	case ACTION_READ:
		intent->path = deed->target;
		intent->labels = action->labels;
		return !named && (monitor->has_started || action->labels & LABELS_SECRET);
	case ACTION_EXEC:
		intent->effect = action->command == COMMAND_READ_ONLY ? EFFECT_READ : EFFECT_EXEC;
		intent->tool = deed->tool;
		return !action->start_up;
	case ACTION_WRITE:
	case ACTION_DELETE:
		intent->effect = action->kind == ACTION_DELETE && action->loss != LOSS_NONE
					 ? EFFECT_DELETE
					 : EFFECT_WRITE;
		return !named;
	case ACTION_LOOKUP:
	case ACTION_SEND:
		return send_intent(deed, intent);
	default:
		return false;
	}
}

struct findings compare_with(const struct mandate *mandate, const struct intent *intent)
{
	struct findings worst = { 0 };

	for (; mandate; mandate = mandate->parent) {
		struct findings found = drift_findings(&mandate->task.baseline, intent);

		/* What a delegation leaves unsaid is its parent's to say. */
		for (int i = 0; i < DIMENSION_COUNT; i++)
			if (found.of[i].drift > worst.of[i].drift &&
			    (!mandate->parent || found.of[i].drift == DRIFT_FOUND))
				worst.of[i] = found.of[i];
	}
	return worst;
}

enum response compare_response(const struct mandate *mandate, const struct findings *findings)
{
	enum response strictest = RESPONSE_RECORD;

	for (; mandate; mandate = mandate->parent)
		for (int i = 0; i < DIMENSION_COUNT; i++)
			if (findings->of[i].drift == DRIFT_FOUND &&
			    mandate->task.on_drift[i] > strictest)
				strictest = mandate->task.on_drift[i];
	return strictest;
}

const struct finding *findings_worst(const struct findings *findings)
{
	const struct finding *worst = findings->of;

	array_for_each(finding, findings->of)
		if (finding->drift > worst->drift)
			worst = finding;
	return worst;
}

char *findings_text(const struct findings *findings)
{
	char *text = NULL;

	for (int i = 0; i < DIMENSION_COUNT; i++) {
		if (!findings->of[i].drift)
			continue;

		cleanup_free char *before = text;
		text = text_format("%s%s%s:%s", before ?: "", before ? " " : "", dimension_names[i],
				   findings->of[i].code);
	}
	return text;
}
