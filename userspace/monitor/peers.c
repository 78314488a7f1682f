#include "monitor/peers.h"

#include <string.h>

#include "base/words.h"
#include "monitor/addresses.h"
#include "monitor/processes.h"
#include "sensor/sockets.h"

void addressee_free(struct addressee *addressee)
{
	free(addressee->host);
	free(addressee->target);
}

struct peer_key peers_key(const struct monitor *monitor, const struct endpoint *endpoint)
{
	struct peer_key key = { .cgroup = monitor->cgroup.id, .port = htons(endpoint->port) };

	memcpy(key.address, &endpoint->address, sizeof(key.address));
	return key;
}

struct endpoint peers_endpoint(const struct peer_key *key)
{
	return (struct endpoint){ address_from(AF_INET6, key->address), ntohs(key->port) };
}

struct action peers_action(struct monitor *monitor, enum action_kind kind, pid_t pid,
			   const struct addressee *addressee)
{
	return (struct action){
		.kind = kind,
		.command = process_command(monitor, pid).class,
		.start_up = !monitor->has_started,
		.destination = addressee->destination,
		.first_contact = !words_have(monitor->contacted, addressee->host),
	};
}

static struct addressee addressee_at(const struct endpoint *endpoint, const char *name,
				     struct destination destination)
{
	struct endpoint portless = { .address = endpoint->address };
	/* Listing this host's address as a whole would open every service on it. */
	bool local = destination.kind == DESTINATION_LOCAL;

	return (struct addressee){
		.destination = destination,
		.host = endpoint_text(local ? endpoint : &portless, name),
		.target = endpoint_text(endpoint, name),
	};
}

/* No name counts for this host's own addresses, whatever DNS says. */
static const strings_t *names_of(struct monitor *monitor, const struct endpoint *endpoint,
				 struct destination *by_address)
{
	static const strings_t none;
	bool local =
		address_is_near(&endpoint->address) || sockets_address_is_local(&endpoint->address);

	*by_address = hosts_judge_address(&monitor->plan->hosts, endpoint, local);
	return local ? &none : addresses_names(monitor->addresses, &endpoint->address);
}

static bool is_proxy(struct monitor *monitor, const struct endpoint *endpoint)
{
	const hosts_t *proxies = &monitor->plan->proxies;

	if (!proxies->count || !endpoint->port)
		return false;
	list_for_each(name, addresses_names(monitor->addresses, &endpoint->address))
		if (hosts_judge_name(proxies, *name, endpoint->port).clearance)
			return true;
	return hosts_judge_address(proxies, endpoint, false).clearance;
}

static struct destination with_name(const struct monitor *monitor, struct destination by_address,
				    const char *name, in_port_t port)
{
	/* A visitor has no port of note, and a rule for one port is not about it. */
	struct destination named =
		hosts_judge_name(&monitor->plan->hosts, name, port ?: UINT16_MAX);

	return destination_join(by_address, named);
}

struct addressee peers_by_address(struct monitor *monitor, const struct endpoint *endpoint,
				  struct peer *peer)
{
	if (is_proxy(monitor, endpoint)) {
		*peer = (struct peer){ .clearance = LABELS_ALL, .by_name = true, .proxy = true };
		return addressee_at(endpoint, NULL, (struct destination){ DESTINATION_CLOSED, 0 });
	}

	struct destination by_address;
	const strings_t *names = names_of(monitor, endpoint, &by_address);
	struct addressee likeliest = addressee_at(endpoint, NULL, by_address);
	bool settled = false;

	*peer = (struct peer){ .clearance = by_address.clearance };
	list_for_each(name, names) {
		cleanup(addressee_free) struct addressee named = addressee_at(
			endpoint, *name, with_name(monitor, by_address, *name, endpoint->port));
		struct action action = peers_action(monitor, ACTION_SEND, 0, &named);
		bool allowed = judge_would_allow(monitor, &action);

		peer->clearance |= named.destination.clearance;
		if (!settled && (allowed || name == names->items)) {
			addressee_free(&likeliest);
			likeliest = take(named, (struct addressee){ 0 });
			settled = allowed;
		}
	}
	peer->by_name = peer->clearance != by_address.clearance;
	return likeliest;
}

static struct addressee through_proxy(const struct monitor *monitor, char *name, in_port_t port)
{
	const hosts_t *hosts = &monitor->plan->hosts;
	struct endpoint target = { .port = port };
	struct destination destination = { DESTINATION_CLOSED, 0 };

	if (address_parse(name, &target.address))
		destination = hosts_judge_address(hosts, &target,
						  sockets_address_is_local(&target.address));
	else if (host_name_normalize(name) && !host_name_is_ambiguous(name))
		destination = hosts_judge_name(hosts, name, port);
	return addressee_at(&target, name, destination);
}

struct addressee peers_by_server(struct monitor *monitor, const struct server_key *server)
{
	struct endpoint endpoint = peers_endpoint(&server->peer);
	cleanup_free char *name = must(strndup(server->name, sizeof(server->name)));
	struct destination destination;
	struct addressee addressee;

	if (server->connection && server->port && !server->anonymous)
		return through_proxy(monitor, name, server->port);
	if (!server->anonymous && !*name)
		return peers_by_address(monitor, &endpoint, &(struct peer){ 0 });

	const strings_t *names = names_of(monitor, &endpoint, &destination);
	if (server->connection)
		destination = (struct destination){ DESTINATION_CLOSED, 0 };
	if (server->anonymous || server->connection || !host_name_normalize(name)) {
		addressee = addressee_at(&endpoint, NULL, destination);
		addressee.detail = "the connection gives no single, clear server name";
		return addressee;
	}

	/* A name counts only at its own addresses. */
	list_for_each(known, names)
		if (!strcmp(*known, name))
			destination = with_name(monitor, destination, name, endpoint.port);
	return addressee_at(&endpoint, name, destination);
}
