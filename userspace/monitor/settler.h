/*
 * A thread that keeps the journal close behind the run, so that a kill or a power cut leaves little
 * in doubt.
 */
#pragma once

#include "monitor/state.h"

int settler_start(struct monitor *monitor);
