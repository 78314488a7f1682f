/* The destinations that a run may send to, and how much each is cleared for. */
#pragma once

#include "base/address.h"
#include "base/memory.h"
#include "engine/action.h"

/* A name, `*.suffix`, `*`, an address or a range of addresses, with or without a port. */
struct host {
	char *name; /* NULL for addresses; ".suffix" for a pattern; empty for `*` */
	struct in6_addr network;
	unsigned int prefix;
	in_port_t port;
	struct destination destination;
};

typedef LIST(struct host) hosts_t;

/* Takes the text as people type it: in any case, with a last dot, or as a URL. Logs what is bad. */
int hosts_add(hosts_t *hosts, const char *text, struct destination destination);
void hosts_free(hosts_t *hosts);

/* Lower case, with no last dot. Returns whether it is a valid host name. */
bool host_name_normalize(char *name);
/* Whether a resolver may take the name for an address (127.1, 0x7f000001) or for this host. */
bool host_name_is_ambiguous(const char *name);

/* What may be sent to a remote host by that name. Port 0 asks about any port, as a look-up does. */
struct destination hosts_judge_name(const hosts_t *hosts, const char *name, in_port_t port);
/* What may be sent to the address, whatever its names. `own` says that it is this host's. */
struct destination hosts_judge_address(const hosts_t *hosts, const struct endpoint *endpoint,
				       bool own);

/* Loopback, link-local, multicast and the clouds' metadata services: `*` covers none of them. */
bool address_is_near(const struct in6_addr *address);

/* What either of the two allows. */
struct destination destination_join(struct destination one, struct destination other);
