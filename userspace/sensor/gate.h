/* The packet gate on a cgroup that outlives its run, of whichever build of driftgate. */
#pragma once

#include <stdbool.h>

bool sensor_gate_is_on(int cgroup);
/* Whether a cgroup above or below has one. */
bool sensor_gate_is_around(int cgroup);

/* From here on, what the gate has dropped and TCP still keeps is free to leave. */
int sensor_gate_remove(int cgroup);
