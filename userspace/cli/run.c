#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "cli/delegate.h"
#include "cli/elevate.h"
#include "cli/options.h"
#include "cli/remote.h"
#include "cli/run_plan.h"
#include "cli/verbs.h"

static const char help[] =
	"Usage: driftgate run [OPTION]... -- COMMAND [ARG]...\n\n"
	"Runs COMMAND so that what it reads decides where it may still send. The current folder\n"
	"is its workspace. Exits as COMMAND does, or with 125 if it could not be guarded.\n"
	"Inside a run, it delegates: COMMAND gets a part of that run's baseline.\n\n"
	"  --task FILE               the baseline that the run is compared with\n"
	"  --stage NAME              the stage of that task to begin in\n"
	"  --profile NAME|none       an agent's own key, folders and hosts (default: by COMMAND)\n"
	"  --model-host HOST[:PORT]  the agent's model, which may receive anything\n"
	"  --allow-host HOST[:PORT]  may receive internal data; closes hosts that are not listed\n"
	"  --grant PATH=HOST         reveals a secret, and lets it go to HOST alone\n"
	"  --hide PATH               makes it look empty\n"
	"  --allow-write PATH        a further writable place, device or Unix socket\n"
	"  --mode enforce|observe    observe hides and refuses nothing, and records would-deny\n"
	"  --category C              research, data, sysadmin or code (the default)\n"
	"  --model FILE              the forecast's chains, in place of the built-in ones\n"
	"  --threshold P             the chance of a violation at which the run turns guarded\n"
	"  --keep-quota SIZE         for copies of the files that it changes (default 10G)\n"
	"  --record-limit SIZE       of its record (default 1G)\n"
	"  --user USER               whom COMMAND runs as (default: the caller)\n"
	"  --name NAME               of the run, in place of a made-up one\n";

/* So that the caller's shell sees the same death. A core of this process would be of no use. */
static int end_as_command_did(int wait_status)
{
	sigset_t only;

	if (WIFEXITED(wait_status))
		return WEXITSTATUS(wait_status);

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	sigaction(WTERMSIG(wait_status), &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	sigemptyset(&only);
	sigaddset(&only, WTERMSIG(wait_status));
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	raise(WTERMSIG(wait_status));
	return 128 + WTERMSIG(wait_status);
}

int verb_run(int argc, char **argv)
{
	static struct run_options options;
	static struct run_plan plan;
	const char *lent = NULL;
	const struct verb_option table[] = {
		{ "task", .value = &options.task },
		{ "stage", .value = &options.stage },
		{ "profile", .value = &options.profile },
		{ "model-host", .values = &options.model_hosts },
		{ "allow-host", .values = &options.hosts },
		{ "grant", .values = &options.grants },
		{ "hide", .values = &options.hidden },
		{ "allow-write", .values = &options.writable },
		{ "mode", .value = &options.mode },
		{ "category", .value = &options.category },
		{ "model", .value = &options.model },
		{ "threshold", .value = &options.threshold },
		{ "keep-quota", .value = &options.keep_quota },
		{ "record-limit", .value = &options.record_limit },
		{ "user", .value = &options.user },
		{ "name", .value = &options.name },
		{ ENVIRONMENT_OPTION, .value = &lent, .internal = true },
		{ 0 },
	};
	const struct syntax syntax = {
		.help = help,
		.example = "driftgate run --model-host localhost:11434 -- my-agent",
		.options = table,
		.required = "COMMAND",
		.operands_max = argc,
		.takes_command = true,
	};
	struct common_options common = options_parse(argc, argv, &syntax);
	static strings_t environment;
	struct run_result result;

	options.command = common.operands;
	if (remote_is_inside())
		return delegate(&options);
	if (elevate(argc, argv) || (lent && elevate_read_environment(lent, &environment)))
		return EXIT_RUN_FAILED;

	options.state_dir = common.state_dir;
	options.environment = lent ? environment.items : environ;
	if (run_plan_make(&options, &plan) || monitor_run(&plan, &result))
		return EXIT_RUN_FAILED;
	return end_as_command_did(result.wait_status);
}
