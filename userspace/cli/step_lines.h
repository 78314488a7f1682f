/* `diff --steps`. */
#pragma once

#include "cli/changed_run.h"

/* With paths, only the steps that changed something there. */
int steps_print(const struct changed_run *changed);
