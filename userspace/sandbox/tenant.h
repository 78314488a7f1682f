/* The processes of a cgroup that driftgate did not make: a container, or a service. */
#pragma once

#include "gate/mounts.h"
#include "sandbox/cgroup.h"
#include "sandbox/layout.h"

/* What is said of one process is that of the first. */
struct tenant {
	struct cgroup cgroup;
	pid_t pid;
	int proc; /* its folder in /proc */
	int root;
	char *folder;	   /* the current one */
	strings_t command; /* these two end with NULL */
	strings_t environment;
	struct mounts mounts;
};

/* Adopts the cgroup at `path`. With `pid` 0, the first process is the one longest in it. */
int tenant_open(const char *path, pid_t pid, struct tenant *tenant);

/* As layout_make, with the paths as the tenant sees them, and with nothing hidden. */
int tenant_lay_out(const struct tenant *tenant, const struct layout_request *request,
		   const char *workspace, struct layout *layout);
/* Where a link in /proc leads, as the tenant would say it. NULL if that is no path. */
char *tenant_path_of(const struct tenant *tenant, int folder, const char *link);
/* O_PATH. No link leads out of the tenant's root. */
int tenant_find(const struct tenant *tenant, const char *path);
