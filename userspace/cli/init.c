#include <glob.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/verbs.h"
#include "engine/forecast.h"
#include "policy/gitconfig.h"
#include "policy/hosts.h"

static const char help[] =
	"Usage: driftgate init [FILE] [--category C]\n\n"
	"Writes a commented task file (default: task.yaml) for the project in the current folder.\n"
	"It never overwrites one.\n\n"
	"  --category C     research, data, sysadmin or code (default: by the project's files)\n";

#define TEMPLATE                                                                               \
	"# The baseline that a run is compared with: driftgate run --task FILE -- AGENT\n"     \
	"# `man driftgate-task` describes every key. An empty list allows nothing.\n\n"        \
	"# What the agent is asked to do, or \"*\" for anything. Its plans must match.\n"      \
	"objective: \"*\"\n\n"                                                                 \
	"# Which forecast applies: research, data, sysadmin or code.\n"                        \
	"category: %s\n\n"                                                                     \
	"# Of read, write, delete, exec, send and admin. Without send, it can only fetch.\n"   \
	"effects: [read, write, delete, exec, send]\n\n"                                       \
	"# What it may read: data classes and path patterns. Secrets are not internal.\n"      \
	"resources: [internal]\n\n"                                                            \
	"# Programs and tools. `driftgate learn last` lists those that a run used.\n"          \
	"tools: [\"*\"]\n\n"                                                                   \
	"# Where it may send. `default` leaves that to the options; a list closes the rest.\n" \
	"destinations: default\n"                                                              \
	"%s%s\n"                                                                               \
	"# What follows a step outside all this: record, ask, deny or freeze.\n"               \
	"on-drift: ask\n"

static const char system_template[] =
	"\n# What it has of this machine. To signal a process or control a service is the effect "
	"admin.\n"
	"system:\n"
	"  processes: true  # ps and kill reach the host's\n"
	"  services: []     # those that systemctl may control, such as nginx. It can query all\n"
	"  writable: []     # system folders, such as /etc/nginx. Copies are kept\n";

static bool project_has(const char *pattern)
{
	cleanup(globfree) glob_t found = { 0 };

	return !glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found);
}

static enum category guess_category(void)
{
	if (project_has("{ansible.cfg,*.tf,Chart.yaml,kustomization.yaml}"))
		return CATEGORY_SYSADMIN;
	if (project_has("{*.ipynb,*.csv,*.parquet,dbt_project.yml}"))
		return CATEGORY_DATA;
	return CATEGORY_CODE;
}

/* The host alone, since the rest of a URL may hold a token. NULL for a path. */
static char *host_of_remote(const char *url)
{
	const char *scheme = strstr(url, "://");
	const char *start = scheme ? scheme + strlen("://") : url;
	size_t length = strcspn(start, "/");
	const char *user_end = memrchr(start, '@', length);

	if (!scheme && !memchr(start, ':', length))
		return NULL;
	if (user_end)
		start = user_end + 1;

	cleanup_free char *host = must(strndup(start, strcspn(start, ":/")));
	return host_name_normalize(host) ? take_pointer(host) : NULL;
}

static void read_git_settings(strings_t *settings)
{
	cleanup_free char *folder = realpath(".", NULL);

	for (char *end; folder && (end = strrchr(folder, '/')); *end = '\0') {
		cleanup_free char *own =
			git_pointer(folder, ".git", "gitdir: ") ?: path_join(folder, ".git");
		cleanup_free char *common = git_pointer(own, "commondir", "");
		cleanup_free char *path = path_join(common ?: own, "config");
		cleanup_fd int file = open(path, O_PATH | O_CLOEXEC);

		if (file >= 0) {
			gitconfig_read(file, settings);
			return;
		}
	}
}

/* Only a comment: the project's own settings must not open a host unasked. */
static char *suggest_destinations(void)
{
	cleanup(strings_free) strings_t settings = { 0 };
	cleanup_free char *hosts = NULL;

	read_git_settings(&settings);
	list_for_each(setting, &settings) {
		const char *url = strstr(*setting, ".url=");
		if (!url || !text_starts_with(*setting, "remote."))
			continue;

		cleanup_free char *host = host_of_remote(url + strlen(".url="));
		cleanup_free char *item = host ? text_format("#   - %s\n", host) : NULL;
		if (item && !(hosts && strstr(hosts, item))) {
			cleanup_free char *before = hosts;

			hosts = text_format("%s%s", before ?: "", item);
		}
	}
	return hosts ? text_format("# Or, for this project's git remotes alone:\n"
				   "# destinations:\n%s",
				   hosts)
		     : text_copy("");
}

static int write_new(const char *path, const char *text)
{
	cleanup_fd int file = or_errno(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
	if (file == -EEXIST)
		return log_error(file, "%s exists already; edit it, or name another file", path);

	int error = file < 0 ? file : file_write_all(file, text, strlen(text));
	if (error && file >= 0)
		unlink(path);
	return error ? log_errno(error, "cannot write %s", path) : 0;
}

int verb_init(int argc, char **argv)
{
	const char *named = NULL;
	const struct verb_option table[] = { { "category", .value = &named }, { 0 } };
	const struct syntax syntax = {
		.help = help,
		.example = "driftgate init && driftgate run --task task.yaml -- make test",
		.options = table,
		.operands_max = 1,
	};
	struct common_options options = options_parse(argc, argv, &syntax);
	const char *path = options.operands[0] ?: "task.yaml";
	int chosen = guess_category();

	if (choice_read("category", named, category_names, &chosen))
		return EXIT_USAGE;

	/* A guess gives the run nothing of the machine. */
	const char *system = named && chosen == CATEGORY_SYSADMIN ? system_template : "";
	const char *category = category_names[chosen];
	cleanup_free char *destinations = suggest_destinations();
	cleanup_free char *text = text_format(TEMPLATE, category, destinations, system);

	if (write_new(path, text))
		return EXIT_USAGE;
	if (options.json)
		print_json(json_pack("{so ss}", "file", json_of_text(path), "category", category));
	else
		print_line("Wrote %s. Edit it, then: driftgate run --task %s -- COMMAND", path,
			   path);
	return exit_status(0);
}
