/* What a tool call that an agent's hook reports intends. All of it comes from the run. */
#pragma once

#include "policy/tools.h"

#define TOOL_ARGUMENTS_MAX (2 << 20)
#define TOOL_DESTINATIONS_MAX 1000

struct tool_use {
	bool known; /* a rule says what the tool does */
	bool irreversible;
	LIST(struct intent) intents; /* the call itself, then each destination and each link */
	strings_t texts;	     /* that those point to, as they do to the tool's name */
};

/* `arguments` is JSON, or NULL if it was too large. Returns why the call cannot be judged, or NULL.
 */
const char *tool_use_read(const struct rules *rules, const char *tool, const char *arguments,
			  struct tool_use *use);
void tool_use_free(struct tool_use *use);
