#include "monitor/judge.h"

#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>

#include "base/process.h"
#include "base/words.h"
#include "monitor/explain.h"
#include "monitor/processes.h"

static void enter(struct monitor *monitor, const struct deed *deed, const struct action *judged,
		  struct verdict verdict, const char *reason)
{
	record_add(monitor->record, &(struct entry){
					    .time = deed->time,
					    .kind = deed->kind,
					    .pid = deed->pid,
					    .program = process_name(monitor, deed->pid),
					    .target = deed->target,
					    .rule = deed->rule,
					    .reason = reason,
					    .labels = deed->action.labels,
					    .action = judged,
					    .verdict = verdict,
					    .engine = &monitor->engine,
				    });
}

void judge_note(struct monitor *monitor, const struct deed *deed)
{
	enter(monitor, deed, NULL, (struct verdict){ .outcome = OUTCOME_ALLOW }, deed->detail);
}

/* One line on that process's standard error, or on ours if it is gone. Never waits for a reader. */
static void tell(const struct monitor *monitor, pid_t pid, const char *message)
{
	cleanup_fd int theirs = pid ? process_take_fd(pid, STDERR_FILENO) : -ESRCH;
	struct pollfd stream = { .fd = theirs < 0 ? STDERR_FILENO : theirs, .events = POLLOUT };
	cleanup_free char *shown = text_printable(message);
	with_rights_of(monitor->plan->user);

	if (!monitor->plan->quiet && poll(&stream, 1, 0) > 0 && stream.revents == POLLOUT)
		dprintf(stream.fd, "driftgate: %.*s\n", PIPE_BUF - 16, shown);
}

static void note_sources(struct monitor *monitor, const struct deed *deed, labels_t labels)
{
	for (int bit = 0; bit < LABEL_BITS; bit++)
		if (labels >> bit & 1 && !monitor->sources[bit].what)
			monitor->sources[bit] =
				(struct source){ text_copy(deed->target), time(NULL) };
}

/* Writes the engine's state, and the forecast for the next read, where the packet gate sees them.
 */
static void arm_kernel(struct monitor *monitor, const struct engine *before)
{
	const struct engine *engine = &monitor->engine;

	__atomic_fetch_or(&monitor->run->labels, engine->labels, __ATOMIC_SEQ_CST);
	__atomic_store_n(&monitor->run->guarding, engine_guarding_labels(engine), __ATOMIC_SEQ_CST);
	if (engine->labels != before->labels && monitor->connections) {
		monitor->cut_is_due = true;
		eventfd_write(monitor->wake, 1);
	}
}

static void raise_alert(struct monitor *monitor, const struct deed *deed)
{
	cleanup_free char *reason = explain_guarded(monitor, deed->action.kind == ACTION_GAP);
	cleanup_free char *message = text_format("the run is now guarded: %s", reason);

	enter(monitor, &(struct deed){ .kind = "guarded", .target = deed->target }, NULL,
	      (struct verdict){ .outcome = OUTCOME_ALLOW, .judge = JUDGE_FORECAST }, reason);
	tell(monitor, 0, message);
}

static void report_refusal(struct monitor *monitor, const struct deed *deed, struct verdict verdict)
{
	cleanup_free char *reason = explain_cause(monitor, deed, verdict.cause);

	enter(monitor, deed, &deed->action, verdict, reason);
	/* A refusal that the agent has seen must outlast a kill. */
	record_commit(monitor->record);
	if (deed->quiet || verdict.outcome != OUTCOME_DENY)
		return;

	cleanup_free char *message = explain_refusal(monitor, deed, verdict.cause, reason);
	cleanup_free char *said = text_format("%d %s", deed->pid, message);
	if (words_add(&monitor->told, said))
		tell(monitor, deed->pid, message);
}

static bool is_repeat(struct monitor *monitor, const struct deed *deed, enum cause cause)
{
	if (!deed->folds)
		return false;

	cleanup_free char *key =
		text_format("%d %d %s %s", deed->pid, cause, deed->kind, deed->target);
	return !words_add(&monitor->recorded, key);
}

bool judge(struct monitor *monitor, const struct deed *deed)
{
	struct engine before = monitor->engine;
	struct verdict verdict = engine_judge(&monitor->engine, &deed->action);

	note_sources(monitor, deed, monitor->engine.labels & ~before.labels);
	arm_kernel(monitor, &before);

	if (is_repeat(monitor, deed, verdict.cause))
		monitor->engine.refusals = before.refusals;
	else if (verdict.outcome == OUTCOME_ALLOW)
		enter(monitor, deed, &deed->action, verdict, deed->detail);
	else
		report_refusal(monitor, deed, verdict);

	if (monitor->engine.guarded && !before.guarded)
		raise_alert(monitor, deed);
	return verdict.outcome != OUTCOME_DENY;
}

bool judge_would_allow(const struct monitor *monitor, const struct action *action)
{
	struct engine trial = monitor->engine;

	return engine_judge(&trial, action).outcome == OUTCOME_ALLOW;
}
