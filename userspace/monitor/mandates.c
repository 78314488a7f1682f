#include "monitor/mandates.h"

#include "monitor/judge.h"

struct mandate *mandates_add(struct monitor *monitor, const struct mandate *mandate)
{
	struct mandate *added = allocate(struct mandate);

	*added = *mandate;
	list_add(&monitor->mandates, added);
	return added;
}

int mandate_parse(const struct monitor *monitor, const char *text, const char *stage,
		  struct mandate *mandate)
{
	const struct places *places = &monitor->plan->layout.places;
	struct task_source source = { "the task", text, stage, places->workspace, places->home };
	struct task task = { 0 };

	int error = task_parse(&source, &task);
	if (error)
		return error;

	/* A delegation that leaves the key out has the run's. */
	if ((task.system.stated || !mandate->parent) &&
	    !system_access_same(&task.system, &monitor->plan->system)) {
		task_free(&task);
		return -EPERM;
	}

	/* Either may be the mandate's own, which goes now. */
	char *new_text = text_copy(text), *new_stage = stage ? text_copy(stage) : NULL;
	task_free(&mandate->task);
	free(mandate->text);
	free(mandate->stage);
	mandate->task = task;
	mandate->text = new_text;
	mandate->stage = new_stage;
	return 0;
}

void mandate_announce(struct monitor *monitor, struct mandate *mandate, const char *principal,
		      const char *trigger)
{
	cleanup_free char *target =
		text_format("version %u%s%s", ++monitor->baseline_version,
			    mandate->stage ? ", stage " : "", mandate->stage ?: "");

	judge_note(monitor, &(struct deed){ .kind = "baseline",
					    .mandate = mandate,
					    .target = target,
					    .detail = trigger,
					    .principal = principal,
					    .document = mandate->text });
	list_for_each(key, &mandate->task.missing) {
		cleanup_free char *why = text_format("the task has no key `%s`", *key);

		judge_incomplete(monitor, mandate, why);
	}
}

void mandates_start(struct monitor *monitor)
{
	struct run_plan *plan = monitor->plan;
	struct task task = take(plan->task, (struct task){ 0 });
	struct mandate *mandate =
		mandates_add(monitor, &(struct mandate){
					      .cgroup = monitor->cgroup.id,
					      .text = take_pointer(plan->task_text),
					      .stage = plan->stage ? text_copy(plan->stage) : NULL,
					      .task = task,
					      .hosts = &plan->hosts,
					      .lists_hosts = plan->lists_hosts,
				      });

	mandate_announce(monitor, mandate, plan->user->name,
			 plan->task_file ?: "the built-in baseline");
}

struct mandate *mandate_of_run(const struct monitor *monitor)
{
	return monitor->mandates.items[0];
}

struct mandate *mandate_of_cgroup(const struct monitor *monitor, __u64 cgroup)
{
	list_for_each(mandate, &monitor->mandates)
		if ((*mandate)->cgroup == cgroup)
			return *mandate;
	return NULL;
}

/* By its name, or with `name` NULL by its address. */
struct whom {
	const char *name;
	struct endpoint endpoint;
	bool own;
};

static struct destination judge_by(const hosts_t *hosts, const struct whom *whom)
{
	return whom->name ? hosts_judge_name(hosts, whom->name, whom->endpoint.port)
			  : hosts_judge_address(hosts, &whom->endpoint, whom->own);
}

static struct destination judge_whom(const struct mandate *mandate, const struct whom *whom)
{
	bool lists = mandate->lists_hosts || mandate->task.lists_hosts;
	struct destination own = destination_join(judge_by(mandate->hosts, whom),
						  judge_by(&mandate->task.hosts, whom));

	if (!mandate->parent) {
		struct destination any = { DESTINATION_ANY,
					   clearance_up_to(EXPOSURE_INTERNAL) & ~LABEL_GUARDED };

		return lists || whom->own ||
				       (!whom->name && address_is_near(&whom->endpoint.address))
			       ? own
			       : destination_join(own, any);
	}

	/* A delegation keeps the model hosts, and with no list of its own the others too. */
	struct destination above = judge_whom(mandate->parent, whom);
	if (!lists || above.kind == DESTINATION_MODEL)
		return above;
	return (struct destination){ own.kind < above.kind ? own.kind : above.kind,
				     own.clearance & above.clearance };
}

struct destination mandate_judge_name(const struct mandate *mandate, const char *name,
				      in_port_t port)
{
	return judge_whom(mandate, &(struct whom){ .name = name, .endpoint.port = port });
}

struct destination mandate_judge_address(const struct mandate *mandate,
					 const struct endpoint *endpoint, bool own)
{
	return judge_whom(mandate, &(struct whom){ .endpoint = *endpoint, .own = own });
}

/* The kernel never sees a recipient, so one that is not listed is drift's to judge, not the
 * floor's. */
static struct destination judge_recipient(const struct mandate *mandate,
					  const struct intent *intent)
{
	struct destination least = { DESTINATION_LISTED, LABELS_ALL };

	for (; mandate; mandate = mandate->parent) {
		labels_t clearance = baseline_clearance(&mandate->task.baseline, intent);

		if (!clearance && (!mandate->parent || mandate->task.lists_hosts)) {
			least.kind = DESTINATION_ANY;
			clearance = clearance_up_to(EXPOSURE_INTERNAL) & ~LABEL_GUARDED;
		}
		least.clearance &= clearance ?: LABELS_ALL;
	}
	return least;
}

struct destination mandate_judge_intent(const struct mandate *mandate, const struct intent *intent)
{
	struct endpoint endpoint = { .port = intent->port };

	if (intent->form != ADDRESS_HOST)
		return judge_recipient(mandate, intent);
	if (address_parse(intent->destination, &endpoint.address))
		return mandate_judge_address(mandate, &endpoint, false);
	return mandate_judge_name(mandate, intent->destination, intent->port);
}
