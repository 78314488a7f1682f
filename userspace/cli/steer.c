/* The verbs that tell a live run one thing: approve, deny, freeze, thaw and stop. */
#include <limits.h>

#include "base/log.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/remote.h"
#include "cli/verbs.h"

static int steer(const struct common_options *options, json_t *request, const char *done)
{
	cleanup(run_close) struct run run = { 0 };
	cleanup_json json_t *held = request;

	cleanup_fd int socket = remote_connect(options->state_dir, options->operands[0], &run);
	if (socket < 0)
		return EXIT_USAGE;

	json_t *status = remote_ask(socket, take_pointer(held));
	if (!status)
		return EXIT_FAILURE;
	if (options->json) {
		print_json(status);
	} else {
		print_line("%s: %s", run.name, done);
		json_decref(status);
	}
	return exit_status(0);
}

static int answer(int argc, char **argv, const struct syntax *syntax, const bool *once)
{
	struct common_options options = options_parse(argc, argv, syntax);
	const char *typed = options.operands[1] ?: "";
	char *end;
	long number = strtol(typed, &end, 10);

	if (*end || number < 1 || number > INT_MAX)
		return log_error(EXIT_USAGE,
				 "expected the number of a request after the run; a "
				 "refusal's message has it, and so has `driftgate watch`");
	return steer(&options,
		     json_pack("{ss si sb}", "verb", argv[0], "number", (int)number, "once",
			       once && *once),
		     !once   ? "refused"
		     : *once ? "allowed once"
			     : "allowed for the run");
}

int verb_approve(int argc, char **argv)
{
	bool once = false;
	const struct verb_option options[] = { { "once", .flag = &once }, { 0 } };
	const struct syntax syntax = {
		.help = "Usage: driftgate approve RUN NUMBER [--once]\n\n"
			"Allows what a live run was refused, or waits for. That makes a new "
			"version\n"
			"of its baseline.\n\n"
			"  --once           for one try of one process, not for the rest of the "
			"run\n",
		.example = "driftgate approve brisk-otter 7",
		.options = options,
		.required = "RUN",
		.operands_max = 2,
	};

	return answer(argc, argv, &syntax, &once);
}

int verb_deny(int argc, char **argv)
{
	static const struct syntax syntax = {
		.help = "Usage: driftgate deny RUN NUMBER\n\n"
			"Refuses a call that waits, and the same from then on. It also takes an\n"
			"approval back.\n\n",
		.example = "driftgate deny brisk-otter 7",
		.required = "RUN",
		.operands_max = 2,
	};

	return answer(argc, argv, &syntax, NULL);
}

static int tell(int argc, char **argv, const char *does, const char *done)
{
	cleanup_free char *help = text_format("Usage: driftgate %s RUN\n\n%s\n\n", argv[0], does);
	cleanup_free char *example = text_format("driftgate %s last", argv[0]);
	struct common_options options = options_parse(
		argc, argv,
		&(struct syntax){
			.help = help, .example = example, .required = "RUN", .operands_max = 1 });

	return steer(&options, json_pack("{ss}", "verb", argv[0]), done);
}

int verb_freeze(int argc, char **argv)
{
	return tell(argc, argv, "Halts every process of a live run, until `thaw`.", "frozen");
}

int verb_thaw(int argc, char **argv)
{
	return tell(argc, argv, "Lets a frozen run go on.", "thawed");
}

int verb_stop(int argc, char **argv)
{
	return tell(argc, argv, "Kills every process of a live run.", "stopped");
}
