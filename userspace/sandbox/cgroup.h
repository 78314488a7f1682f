/* A run's cgroup. It lies inside the caller's own, so the caller's limits go on applying. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/memory.h"

#define CGROUP_PREFIX "driftgate-"

struct cgroup {
	int parent;
	int fd;
	int freezer;
	char *folder; /* for the run's sockets: it goes when the cgroup does */
	int claim;    /* that folder, locked for as long as the monitor lives */
	__u64 id;
	char name[64];
};

typedef LIST(pid_t) pids_t;

/* Also removes the cgroups that killed monitors left. */
int cgroup_create(struct cgroup *cgroup);
/* Kills its processes, and waits until they are gone. */
int cgroup_kill(int cgroup);
void cgroup_remove(struct cgroup *cgroup);

int cgroup_freeze(const struct cgroup *cgroup, bool frozen);

/*
 * Moves a process of the run to a new cgroup, which lies directly below the run's. Returns a
 * descriptor that kills that cgroup when "1" is written to it.
 */
int cgroup_split_off(const struct cgroup *cgroup, pid_t pid, __u64 *id);

/* Those in the cgroups below it too. */
int cgroup_processes(int cgroup, pids_t *pids);
/* The id of the process's cgroup if that is the run's or lies in it. Else 0. */
__u64 cgroup_id_of(const struct cgroup *cgroup, pid_t pid);
/* Whether the process is in or below a cgroup whose name begins so. */
bool cgroup_holds(const char *name, pid_t pid);
