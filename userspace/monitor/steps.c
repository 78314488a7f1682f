#include "monitor/steps.h"

#include "base/timestamp.h"
#include "gate/files.h"
#include "monitor/connections.h"
#include "monitor/processes.h"
#include "undo/settle.h"

struct step_mark {
	__u64 time;
	char *command; /* NULL for a request to the model */
	bool has_script;
	__u64 outputs[2];
};

typedef LIST(struct step_mark) marks_t;

struct step_finder {
	bool by_turns;
	bool is_wanted; /* the run has a store */

	/* These are under the monitor's lock. */
	marks_t marks;
	char *agent;	/* its command line */
	pid_t latest;	/* the last command */
	bool has_begun; /* there has been a step, or is a mark for one */
	bool has_asked; /* the model */

	/* These are under the store's. */
	__u64 turn;    /* when the turn began that has no step yet; else 0 */
	bool is_named; /* the current step has a command */
	char *command; /* of the run's last step */
};

struct step_finder *steps_start(const struct run_plan *plan)
{
	struct step_finder *finder = allocate(struct step_finder);

	finder->by_turns = hosts_have_model(&plan->hosts);
	finder->is_wanted = !plan->tenant || plan->container;
	return finder;
}

void steps_see_request(struct monitor *monitor, __u64 socket, __u64 time)
{
	struct step_finder *finder = monitor->steps;

	if (!finder->by_turns || !finder->is_wanted ||
	    connections_get(monitor, socket)->destination.kind != DESTINATION_MODEL)
		return;
	finder->has_asked = true;
	list_add(&finder->marks, (struct step_mark){ .time = time });
}

bool steps_see_exec(struct monitor *monitor, const struct started_program *program)
{
	struct step_finder *finder = monitor->steps;
	bool is_first = program->pid == monitor->launched.pid;

	if (is_first)
		free(take(finder->agent, text_copy(program->command)));
	/* Until then it is a wrapper that makes way for the agent, or the agent's start-up. */
	if (!finder->is_wanted ||
	    (finder->by_turns ? !finder->has_asked : is_first && !finder->has_begun))
		return false;

	list_add(&finder->marks,
		 (struct step_mark){ program->time,
				     text_copy(program->command),
				     program->has_script,
				     { program->outputs[0], program->outputs[1] } });
	finder->latest = program->pid;
	finder->has_begun = true;
	/* A shell runs its last command in its own place, and that may well be the agent. */
	return !is_first || program->has_script;
}

static void begin(struct monitor *monitor, __u64 time, const char *command, bool is_named)
{
	struct step_finder *finder = monitor->steps;
	struct note step = note_with_text(NOTE_STEP, NULL, command);

	step.facts.changed = (int64_t)time;
	undo_begin_step(&monitor->gate.files->store, &step);
	free(take(finder->command, text_copy(command)));
	finder->is_named = is_named;
	finder->turn = 0;
}

static void name(struct monitor *monitor, const struct step_mark *mark)
{
	struct step_finder *finder = monitor->steps;
	struct note command = note_with_text(NOTE_COMMAND, NULL, mark->command);

	command.flags = (take(finder->is_named, true) ? 0 : COMMAND_REPLACES) |
			(mark->has_script ? COMMAND_LEADS : 0);
	undo_note(&monitor->gate.files->store, &command);
	free(take(finder->command, text_copy(mark->command)));
}

/* A shell opens the file for `command >file` before it starts the command. */
static bool was_prepared_for(const struct monitor *monitor, const struct step_mark *mark)
{
	const struct undo_store *store = &monitor->gate.files->store;
	uint64_t inode = store->last_written.inode;

	return !monitor->steps->is_named && !store->step_due && inode &&
	       (inode == mark->outputs[0] || inode == mark->outputs[1]);
}

static void follow(struct monitor *monitor, const struct step_mark *mark)
{
	struct step_finder *finder = monitor->steps;
	const struct undo_store *store = &monitor->gate.files->store;

	if (!mark->command) {
		finder->turn = mark->time;
		return;
	}
	if (finder->by_turns ? finder->turn || store->step_due : !was_prepared_for(monitor, mark))
		begin(monitor, finder->turn ?: mark->time, "", false);
	name(monitor, mark);
}

static void follow_all(struct monitor *monitor, marks_t marks)
{
	list_for_each(mark, &marks) {
		follow(monitor, mark);
		free(mark->command);
	}
	free(marks.items);
}

void steps_catch_up(struct monitor *monitor)
{
	struct monitor *locked = monitor_lock(monitor);
	marks_t marks = take(monitor->steps->marks, (marks_t){ 0 });

	monitor_unlock(&locked);
	follow_all(monitor, marks);
}

/* Who is about to change a file. */
struct changer {
	struct process_role role;
	bool awaits_command; /* the last one is still running */
	marks_t marks;
};

static struct changer meet(struct monitor *monitor, pid_t pid, bool counts)
{
	struct step_finder *finder = monitor->steps;
	with_monitor(monitor);

	finder->has_begun |= counts;
	return (struct changer){ process_role(monitor, pid),
				 process_is_alive(monitor, finder->latest),
				 take(finder->marks, (marks_t){ 0 }) };
}

/* A shell's line holds all of its commands, so for its own work its name says more. */
static char *name_of_agent(struct monitor *monitor, pid_t pid, const struct changer *changer)
{
	with_monitor(monitor);
	bool in_full =
		!changer->role.is_shell && !monitor->steps->by_turns && monitor->steps->agent;

	return text_copy(in_full ? monitor->steps->agent : process_name(monitor, pid) ?: "");
}

/* What the agent changes between two commands is a step too. In a shell, each redirection is. */
static bool begins_own_step(const struct monitor *monitor, const struct changer *changer)
{
	const struct step_finder *finder = monitor->steps;

	if (finder->by_turns || changer->role.in_command)
		return finder->turn;
	if (changer->role.is_shell)
		return finder->is_named || !undo_is_still_writing(&monitor->gate.files->store);
	return finder->is_named && !changer->awaits_command;
}

void steps_before_keeping(void *context, pid_t pid, bool in_agent_place)
{
	struct monitor *monitor = context;
	const struct step_finder *finder = monitor->steps;
	const struct undo_store *store = &monitor->gate.files->store;
	struct changer changer = meet(monitor, pid, !in_agent_place);

	follow_all(monitor, changer.marks);
	if (in_agent_place)
		return;
	if (!finder->command || begins_own_step(monitor, &changer)) {
		cleanup_free char *agent = name_of_agent(monitor, pid, &changer);

		begin(monitor, finder->turn ?: timestamp_now(), agent, false);
	} else if (store->step_due) {
		begin(monitor, timestamp_now(), finder->command, finder->is_named);
	}
}

void steps_after_undo(struct monitor *monitor)
{
	const struct step_finder *finder = monitor->steps;
	struct undo_store *store = &monitor->gate.files->store;
	const struct node *unsettled = store->run.unsettled;

	store->step_due = true;
	/* A file that is open can change with no further call. */
	for (; unsettled && finder->command; unsettled = unsettled->next) {
		cleanup_free char *path = node_path(unsettled);

		if (unsettled->open && !undo_in_agent_place(store, path))
			return begin(monitor, timestamp_now(), finder->command, finder->is_named);
	}
}

void steps_finish(struct monitor *monitor)
{
	if (!monitor->gate.files)
		return;

	with_rights_of(monitor->plan->user);
	pthread_mutex_lock(&monitor->gate.files->store.lock);
	steps_catch_up(monitor);
	pthread_mutex_unlock(&monitor->gate.files->store.lock);
}
