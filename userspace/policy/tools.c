#include "policy/tools.h"

#include <ctype.h>
#include <string.h>

#include "policy/ruleset.h"

int tool_rule_read(struct document *document, node_t *node, void *context)
{
	enum {
		NAME,
		TOOLS,
		EFFECT,
		CLASS,
		IRREVERSIBLE,
		ASKED,
		SUBJECTS,
		OBJECTS
	};
	static const char *const keys[] = {
		"name",	 "tools",    "effect",	"class", "irreversible",
		"asked", "subjects", "objects", NULL,
	};
	struct rules *rules = context;
	struct tool_rule *rule = list_append(&rules->tools);
	node_t *values[ARRAY_SIZE(keys)];
	int effect = 0, level = EXPOSURE_NONE;
	int result = document_fields(document, node, keys, CLASS, values)
		?: document_copy(document, values[NAME], &rule->name)
		?: regex_read(document, values[TOOLS], "\\b(?:", ")\\b", &rule->tools)
		?: document_choice(document, values[EFFECT], "effect", effect_names, &effect)
		?: document_choice(document, values[CLASS], "class", exposure_names, &level)
		?: document_flag(document, values[IRREVERSIBLE], &rule->irreversible)
		?: regex_read(document, values[ASKED], "(?i)\\b(?:", ")\\b", &rule->asked)
		?: document_strings(document, values[SUBJECTS], &rule->subjects) ?: document_strings(document, values[OBJECTS], &rule->objects);

	rule->effect = effect;
	rule->level = level;
	return result;
}

int roles_read(struct document *document, node_t *node, struct rules *rules)
{
	static const char *const keys[] = { "command", "code", "path", "destination", NULL };
	node_t *values[ARRAY_SIZE(keys)];
	int result = document_fields(document, node, keys, 0, values);

	for (int role = 0; !result && role < ROLE_OTHER; role++)
		result = document_strings(document, values[role], &rules->roles[role]);
	return result;
}

int request_rules_read(struct document *document, node_t *node, struct rules *rules)
{
	static const char *const keys[] = { "open-ended", "finds-hosts", "quoting",
					    "mail-providers", NULL };
	node_t *values[ARRAY_SIZE(keys)];

	return document_fields(document, node, keys, 0, values)
		?: regex_read(document, values[0], "(?i)", "", &rules->open_ended)
		?: regex_read(document, values[1], "(?i)", "", &rules->finds_hosts) ?: regex_read(document, values[2], "", "", &rules->quoting) ?: regex_read(document, values[3], "^@(?:", ")\\.", &rules->mail_providers);
}

const struct tool_rule *rules_tool(const struct rules *rules, const char *tool)
{
	char words[2 * TOOL_NAME_MAX + 1], *end = words;
	const char *server_end;

	/* An MCP tool is called mcp__SERVER__TOOL. */
	while ((server_end = strstr(tool, "__")))
		tool = server_end + 2;
	for (size_t i = 0; tool[i] && i < TOOL_NAME_MAX; i++) {
		unsigned char letter = tool[i];

		if (i && isupper(letter) && islower((unsigned char)tool[i - 1]))
			*end++ = ' ';
		*end++ = (char)(isalnum(letter) ? tolower(letter) : ' ');
	}
	*end = '\0';

	for (size_t i = rules->tools.count; i-- > 0;)
		if (regex_search(&rules->tools.items[i].tools, words) > 0)
			return &rules->tools.items[i];
	return NULL;
}

bool rules_local_tool(const struct rules *rules, const char *tool)
{
	return globs_match(&rules->local_tools, tool, 0);
}

enum role rules_role(const struct rules *rules, const char *argument)
{
	enum role role = 0;

	while (role < ROLE_OTHER && !globs_match(&rules->roles[role], argument, 0))
		role++;
	return role;
}
