/* The seccomp filter: refuses the calls that would go around the probes and the gates. */
#pragma once

#include <seccomp.h>
#include <sys/types.h>

/* The last call that this filter was written with in mind. Later ones look absent. */
#define LAST_KNOWN_CALL 450

struct refusal {
	const char *name;
	int error;
	unsigned int conditions;
	struct scmp_arg_cmp when[2];
};

typedef int refusal_visitor(void *context, const struct refusal *refusal);

/* Those for a run of uid 0, up to the first that fails. */
int filter_each_refusal(refusal_visitor *visit, void *context);

/* Loads it on this process, with the calls that `hold` adds. Returns the listener for those. */
int filter_load(uid_t uid, int (*hold)(scmp_filter_ctx filter));
/* Before that, for a run that shares the host's process ids. */
int filter_load_on_host(void);
