/* A run's cgroup. It lies inside the caller's own, so the caller's limits go on applying. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/memory.h"

struct cgroup {
	int parent;
	int fd;
	int claim; /* locked for as long as the monitor lives */
	__u64 id;
	char name[64];
};

typedef LIST(pid_t) pids_t;

/* Also removes the cgroups that killed monitors left. */
int cgroup_create(struct cgroup *cgroup);
/* Kills its processes, and waits until they are gone. */
int cgroup_kill(int cgroup);
void cgroup_remove(struct cgroup *cgroup);

int cgroup_processes(int cgroup, pids_t *pids);
