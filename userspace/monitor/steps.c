#include "monitor/steps.h"

#include "base/timestamp.h"
#include "gate/files.h"
#include "monitor/connections.h"
#include "monitor/processes.h"
#include "monitor/step_command.h"
#include "undo/settle.h"

struct step_mark {
	__u64 time;
	struct step_command command; /* has no text for a request to the model */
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
	bool is_ready; /* it has none, and is that of the one which is about to start */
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

/* Until then an exec is that of a wrapper, which makes way for the agent, or part of its start-up.
 */
static bool starts_commands(const struct monitor *monitor, pid_t pid)
{
	const struct step_finder *finder = monitor->steps;

	return finder->by_turns ? finder->has_asked
				: pid != monitor->launched.pid || finder->has_begun;
}

bool steps_see_exec(struct monitor *monitor, pid_t pid, char *const arguments[], __u64 time)
{
	struct step_finder *finder = monitor->steps;
	const struct profile *profile = monitor->plan->agent.profile;
	bool is_first = pid == monitor->launched.pid, counts = starts_commands(monitor, pid);

	if (!finder->is_wanted || (!counts && !is_first))
		return false;

	struct step_command command = step_command_of(arguments, profile, finder->by_turns);
	if (is_first)
		free(take(finder->agent, text_copy(command.text)));
	/* These agents leave all that the model asks for to a shell, and the rest is housekeeping.
	 */
	if (!counts || (profile && !command.has_script)) {
		free(command.text);
		return counts && !is_first;
	}

	list_add(&finder->marks, (struct step_mark){ time, command });
	finder->latest = pid;
	finder->has_begun = true;
	/* A shell runs its last command in its own place, and that may well be the agent. */
	return !is_first || command.has_script;
}

static void begin(struct monitor *monitor, __u64 time, const char *command, bool is_named)
{
	struct step_finder *finder = monitor->steps;
	struct note step = note_with_text(NOTE_STEP, NULL, command);

	step.facts.changed = (int64_t)time;
	undo_begin_step(&monitor->gate.files->store, &step);
	free(take(finder->command, text_copy(command)));
	finder->is_named = is_named;
	finder->is_ready = false;
	finder->turn = 0;
}

static void name(struct monitor *monitor, const struct step_command *command)
{
	struct step_finder *finder = monitor->steps;
	struct note note = note_with_text(NOTE_COMMAND, NULL, command->text);

	note.flags = (take(finder->is_named, true) ? 0 : COMMAND_REPLACES) |
		     (command->is_models ? COMMAND_LEADS : 0);
	undo_note(&monitor->gate.files->store, &note);
	free(take(finder->command, text_copy(command->text)));
	finder->is_ready = false;
}

static void follow(struct monitor *monitor, const struct step_mark *mark)
{
	struct step_finder *finder = monitor->steps;
	const struct undo_store *store = &monitor->gate.files->store;

	if (!mark->command.text) {
		finder->turn = mark->time;
		return;
	}
	if (store->step_due || (finder->by_turns ? finder->turn : !finder->is_ready))
		begin(monitor, finder->turn ?: mark->time, "", false);
	name(monitor, &mark->command);
}

static void follow_all(struct monitor *monitor, marks_t marks)
{
	struct step_finder *finder = monitor->steps;

	list_for_each(mark, &marks) {
		follow(monitor, mark);
		free(mark->command.text);
	}
	/* The turn may change an open file with no call at all. */
	if (marks.count && finder->turn && undo_has_open_files(&monitor->gate.files->store))
		begin(monitor, finder->turn, basename(*monitor->plan->command), false);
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
	if (monitor->steps->by_turns)
		return text_copy(basename(*monitor->plan->command));

	with_monitor(monitor);
	bool in_full = !changer->role.is_shell && monitor->steps->agent;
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
	struct undo_store *store = &monitor->gate.files->store;
	struct changer changer = meet(monitor, pid, !in_agent_place);

	follow_all(monitor, changer.marks);
	store->changer = pid;
	store->by_command = changer.role.in_command;
	if (in_agent_place)
		return;
	if (!finder->command || begins_own_step(monitor, &changer)) {
		cleanup_free char *agent = name_of_agent(monitor, pid, &changer);

		begin(monitor, finder->turn ?: timestamp_now(), agent, false);
	} else if (store->step_due) {
		begin(monitor, timestamp_now(), finder->command, finder->is_named);
	}
}

/* A shell opens the file for `command >file` before it starts the command. */
static bool is_redirected(const struct monitor *monitor, const struct call *call)
{
	const struct undo_store *store = &monitor->gate.files->store;

	for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
		cleanup_fd int fd = call_take_fd(call, stream);
		struct statx status;

		if (fd >= 0 && !file_status(fd, "", &status) &&
		    status.stx_ino == store->last_written.inode)
			return !monitor->steps->is_named && !store->step_due;
	}
	return false;
}

static bool is_command_of_agent(struct monitor *monitor, pid_t pid)
{
	with_monitor(monitor);

	return !process_role(monitor, pid).in_command && starts_commands(monitor, pid);
}

void steps_before_exec(void *context, const struct call *call)
{
	struct monitor *monitor = context;
	struct step_finder *finder = monitor->steps;
	struct undo_store *store = &monitor->gate.files->store;

	if (!is_command_of_agent(monitor, (pid_t)call->caller.pid))
		return;
	pthread_mutex_lock(&store->lock);
	steps_catch_up(monitor);
	if (!finder->by_turns && !finder->is_ready && undo_has_open_files(store)) {
		if (!is_redirected(monitor, call))
			begin(monitor, timestamp_now(), "", false);
		finder->is_ready = true;
	}
	pthread_mutex_unlock(&store->lock);
}

void steps_after_undo(struct monitor *monitor)
{
	const struct step_finder *finder = monitor->steps;
	struct undo_store *store = &monitor->gate.files->store;

	store->step_due = true;
	/* A file that is open can change with no further call. */
	if (finder->command && undo_has_open_files(store))
		begin(monitor, timestamp_now(), finder->command, finder->is_named);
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
