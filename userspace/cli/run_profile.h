/* What the agent's profile adds to the plan of a run. */
#pragma once

#include "cli/run_plan.h"

/* Call it with the user's rights. It leaves the plan of any other command as it is. */
int run_profile_plan(const struct run_options *options, const struct layout_request *request,
		     struct run_plan *plan);
