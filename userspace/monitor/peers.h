/* Who is behind an address or a server name, and what may be sent there. Needs the lock. */
#pragma once

#include "monitor/judge.h"

/* A destination, as the engine, the record and the user each want it. */
struct addressee {
	struct destination destination;
	char *host;
	char *target;
	const char *detail;
};

void addressee_free(struct addressee *addressee);

/*
 * By the address alone. Where several names lead to it, this takes the one that the run most likely
 * means; `peer` then makes the packet gate check the name that the connection really gives.
 */
struct addressee peers_by_address(struct monitor *monitor, const struct endpoint *endpoint,
				  struct peer *peer);
struct addressee peers_by_server(struct monitor *monitor, const struct server_key *server);

struct peer_key peers_key(const struct monitor *monitor, const struct endpoint *endpoint);
struct endpoint peers_endpoint(const struct peer_key *key);

struct action peers_action(struct monitor *monitor, enum action_kind kind, pid_t pid,
			   const struct addressee *addressee);
