/* Verdicts in words: the thing, the cause and the way out. The caller frees each. */
#pragma once

#include "monitor/judge.h"

char *explain_cause(const struct monitor *monitor, const struct deed *deed, enum cause cause);
char *explain_refusal(struct monitor *monitor, const struct deed *deed, enum cause cause,
		      const char *reason);
char *explain_guarded(const struct monitor *monitor, bool by_gap);

/* The two lines at the end of a run. */
void explain_run(const struct monitor *monitor);
