/* What monitors share while the machine is up. No run sees it, and only root can list it. */
#pragma once

#define RUNTIME_DIR "/run/driftgate"

/* Opens a folder of RUNTIME_DIR, making it if need be, and waits for an exclusive lock on it. */
int runtime_lock(const char *name);
