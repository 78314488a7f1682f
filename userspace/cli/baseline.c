#include <string.h>

#include "base/log.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/remote.h"
#include "cli/verbs.h"
#include "policy/task.h"

static const char help[] =
	"Usage: driftgate baseline show RUN\n"
	"       driftgate baseline set RUN [FILE] [--stage NAME] [--reason TEXT]\n\n"
	"`show` lists the versions of a run's baseline, and prints the latest task.\n"
	"`set` replaces a live run's task, and drops its approvals. With no FILE it moves to\n"
	"another stage of the same task.\n\n"
	"  --stage NAME     the stage of the task to enter\n"
	"  --reason TEXT    why, for the record\n";

enum {
	SHOW,
	SET
};

static const char *const subverbs[] = { [SHOW] = "show", [SET] = "set", NULL };

struct history {
	bool json;
	unsigned int version;
	char *task;
};

static int print_version(const struct stored_entry *entry, void *context)
{
	const struct standing *standing = &entry->standing;
	struct history *history = context;

	if (standing->baseline_version <= history->version)
		return 0;
	history->version = standing->baseline_version;
	if (standing->document && !standing->delegation) {
		free(history->task);
		history->task = text_copy(standing->document);
	}

	cleanup_free char *time = local_time(entry->time, true);
	cleanup_free char *trigger =
		text_format("%s %s: %s", entry->kind, entry->target ?: "", entry->reason ?: "");
	if (history->json)
		print_json(json_pack("{si so so so so so}", "version", standing->baseline_version,
				     "time", json_of_time(entry->time), "principal",
				     json_of_text(standing->principal), "trigger",
				     json_of_text(trigger), "delegation",
				     json_of_text(standing->delegation), "task",
				     json_of_text(standing->document)));
	else
		print_line("%3u  %s  %-12s %s", standing->baseline_version, time,
			   standing->principal ?: standing->delegation ?: "", trigger);
	return 0;
}

static int show(const struct common_options *options)
{
	cleanup(run_close) struct run run = { 0 };
	struct history history = { .json = options->json };

	if (run_find(options->state_dir, options->operands[1], &run))
		return EXIT_USAGE;

	int error = run_select(&run, &(struct selection){ .marks = MARK_STEERING }, print_version,
			       &history);
	cleanup_free char *task = history.task;
	char *rest = task;

	if (!options->json && task) {
		print_line("%s", "");
		for (const char *line; (line = strsep(&rest, "\n")) && (*line || rest);)
			print_line("%.*s", (int)strcspn(line, "\r"), line);
	}
	return exit_status(error);
}

/* Here, so that what is wrong reaches the one who typed it. */
static int check(const struct task_source *source)
{
	cleanup(task_free) struct task task = { 0 };

	return task_parse(source, &task);
}

static int set(const struct common_options *options, const char *stage, const char *reason)
{
	const char *file = options->operands[2];
	cleanup(run_close) struct run run = { 0 };
	cleanup_free char *text = NULL;

	if (!file && !stage)
		return log_error(EXIT_USAGE, "expected a task file or --stage after the run");

	cleanup_fd int socket = remote_connect(options->state_dir, options->operands[1], &run);
	cleanup_json json_t *status =
		socket < 0 ? NULL : remote_ask(socket, json_pack("{ss}", "verb", "status"));
	if (!status || (file && task_read(file, &text)))
		return EXIT_USAGE;

	struct task_source source = {
		.name = file ?: "the run's task",
		.text = text ?: json_string_value(json_object_get(status, "task")),
		.stage = stage,
		.workspace = run.workspace,
		.home = getenv("HOME") ?: "/",
	};
	if (check(&source))
		return EXIT_USAGE;

	cleanup_json json_t *after = remote_ask(
		socket, json_pack("{ss so so so}", "verb", "baseline", "task", json_of_text(text),
				  "stage", json_of_text(stage), "trigger",
				  json_of_text(reason ?: file ?: "the next stage")));
	if (!after)
		return EXIT_FAILURE;
	if (options->json)
		print_json(json_incref(after));
	else
		print_line("%s: baseline version %lld", run.name,
			   json_integer_value(json_object_get(after, "baseline_version")));
	return exit_status(0);
}

int verb_baseline(int argc, char **argv)
{
	const char *stage = NULL, *reason = NULL;
	const struct verb_option table[] = {
		{ "stage", .value = &stage },
		{ "reason", .value = &reason },
		{ 0 },
	};
	const struct syntax syntax = {
		.help = help,
		.example = "driftgate baseline set last task.yaml --reason 'also draft the mail'",
		.options = table,
		.required = "show or set",
		.subverbs = subverbs,
		.operands_max = 3,
	};
	struct common_options options = options_parse(argc, argv, &syntax);

	if (options.operands[1] && options.subverb == SHOW && !options.operands[2])
		return show(&options);
	if (options.operands[1] && options.subverb == SET)
		return set(&options, stage, reason);
	return log_error(EXIT_USAGE, "expected `baseline show RUN` or `baseline set RUN [FILE]`");
}
