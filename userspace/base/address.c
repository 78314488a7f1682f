#include "base/address.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/text.h"

struct in6_addr address_from(int family, const void *bytes)
{
	struct in6_addr address = { .s6_addr16 = { [5] = 0xffff } };

	if (family == AF_INET)
		memcpy(&address.s6_addr32[3], bytes, sizeof(struct in_addr));
	else
		memcpy(&address, bytes, sizeof(address));
	return address;
}

int address_bytes(const struct in6_addr *address, const void **bytes, size_t *size)
{
	bool ipv4 = IN6_IS_ADDR_V4MAPPED(address);

	*bytes = &address->s6_addr32[ipv4 ? 3 : 0];
	*size = ipv4 ? sizeof(struct in_addr) : sizeof(*address);
	return ipv4 ? AF_INET : AF_INET6;
}

bool address_parse(const char *text, struct in6_addr *address)
{
	int family = strchr(text, ':') ? AF_INET6 : AF_INET;
	struct in6_addr bytes;

	if (inet_pton(family, text, &bytes) != 1)
		return false;
	*address = address_from(family, &bytes);
	return true;
}

bool address_within(const struct in6_addr *address, const struct in6_addr *network,
		    unsigned int prefix)
{
	unsigned int whole = prefix / 8, rest = prefix % 8;

	return !memcmp(address, network, whole) &&
	       (!rest || !((address->s6_addr[whole] ^ network->s6_addr[whole]) >> (8 - rest)));
}

struct endpoint endpoint_from(const struct sockaddr_storage *address)
{
	const struct sockaddr_in *ipv4 = (const void *)address;
	const struct sockaddr_in6 *ipv6 = (const void *)address;
	struct endpoint endpoint = {
		.address = address->ss_family == AF_INET ? address_from(AF_INET, &ipv4->sin_addr)
							 : ipv6->sin6_addr,
		.port = ntohs(ipv4->sin_port),
	};

	if (IN6_IS_ADDR_UNSPECIFIED(&endpoint.address))
		endpoint.address = in6addr_loopback;
	else if (IN6_IS_ADDR_V4MAPPED(&endpoint.address) && !endpoint.address.s6_addr32[3])
		endpoint.address.s6_addr32[3] = htonl(INADDR_LOOPBACK);
	return endpoint;
}

char *endpoint_text(const struct endpoint *endpoint, const char *name)
{
	char address[INET6_ADDRSTRLEN];
	const void *bytes;
	size_t size;

	if (!name || !*name) {
		int family = address_bytes(&endpoint->address, &bytes, &size);

		name = must((void *)inet_ntop(family, bytes, address, sizeof(address)));
	}
	if (!endpoint->port)
		return text_copy(name);
	return text_format(strchr(name, ':') ? "[%s]:%u" : "%s:%u", name, endpoint->port);
}
