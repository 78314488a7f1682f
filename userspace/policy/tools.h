/* Tool rules: what an agent's tool call means, where no kernel saw it happen. */
#pragma once

#include "engine/drift.h"
#include "policy/regex.h"
#include "policy/rules.h"

#define TOOL_NAME_MAX 256
#define NAME_WORDS_SIZE (2 * TOOL_NAME_MAX + 1)

struct tool_rule {
	char *name;
	struct regex tools;
	enum effect effect;
	enum exposure level; /* of what it reads */
	bool irreversible;
	struct regex asked; /* absent: any request allows it */
	strings_t subjects, objects;
};

/* What an argument holds, by its name. */
enum role {
	ROLE_COMMAND,
	ROLE_CODE,
	ROLE_PATH,
	ROLE_DESTINATION,
	ROLE_OTHER,
};

/* What a program in a shell command does with its operands. */
enum operands {
	OPERANDS_GUESSED, /* those that look like files are read */
	OPERANDS_IGNORED,
	OPERANDS_READ,
	OPERANDS_SEARCHED, /* a pattern, then files to read */
	OPERANDS_EDITED,   /* a pattern or mode, then files to change */
	OPERANDS_WRITTEN,
	OPERANDS_DELETED,
	OPERANDS_COPIED,
	OPERANDS_MOVED,
	OPERANDS_HOSTS,
	OPERANDS_SERVICE, /* it talks to a host from its own settings, unless one is a URL */
	OPERANDS_COMMAND,
	OPERANDS_SCRIPT, /* a shell's: the text after -c is a command line */
};

/* The lower-case words of a name in any style, such as toRecipients or channel-id. */
void name_split(const char *name, char separator, char words[NAME_WORDS_SIZE]);

/* NULL for a tool that no rule knows. */
const struct tool_rule *rules_tool(const struct rules *rules, const char *tool);
/* Whether it is one of an agent's own tools whose effects the kernel sees. */
bool rules_local_tool(const struct rules *rules, const char *tool);
/* `argument` is words joined by "_". One that no rule names has the role of what it lies in. */
enum role rules_role(const struct rules *rules, const char *argument, enum role outer);
enum operands rules_operands(const struct rules *rules, char *const arguments[]);
