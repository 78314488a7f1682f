/* IP addresses in one form: IPv4 as mapped IPv6. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>

#define HTTP_PORT 80
#define HTTPS_PORT 443

struct endpoint {
	struct in6_addr address;
	in_port_t port; /* in host order; 0 for none */
};

struct in6_addr address_from(int family, const void *bytes);
/* Returns the family, and where in `address` its bytes begin. */
int address_bytes(const struct in6_addr *address, const void **bytes, size_t *size);
bool address_parse(const char *text, struct in6_addr *address);
bool address_within(const struct in6_addr *address, const struct in6_addr *network,
		    unsigned int prefix);

/* From an AF_INET or AF_INET6 address. The unspecified address means loopback, as it does there. */
struct endpoint endpoint_from(const struct sockaddr_storage *address);
/* "HOST:PORT", where HOST is `name`, or the address if that is NULL or empty. To be freed. */
char *endpoint_text(const struct endpoint *endpoint, const char *name);
