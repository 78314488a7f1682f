/* Verdicts on the effect `admin`: what a run does to the host's processes and services. */
#pragma once

#include "monitor/state.h"

/* The probes cannot class the host's command lines, so a run that sees them starts as internal. */
void admin_start(struct monitor *monitor);

bool admin_permit(void *monitor, const struct admin_request *request);

/* For a connection to one of systemd's sockets. Returns SOCKET_RELAYED, or an errno. */
int admin_relay(struct monitor *monitor, const struct socket_request *request, const char *name);
