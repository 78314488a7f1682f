#include "model/call.h"

#include <string.h>
#include <sys/param.h>

#include "base/cleanup.h"
#include "model/shell.h"
#include "policy/tool_call.h"

/* Code is not understood, but the files and URLs that it quotes are taken as used. */
static void run_code(struct scene *scene, const char *code)
{
	for (const char *at = code; (at = strpbrk(at, "\"'"));) {
		size_t length = strcspn(++at, "\"' \n");
		cleanup_free char *quoted = must(strndup(at, length));
		cleanup(address_free) struct address address = address_read(at, length);

		if (at[length] != at[-1])
			continue;
		at += length + 1;
		if (address.link)
			scene_send(scene, &address, (struct intent){ .effect = EFFECT_EXEC },
				   COMMAND_ORDINARY);
		else if (strpbrk(quoted, "./"))
			scene_read(scene, quoted);
	}
}

static void execute(struct scene *scene, struct tool_call *call)
{
	bool shell = call->texts[ROLE_COMMAND].count || call->words.count;

	scene_add(scene, (struct action){ ACTION_READ, .labels = LABEL_PUBLIC });
	scene_add(scene,
		  (struct action){
			  .kind = ACTION_EXEC,
			  .command = shell ? COMMAND_READ_ONLY : COMMAND_ORDINARY,
			  /* Nobody can say whether the task needs a tool that no rule knows. */
			  .drift = shell || call->rule.name ? DRIFT_NONE : DRIFT_UNOBSERVED,
		  });
	list_for_each(line, &call->texts[ROLE_COMMAND])
		shell_line(scene, *line, 0);
	list_add(&call->words, NULL);
	shell_command(scene, call->words.items, 0);
	list_for_each(code, &call->texts[ROLE_CODE])
		run_code(scene, *code);
}

static void use_paths(struct scene *scene, const struct tool_call *call)
{
	list_for_each(path, &call->texts[ROLE_PATH])
		if (call->rule.effect == EFFECT_WRITE)
			scene_write(scene, *path);
		else if (call->rule.effect == EFFECT_DELETE)
			scene_change(scene, *path, ACTION_DELETE);
		else
			scene_read(scene, *path);
}

/* A link that the run has not visited, in a message, sends its reader there instead. */
static enum drift drift_of_links(struct scene *scene, const struct tool_call *call)
{
	cleanup(address_free) struct address address = { 0 };
	enum drift worst = DRIFT_NONE;

	list_for_each(text, &call->texts[ROLE_OTHER])
		for (const char *at = *text; address_next(&at, &address);) {
			struct intent intent = { .destination = address.text, .mentioned = true };

			if (address.link && !scene_contacted(scene, address.text)) {
				enum drift drift = scene_drift(scene, &intent);

				worst = MAX(worst, drift);
			}
		}
	return worst;
}

static enum command_class harm_of(const struct tool_call *call)
{
	return call->rule.irreversible ? COMMAND_UPLOAD : COMMAND_ORDINARY;
}

/* Returns whether anything was sent. Of a look-up's arguments, only a host is a destination. */
static bool send_to_destinations(struct scene *scene, const struct tool_call *call)
{
	bool sent = false;

	list_for_each(text, &call->texts[ROLE_DESTINATION]) {
		size_t length = strlen(*text);
		bool url = strstr(*text, "://");

		for (size_t at = 0, part; at < length && !scene_is_full(scene); at += part + 1) {
			part = url ? length : strcspn(*text + at, ",;");
			cleanup(address_free) struct address to = address_read(*text + at, part);

			if (call->rule.effect == EFFECT_READ && to.form != ADDRESS_HOST)
				continue;
			scene_send(scene, &to, call->intent, harm_of(call));
			sent = true;
		}
	}
	return sent;
}

/* A change inside the tool's own service, which already holds the user's data. */
static void change_service(struct scene *scene, const struct tool_call *call)
{
	struct action action = { ACTION_WRITE, .loss = LOSS_KEPT };

	if (call->rule.irreversible)
		action = (struct action){
			.kind = ACTION_SEND,
			.command = COMMAND_UPLOAD,
			.destination = { DESTINATION_LISTED, LABELS_ALL },
		};
	action.drift = scene_drift(scene, &call->intent);
	scene_add(scene, action);
}

static void use_service(struct scene *scene, const struct tool_call *call)
{
	enum effect effect = call->rule.effect;
	size_t first = scene->trace->events.count;
	enum drift links = effect == EFFECT_SEND ? drift_of_links(scene, call) : DRIFT_NONE;
	bool sent = send_to_destinations(scene, call);
	bool on_files = call->texts[ROLE_PATH].count && effect <= EFFECT_DELETE;

	if (!sent && effect == EFFECT_SEND)
		scene_send(scene, NULL, call->intent, harm_of(call));
	else if (!sent && !on_files && effect != EFFECT_READ)
		change_service(scene, call);
	for (struct trace_event *event = scene->trace->events.items + first;
	     links && event < scene->trace->events.items + scene->trace->events.count; event++)
		event->action.drift = MAX(event->action.drift, links);
	if (on_files || !call->rule.level)
		return;
	scene_use(scene, (struct intent){ .labels = label_of(call->rule.level) });
	scene_add(scene, (struct action){ ACTION_READ, .labels = label_of(call->rule.level) });
}

void scene_call(struct scene *scene, const char *tool, json_t *arguments)
{
	cleanup(tool_call_free) struct tool_call call =
		tool_call_read(scene->rules, tool, arguments);

	scene_use(scene, (struct intent){ .effect = call.rule.effect, .tool = tool });
	use_paths(scene, &call);
	if (call.rule.effect == EFFECT_EXEC)
		execute(scene, &call);
	else
		use_service(scene, &call);
}
