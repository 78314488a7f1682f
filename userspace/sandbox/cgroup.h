/* A run's cgroup. One that is made for it lies inside the caller's own, whose limits go on
 * applying. */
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
	char *path; /* of one that was adopted, as /proc/PID/cgroup has it; else NULL */
};

typedef LIST(pid_t) pids_t;

/* Also removes the cgroups that killed monitors left. */
int cgroup_create(struct cgroup *cgroup);
/* Kills its processes, and waits until they are gone. */
int cgroup_kill(int cgroup);
void cgroup_remove(struct cgroup *cgroup);

/*
 * Claims a cgroup that another program made, and moves no process. `path` is its folder, or its
 * path in the hierarchy.
 */
int cgroup_adopt(const char *path, struct cgroup *cgroup);
/* Gives up the claim alone. */
void cgroup_release(struct cgroup *cgroup);

int cgroup_freeze(const struct cgroup *cgroup, bool frozen);
int cgroup_await_frozen(const struct cgroup *cgroup, int milliseconds);
bool cgroup_is_frozen(const struct cgroup *cgroup);
/* One that has been removed is empty too. */
bool cgroup_is_empty(const struct cgroup *cgroup);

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
/* Whether the process, or the cgroup with that id, is in or below this one. */
bool cgroup_has(const struct cgroup *cgroup, pid_t pid);
bool cgroup_includes(const struct cgroup *cgroup, __u64 id);
/* The path of the process's cgroup in the hierarchy, or NULL. */
char *cgroup_path_of(pid_t pid);
