/* Refusals that the user can overrule, and what the user has allowed. All need the lock. */
#pragma once

#include <jansson.h>

#include "monitor/judge.h"

void approvals_start(struct monitor *monitor);

/* Returns the refusal's number. The same refusal again has the same one. */
unsigned int approvals_request(struct monitor *monitor, const struct ruling *ruling,
			       const char *reason);
/* Lets go of the lock until the user answers, stops watching, or takes too long. True for a yes. */
bool approvals_await(struct monitor *monitor, unsigned int number);
/* Has the calls that wait look again whether anyone watches. */
void approvals_stir(struct monitor *monitor);

enum answer {
	ANSWER_NONE,
	ANSWER_NO,
	ANSWER_ONCE,
	ANSWER_FOR_THE_RUN,
};

/* Returns what it was about, or NULL if there is no such request. */
const char *approvals_answer(struct monitor *monitor, unsigned int number, enum answer answer);
void approvals_revoke(struct monitor *monitor);

/* The three ways in which an approval acts on a deed. */
void approvals_open_host(struct monitor *monitor, struct deed *deed);
void approvals_excuse(struct monitor *monitor, struct ruling *ruling);
bool approvals_waive(struct monitor *monitor, struct ruling *ruling);
/* The deed goes ahead, which uses up what was allowed once. */
void approvals_use(struct monitor *monitor, const struct deed *deed);
/* To be called now and then. */
void approvals_lapse(struct monitor *monitor);

/* An array with an object for each request. */
json_t *approvals_json(const struct monitor *monitor);
