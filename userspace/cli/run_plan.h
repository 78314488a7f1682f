/* From the options of `run` to the plan that the monitor carries out. */
#pragma once

#include "monitor/monitor.h"

/* As the user typed them. NULL or empty gives the default. */
struct run_options {
	const char *state_dir;
	const char *name;
	const char *task;
	const char *stage;
	const char *profile;
	const char *user;
	const char *category;
	const char *mode;
	const char *model;
	const char *threshold;
	const char *keep_quota;
	const char *record_limit;
	strings_t hosts;
	strings_t model_hosts;
	strings_t writable;
	strings_t hidden;
	strings_t grants;
	char *const *command;
	char *const *environment; /* the caller's */
};

/* Needs root. Logs what is wrong. What the plan holds lasts until the process ends. */
int run_plan_make(const struct run_options *options, struct run_plan *plan);
