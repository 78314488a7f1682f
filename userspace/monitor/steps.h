/*
 * Finds the edges of a run's steps. A step is one turn of the model where there is a model host,
 * and else one command that the agent starts.
 *
 * Events only leave marks. The step begins later, with the store's lock, and before the next
 * change.
 */
#pragma once

#include "monitor/state.h"

struct step_finder *steps_start(const struct run_plan *plan);

/* These two need the monitor's lock. */
void steps_see_request(struct monitor *monitor, __u64 socket, __u64 time);
/* For a process that is the agent itself. Returns whether it is a command from now on. */
bool steps_see_exec(struct monitor *monitor, pid_t pid, char *const arguments[], __u64 time);

/* These need the store's lock, and take the monitor's. */
void steps_before_keeping(void *monitor, pid_t pid, bool in_agent_place);
void steps_catch_up(struct monitor *monitor);
/* After an undo, whatever the run does next is a new step. */
void steps_after_undo(struct monitor *monitor);

/* These take both locks. The second is for when the run is dead. */
void steps_before_exec(void *monitor, const struct call *call);
void steps_finish(struct monitor *monitor);
