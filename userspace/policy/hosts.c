#include "policy/hosts.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/log.h"
#include "base/text.h"

#define NAME_LENGTH_MAX 253

bool host_name_normalize(char *name)
{
	size_t length = strlen(name);

	if (length && name[length - 1] == '.')
		name[--length] = '\0';
	for (char *letter = name; *letter; letter++) {
		*letter = (char)tolower((unsigned char)*letter);
		if (!isalnum((unsigned char)*letter) && !strchr("-_.", *letter))
			return false;
	}
	return length && length <= NAME_LENGTH_MAX && *name != '.' && name[length - 1] != '.' &&
	       !strstr(name, "..");
}

bool host_name_is_ambiguous(const char *name)
{
	const char *dot = strrchr(name, '.');

	return inet_aton(name, &(struct in_addr){ 0 }) ||
	       !strcmp(dot ? dot + 1 : name, "localhost");
}

static bool parse_number(const char *text, unsigned int least, unsigned int most,
			 unsigned int *number)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	*number = value;
	return isdigit((unsigned char)*text) && !*end && value >= least && value <= most;
}

/* Leaves the host and port of a URL, and anything else as it is. */
static char *strip_url(char *text)
{
	char *scheme_end = strstr(text, "://");

	if (!scheme_end)
		return text;
	text = scheme_end + strlen("://");
	text[strcspn(text, "/?#")] = '\0';

	char *user_end = strrchr(text, '@');
	return user_end ? user_end + 1 : text;
}

/* Each of these returns what is wrong, or NULL. */
static const char *split_port(char **text, in_port_t *port)
{
	char *colon = strrchr(*text, ':');
	char *bracket = strchr(*text, ']');
	unsigned int number = 0;

	if (bracket ? colon > bracket : colon && colon == strchr(*text, ':')) {
		*colon = '\0';
		if (!parse_number(colon + 1, 1, UINT16_MAX, &number))
			return "the port is not a number from 1 to 65535";
	}
	if (**text == '[' && bracket) {
		memmove(bracket, bracket + 1, strlen(bracket));
		++*text;
	}
	*port = number;
	return NULL;
}

static const char *parse_range(char *text, char *slash, struct host *host)
{
	unsigned int skipped = strchr(text, ':') ? 0 : IPV4_PREFIX;

	*slash = '\0';
	if (!address_parse(text, &host->network))
		return "a path has no meaning here, and a range begins with an address";
	if (!parse_number(slash + 1, 0, 128 - skipped, &host->prefix))
		return "the range's prefix length is wrong";
	host->prefix += skipped;
	return NULL;
}

static const char *parse_name(char *text, struct host *host)
{
	bool pattern = text_starts_with(text, "*.");

	if (!strcmp(text, "*")) {
		host->name = text_copy("");
		return NULL;
	}
	if (!host_name_normalize(text + (pattern ? 2 : 0)))
		return "a name has only letters, digits, - and dots (write others in punycode)";
	if (!text[strspn(text, "0123456789.")])
		return "that is no IPv4 address";
	host->name = text_copy(text + pattern);
	return NULL;
}

static const char *parse_host(char *text, struct host *host)
{
	text = strip_url(text_trim(text));

	const char *problem = split_port(&text, &host->port);
	char *slash = strchr(text, '/');

	if (problem || address_parse(text, &host->network))
		return problem;
	return slash ? parse_range(text, slash, host) : parse_name(text, host);
}

char *hosts_try(hosts_t *hosts, const char *text, struct destination destination)
{
	cleanup_free char *copy = text_copy(text);
	struct host host = { .prefix = 128, .destination = destination };

	const char *problem = parse_host(copy, &host);
	if (!problem && host.name && !*host.name) {
		if (destination.clearance & LABELS_SECRET)
			problem = "`*` cannot be cleared for secrets";
		host.destination = (struct destination){ DESTINATION_ANY,
							 destination.clearance & ~LABEL_GUARDED };
	}
	if (problem) {
		free(host.name);
		return text_format("bad host \"%s\": %s; expected NAME, *.SUFFIX, ADDRESS or "
				   "ADDRESS/BITS, each with or without :PORT",
				   text, problem);
	}

	/* No other name can lead to this host. */
	if (host.name && !strcmp(host.name, "localhost")) {
		free(take_pointer(host.name));
		host.network = in6addr_loopback;
		list_add(hosts, host);
		address_parse("127.0.0.1", &host.network);
	}
	list_add(hosts, host);
	return NULL;
}

int hosts_add(hosts_t *hosts, const char *text, struct destination destination)
{
	cleanup_free char *problem = hosts_try(hosts, text, destination);

	return problem ? log_error(-EINVAL, "%s", problem) : 0;
}

int hosts_add_all(hosts_t *hosts, const strings_t *texts, struct destination destination)
{
	list_for_each(text, texts)
		if (hosts_add(hosts, *text, destination))
			return -EINVAL;
	return 0;
}

void hosts_free(hosts_t *hosts)
{
	list_for_each(host, hosts)
		free(host->name);
	free(hosts->items);
}

char *host_text(const struct host *host)
{
	char address[INET6_ADDRSTRLEN];
	const void *bytes;
	size_t size;
	int family = address_bytes(&host->network, &bytes, &size);
	bool bracketed = !host->name && host->port && family == AF_INET6;
	cleanup_free char *port = host->port ? text_format(":%u", host->port) : NULL;
	cleanup_free char *bits =
		host->prefix < 128
			? text_format("/%u", host->prefix - (family == AF_INET ? IPV4_PREFIX : 0))
			: NULL;

	if (host->name)
		return text_format("%s%s%s", strchr(".", *host->name) ? "*" : "", host->name,
				   port ?: "");
	return text_format("%s%s%s%s%s", bracketed ? "[" : "",
			   inet_ntop(family, bytes, address, sizeof(address)), bits ?: "",
			   bracketed ? "]" : "", port ?: "");
}

char *hosts_excess(const hosts_t *hosts, labels_t (*bound)(const struct host *, const void *),
		   const void *context)
{
	list_for_each(host, hosts) {
		labels_t allowed = bound(host, context);

		if (labels_cleared(host->destination.clearance & ~LABEL_GUARDED, allowed))
			continue;

		cleanup_free char *name = host_text(host);
		return text_format("%s %s", allowed ? "a higher clearance for" : "the host", name);
	}
	return NULL;
}
