#include "policy/tool_call.h"

#include <string.h>

#include "policy/ruleset.h"

static void collect(texts_t *texts, json_t *value)
{
	const char *key;
	size_t index;
	json_t *item;

	if (json_string_length(value))
		list_add(texts, json_string_value(value));
	json_array_foreach(value, index, item)
		collect(texts, item);
	json_object_foreach(value, key, item)
		collect(texts, item);
}

static void sort_arguments(const struct rules *rules, struct tool_call *call, json_t *arguments)
{
	const char *key;
	json_t *value;

	json_object_foreach(arguments, key, value) {
		enum role role = rules_role(rules, key);
		texts_t words = { 0 };

		list_for_each(subject, &call->rule.subjects)
			if (!strcmp(*subject, key) && json_string_length(value))
				call->intent.subject = json_string_value(value);

		if (globs_match(&call->rule.objects, key, 0))
			call->intent.object = json_string_value(value);

		collect(role == ROLE_COMMAND && json_is_array(value) ? &words : &call->texts[role],
			value);
		list_for_each(word, &words)
			list_add(&call->words, text_copy(*word));
		free(words.items);
	}
}

struct tool_call tool_call_read(const struct rules *rules, const char *tool, json_t *arguments)
{
	const struct tool_rule *rule = rules_tool(rules, tool);
	struct tool_call call = { .rule = rule ? *rule
					       : (struct tool_rule){ .effect = EFFECT_EXEC } };

	sort_arguments(rules, &call, arguments);
	/* A tool that no rule knows is taken for a send if it names a destination. */
	if (!rule && call.texts[ROLE_DESTINATION].count)
		call.rule = (struct tool_rule){ .effect = EFFECT_SEND, .irreversible = true };
	call.intent.effect = call.rule.effect;
	call.intent.tool = call.rule.name;
	return call;
}

void tool_call_free(struct tool_call *call)
{
	array_for_each(texts, call->texts)
		free(texts->items);
	strings_free(&call->words);
}
