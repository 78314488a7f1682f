/* The default rules and model, built into the binary. The list ends with a NULL name. */
#pragma once

struct builtin {
	const char *name;
	const char *text;
};

extern const struct builtin builtin_rules[];
extern const struct builtin builtin_tool_rules;
extern const struct builtin builtin_model;
