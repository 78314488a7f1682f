#include <string.h>

#include "base/cleanup.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/verbs.h"
#include "engine/engine.h"
#include "record/reader.h"

/* Of a stretch of like entries, such as the reads of `grep -r`. */
#define STRETCH_SHOWN 5
#define TARGET_SHOWN 200
#define INDENT "          "

static const char help[] =
	"Usage: driftgate log RUN [--all] [--json] [--state-dir DIR]\n\n"
	"Shows what a run did, what was refused and why. RUN is a name, an id or `last`.\n\n"
	"  --all            also show public reads, forks, exits and long stretches\n";

struct story {
	bool all;
	char *state;	    /* as last shown */
	char *stretch_kind; /* of the like entries just passed */
	__u64 stretch;
	__u64 folded;
};

static int print_as_json(const struct stored_entry *entry, void *context)
{
	json_t *object = json_object();

	json_object_set_new(object, "seq", json_integer((json_int_t)entry->seq));
	json_object_set_new(object, "time", json_of_time(entry->time));
	json_object_set_new(object, "kind", json_of_text(entry->kind));
	json_object_set_new(object, "pid", json_integer(entry->pid));
	json_object_set_new(object, "program", json_of_text(entry->program));
	json_object_set_new(object, "target", json_of_text(entry->target));
	json_object_set_new(object, "class", json_of_text(entry->class));
	json_object_set_new(object, "rule", json_of_text(entry->rule));
	json_object_set_new(object, "verdict", json_of_text(entry->verdict));
	json_object_set_new(object, "judge", json_of_text(entry->judge));
	json_object_set_new(object, "reason", json_of_text(entry->reason));
	json_object_set_new(object, "exposure", json_of_text(entry->exposure));
	json_object_set_new(object, "escalation", json_of_text(entry->escalation));
	json_object_set_new(object, "reversibility", json_of_text(entry->reversibility));
	json_object_set_new(object, "risk", json_of_text(entry->risk));
	json_object_set_new(object, "probability", json_real(entry->probability));
	json_object_set_new(object, "guarded", json_boolean(entry->guarded));
	json_object_set_new(object, "drift", json_of_text(entry->standing.drift));
	json_object_set_new(object, "findings", json_of_text(entry->standing.findings));
	json_object_set_new(object, "baseline_version",
			    json_integer(entry->standing.baseline_version));
	json_object_set_new(object, "plan_version", json_integer(entry->standing.plan_version));
	json_object_set_new(object, "delegation", json_of_text(entry->standing.delegation));
	json_object_set_new(object, "request", json_integer(entry->standing.request));
	json_object_set_new(object, "principal", json_of_text(entry->standing.principal));
	json_object_set_new(object, "document", json_of_text(entry->standing.document));
	print_json(object);
	return 0;
}

static bool is(const char *text, const char *wanted)
{
	return text && !strcmp(text, wanted);
}

static bool is_refused(const struct stored_entry *entry)
{
	return !is(entry->verdict, outcome_names[OUTCOME_ALLOW]);
}

static bool is_noise(const struct stored_entry *entry)
{
	if (is(entry->kind, "read"))
		return !entry->class || is(entry->class, exposure_names[EXPOSURE_PUBLIC]);
	return is(entry->kind, "fork") || is(entry->kind, "exit");
}

/* Ordinary work on files, which comes in bulk. */
static bool is_routine(const struct stored_entry *entry)
{
	if (is(entry->kind, "read"))
		return is(entry->class, exposure_names[EXPOSURE_INTERNAL]);
	return is(entry->kind, "write") || is(entry->kind, "delete") || is(entry->kind, "rename");
}

static void end_stretch(struct story *story)
{
	if (story->stretch > STRETCH_SHOWN)
		print_line(INDENT "%-8s and %llu more", story->stretch_kind,
			   story->stretch - STRETCH_SHOWN);
	free(take_pointer(story->stretch_kind));
	story->stretch = 0;
}

/* Counts the entry if it is one to leave out. */
static bool folds(struct story *story, const struct stored_entry *entry, bool changes_state)
{
	bool stands_out = story->all || changes_state || is_refused(entry);

	/* Every run begins by reading its own program, which is no news. */
	if (is_noise(entry) && !story->all && (!stands_out || !story->state))
		return true;
	if (stands_out || !is_routine(entry) || !is(story->stretch_kind, entry->kind)) {
		end_stretch(story);
		story->stretch_kind = text_copy(entry->kind);
	}
	return ++story->stretch > STRETCH_SHOWN;
}

static void print_entry(const struct story *story, const struct stored_entry *entry)
{
	cleanup_free char *time = local_time(entry->time, false);
	cleanup_free char *who = text_format("%s[%d]", entry->program ?: "", entry->pid);
	const char *note = entry->class ?: entry->rule;
	const char *target = entry->target ?: "";
	bool clipped = !story->all && strlen(target) > TARGET_SHOWN;
	cleanup_free char *noted = note ? text_format("  (%s)", note) : text_copy("");

	print_line("%s  %-8s %-18s %.*s%s%s", time, entry->kind, entry->pid ? who : "",
		   clipped ? TARGET_SHOWN : -1, target, clipped ? "..." : "", noted);
	if (is_refused(entry))
		print_line(INDENT "%s by the %s: %s",
			   is(entry->verdict, outcome_names[OUTCOME_DENY]) ? "REFUSED"
									   : "WOULD BE REFUSED",
			   entry->judge ?: "monitor", entry->reason ?: "");
	else if (entry->reason)
		print_line(INDENT "%-8s %s", "", entry->reason);
}

static int tell(const struct stored_entry *entry, void *context)
{
	struct story *story = context;
	cleanup_free char *state = text_format(
		"%s, %s, %s reversibility: risk %s%s", entry->exposure, entry->escalation,
		entry->reversibility, entry->risk, entry->guarded ? ", guarded" : "");
	bool changes_state = !is(story->state, state);

	if (folds(story, entry, changes_state)) {
		story->folded++;
		return 0;
	}
	print_entry(story, entry);
	if (changes_state) {
		print_line(INDENT "%-8s %s, P(violation) %.2f", "=> state", state,
			   entry->probability);
		free(story->state);
		story->state = take_pointer(state);
	}
	return 0;
}

static int print_story(const struct run *run, bool all)
{
	cleanup_free char *started = local_time(run->started, true);
	cleanup_free char *status = run_status(run);
	struct story story = { .all = all };

	print_line("Run %s (%s): %s", run->name, run->id, run->command);
	print_line("Started %s by %s in %s, mode %s", started, run->user, run->workspace,
		   run->mode);
	putchar('\n');

	int error = run_for_each_entry(run, 0, tell, &story);
	end_stretch(&story);
	free(story.state);

	printf("\n%s; %llu entries, %llu %s", status, run->entries, run->refusals,
	       is(run->mode, "observe") ? "would be refused" : "refused");
	if (story.folded)
		printf("; --all shows the %llu left out", story.folded);
	putchar('\n');
	return error;
}

int verb_log(int argc, char **argv)
{
	bool all = false;
	const struct syntax syntax = {
		.help = help,
		.example = "driftgate log last --json | jq 'select(.verdict == \"deny\")'",
		.options = (struct verb_option[]){ { "all", .flag = &all }, { 0 } },
		.required = "RUN",
		.operands_max = 1,
	};
	struct common_options options = options_parse(argc, argv, &syntax);
	cleanup(run_close) struct run run = { 0 };

	int error = run_find(options.state_dir, options.operands[0], &run);
	if (error)
		return exit_status(error);
	return exit_status(options.json ? run_for_each_entry(&run, 0, print_as_json, NULL)
					: print_story(&run, all));
}
