/* The key `system` of a task file: what a sysadmin run has of the machine, beyond other runs. */
#pragma once

#include "policy/document.h"

/* It shapes the run's namespaces and mounts, so it is fixed when the run starts. */
struct system_access {
	bool stated;
	bool processes;	    /* it sees the host's */
	bool manager;	    /* it can query systemd */
	strings_t services; /* patterns for the units that it can control */
	strings_t writable; /* absolute and sorted, so a folder comes before what it holds */
};

void system_access_free(struct system_access *system);
bool system_access_same(const struct system_access *one, const struct system_access *other);

bool system_access_has_unit(const struct system_access *system, const char *unit);
