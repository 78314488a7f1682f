/* Asks a task's judge command whether a plan still pursues the task's objective. */
#pragma once

#include "base/user.h"
#include "policy/plan.h"

/*
 * Adds a finding if the judge sees drift, or if it fails. It runs as `user`, or as nobody in place
 * of root. Waits for it, up to the task's limit. Does nothing if the task has no judge.
 */
void objective_judge_ask(const struct task *task, const struct user *user, struct plan *plan);
void objective_judge_failed(struct plan *plan, const char *cause);
