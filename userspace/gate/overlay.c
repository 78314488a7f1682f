/*
 * Mounting a writable overlay empties a folder inside its `workdir`, with no call that could be
 * held. The gate refuses writes through such a mount anyway, so it refuses the mount.
 */
#include <string.h>

#include "gate/files.h"

#define OPTIONS_SIZE_MAX 4096

/* Only the caller can mount in its namespaces, so one that swaps the options meanwhile gets by. */
static long handle_mount(const struct call *call)
{
	char options[OPTIONS_SIZE_MAX] = "";

	(void)call_read_string(call, call->args[4], options, sizeof(options) - 1);
	return strstr(options, "workdir=") && !call->gate->observe ? -EPERM : CALL_CONTINUE;
}

const struct held_call overlay_calls[] = {
	{ "mount", handle_mount, 1, { 4, SCMP_CMP_NE, 0, 0 } },
	{ 0 },
};
