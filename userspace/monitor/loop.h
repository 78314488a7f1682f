/* The monitor's main thread while the run is live: events, signals, and the command's fate. */
#pragma once

#include "monitor/state.h"

/* Returns the command's wait status once it has ended. */
int loop_run(struct monitor *monitor);

/* For a run with no command: one round of the same. Returns true about every 50 ms. */
bool loop_turn(struct monitor *monitor);

/* Once the run's processes are gone: lets what they were cleared to send arrive. */
void loop_linger(struct monitor *monitor);
