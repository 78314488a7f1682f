/* Who works under which baseline: the run as a whole, and each delegation in it. Needs the lock. */
#pragma once

#include "monitor/state.h"
#include "policy/task.h"

/* A mandate allows only what its parent allows too. */
struct mandate {
	struct mandate *parent; /* NULL for the run's own */
	char *name;		/* of a delegation */
	pid_t leader;		/* the command of a delegation, until it ends */
	__u64 cgroup;
	int kill;

	char *text;
	char *stage;
	struct task task;
	const hosts_t *hosts; /* that the options list */
	bool lists_hosts;     /* by --allow-host */

	unsigned int plan_version;
	struct declared *declared; /* what its latest plan says that it will do */
};

/* Takes the task of the run's plan as the first version of its baseline. */
void mandates_start(struct monitor *monitor);
struct mandate *mandates_add(struct monitor *monitor, const struct mandate *mandate);

#define SYSTEM_IS_FIXED "another `system` than the run began with"

/* Logs what is wrong with the text, and then changes nothing. -EPERM is for SYSTEM_IS_FIXED. */
int mandate_parse(const struct monitor *monitor, const char *text, const char *stage,
		  struct mandate *mandate);
/* Records the mandate's task as a new version of the baseline. */
void mandate_announce(struct monitor *monitor, struct mandate *mandate, const char *principal,
		      const char *trigger);

struct mandate *mandate_of_run(const struct monitor *monitor);
/* NULL for a cgroup outside the run. */
struct mandate *mandate_of_cgroup(const struct monitor *monitor, __u64 cgroup);

struct destination mandate_judge_name(const struct mandate *mandate, const char *name,
				      in_port_t port);
struct destination mandate_judge_address(const struct mandate *mandate,
					 const struct endpoint *endpoint, bool own);
/* For a host or a recipient that a plan or a tool call names. */
struct destination mandate_judge_intent(const struct mandate *mandate, const struct intent *intent);
