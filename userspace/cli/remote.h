/* Talking to a live run's monitor. Failures are logged. */
#pragma once

#include "base/json.h"
#include "record/reader.h"

bool remote_is_inside(void);

/* To the run that this process is in. */
int remote_connect_inside(void);
/* To a run of the caller's, from outside. Opens its record as `run`. */
int remote_connect(const char *state_dir, const char *which, struct run *run);
/* The same by the run's folder. It needs no record, and logs nothing. */
int remote_connect_folder(const char *folder);

/* Inside a run, to that run whatever `which` is. */
int remote_connect_either(const char *state_dir, const char *which);

/* Releases the request. NULL if the run refused it or has gone. */
json_t *remote_ask(int socket, json_t *request);
