#include "monitor/processes.h"

#include <sys/wait.h>
#include <uthash.h>

#include "monitor/judge.h"

#define ARGUMENTS_SHOWN 4096
/* A packet can be refused after its process has ended, and should still get a name. */
#define ENDED_KEPT 1024

struct process {
	pid_t pid;
	bool ended;
	char name[32];
	struct command_match command; /* its own, or a harmful one that it descends from */
	UT_hash_handle hh;
};

static struct process *find(struct monitor *monitor, pid_t pid)
{
	struct process *process;

	HASH_FIND_INT(monitor->processes, &pid, process);
	return process;
}

static struct process *find_or_add(struct monitor *monitor, pid_t pid)
{
	struct process *process = find(monitor, pid);

	if (!process) {
		process = allocate(struct process);
		process->pid = pid;
		HASH_ADD_INT(monitor->processes, pid, process);
	}
	return process;
}

const char *process_name(struct monitor *monitor, pid_t pid)
{
	const struct process *process = find(monitor, pid);

	return process && *process->name ? process->name : NULL;
}

struct command_match process_command(struct monitor *monitor, pid_t pid)
{
	const struct process *process = find(monitor, pid);

	return process ? process->command : (struct command_match){ COMMAND_ORDINARY, NULL };
}

static void forked(struct monitor *monitor, const struct event *event, struct deed *deed)
{
	const struct process *parent = find_or_add(monitor, (pid_t)event->detail);
	struct process *child = find_or_add(monitor, deed->pid);
	cleanup_free char *detail = text_format("child of %u", event->detail);

	child->ended = false;
	child->command = parent->command;
	memmove(child->name, parent->name, sizeof(child->name));
	deed->kind = "fork";
	deed->detail = detail;
	judge_note(monitor, deed);
}

static bool has_model_host(const struct run_plan *plan)
{
	list_for_each(host, &plan->hosts)
		if (host->destination.kind == DESTINATION_MODEL)
			return true;
	return false;
}

static void executed(struct monitor *monitor, const struct exec_event *event, struct deed *deed)
{
	struct process *process = find_or_add(monitor, deed->pid);
	cleanup_free char *line = must(calloc(event->length + 1, 1));
	strings_t arguments = { 0 };

	memcpy(line, event->arguments, event->length);
	for (char *word = line; word < line + event->length; word += strlen(word) + 1)
		list_add(&arguments, word);
	list_add(&arguments, NULL);
	struct command_match command =
		rules_command(monitor->plan->rules, event->program, arguments.items);
	free(arguments.items);

	for (size_t i = 0; i + 1 < event->length; i++)
		if (!line[i])
			line[i] = ' ';
	if (event->length > ARGUMENTS_SHOWN)
		line[ARGUMENTS_SHOWN] = '\0';

	snprintf(process->name, sizeof(process->name), "%s", basename(event->program));
	if (process->command.class < COMMAND_UPLOAD || command.class > process->command.class)
		process->command = command;

	deed->kind = "exec";
	deed->target = line;
	deed->rule = command.class >= COMMAND_UPLOAD ? command.rule : NULL;
	deed->action = (struct action){ .kind = ACTION_EXEC,
					.command = command.class,
					.start_up = !monitor->has_started };
	judge(monitor, deed);
	monitor->has_started |= !has_model_host(monitor->plan);
}

static void forget_the_ended(struct monitor *monitor)
{
	static unsigned int ended;
	struct process *process, *next;

	if (++ended % ENDED_KEPT)
		return;
	HASH_ITER(hh, monitor->processes, process, next) {
		if (process->ended) {
			HASH_DEL(monitor->processes, process);
			free(process);
		}
	}
}

static void exited(struct monitor *monitor, const struct event *event, struct deed *deed)
{
	int status = (int)event->detail;
	cleanup_free char *target = WIFSIGNALED(status)
					    ? text_format("signal %d", WTERMSIG(status))
					    : text_format("status %d", WEXITSTATUS(status));

	deed->kind = "exit";
	deed->target = target;
	judge_note(monitor, deed);
	forget_the_ended(monitor);
	find_or_add(monitor, deed->pid)->ended = true;
}

void processes_handle(struct monitor *monitor, const struct event *event, __u64 time)
{
	struct deed deed = { .pid = (pid_t)event->pid, .time = time };

	if (deed.pid == monitor->launched.init ||
	    (event->kind == EVENT_FORK && (pid_t)event->detail == monitor->launched.init))
		return;
	if (event->kind == EVENT_FORK)
		forked(monitor, event, &deed);
	else if (event->kind == EVENT_EXEC)
		executed(monitor, (const struct exec_event *)event, &deed);
	else
		exited(monitor, event, &deed);
}
