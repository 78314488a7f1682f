#include "monitor/network.h"

#include <string.h>
#include <time.h>

#include "base/words.h"
#include "monitor/addresses.h"
#include "monitor/connections.h"
#include "monitor/events.h"
#include "monitor/peers.h"
#include "monitor/processes.h"
#include "monitor/scanner.h"
#include "sensor/sockets.h"

#define DNS_PORT 53
#define RACE_POLL_US 1000

static __u64 socket_option(int socket, int name, socklen_t size)
{
	__u64 value = 0;

	getsockopt(socket, SOL_SOCKET, name, &value, &size);
	return value;
}

__u64 network_of(int socket)
{
	return socket_option(socket, SO_NETNS_COOKIE, sizeof(__u64));
}

static bool judge_send(struct monitor *monitor, struct deed deed, enum action_kind kind,
		       const struct addressee *addressee)
{
	struct command_match command = process_command(monitor, deed.pid);

	deed.target = addressee->target;
	deed.host = addressee->host;
	deed.detail = addressee->detail;
	deed.rule = command.class >= COMMAND_UPLOAD ? command.rule : NULL;
	deed.action = peers_action(monitor, kind, deed.pid, addressee);

	bool allowed = judge(monitor, &deed);
	if (allowed && kind == ACTION_SEND) {
		words_add(&monitor->contacted, addressee->host);
		monitor->has_started |= addressee->destination.kind == DESTINATION_MODEL;
	}
	return allowed;
}

static bool opens_are_contested(const struct run_state *run)
{
	const volatile struct run_state *live = run;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return live->opens_ended != live->opens_begun &&
	       now.tv_sec * 1000000000ULL + now.tv_nsec < live->contested_until;
}

/* A send that a secret could forbid waits until all that was read before it is known. */
static void await_exposure(struct monitor *monitor, labels_t clearance)
{
	if (!clearance || !(LABELS_SECRET & ~clearance))
		return;
	while (opens_are_contested(monitor->run)) {
		monitor_unlock(&monitor);
		usleep(RACE_POLL_US);
		monitor_lock(monitor);
	}
	sensor_drain(monitor->sensor);
	events_check_probes(monitor);
	scanner_wait(monitor);
}

/* Programs look these up on their own, only to have a name to show. */
static bool is_idle_lookup(const char *name)
{
	const char *top = strrchr(name, '.');
	char own[HOST_NAME_MAX + 1] = "";

	gethostname(own, sizeof(own) - 1);
	return (top && !strcmp(top, ".arpa")) || !strcasecmp(name, own);
}

bool network_permit_lookup(void *context, const char *name, in_port_t client)
{
	struct monitor *monitor = context;
	const struct run_plan *plan = monitor->plan;
	cleanup(addressee_free) struct addressee addressee = {
		.destination = hosts_judge_name(&plan->hosts, name, 0),
		.host = text_copy(name),
		.target = text_copy(name),
	};

	/* The way to every host, the model's too. */
	if (hosts_judge_name(&plan->proxies, name, 0).clearance)
		return true;

	with_monitor(monitor);
	await_exposure(monitor, addressee.destination.clearance);

	struct deed deed = { .kind = "lookup",
			     .pid = connections_asker(monitor, client),
			     .folds = true,
			     .quiet = is_idle_lookup(name) };
	return judge_send(monitor, deed, ACTION_LOOKUP, &addressee);
}

void network_learn(void *context, const char *name, const addresses_t *addresses)
{
	struct monitor *monitor = context;
	with_monitor(monitor);

	list_for_each(address, addresses)
		addresses_add(monitor->addresses, address, name);
}

bool network_knows(void *context, const char *name)
{
	const struct run_plan *plan = ((struct monitor *)context)->plan;

	return hosts_judge_name(&plan->hosts, name, 0).kind >= DESTINATION_LISTED ||
	       hosts_judge_name(&plan->proxies, name, 0).clearance;
}

/* Gives the socket its port now, so that the resolver can tell who asks. */
static in_port_t bind_to_port(int socket)
{
	struct sockaddr_storage own = { 0 };
	socklen_t size = sizeof(own);

	if (!getsockname(socket, (void *)&own, &size) && !endpoint_from(&own).port &&
	    !bind(socket, (void *)&own, size))
		getsockname(socket, (void *)&own, &size);
	return endpoint_from(&own).port;
}

/* With nobody there the kernel refuses by itself, unless the user listed it for later. */
static bool stays_inside(const struct monitor *monitor, const struct endpoint *endpoint,
			 int protocol)
{
	if (!endpoint->port || !sockets_address_is_own(&endpoint->address))
		return false;

	__u64 receiver = sockets_receiver(endpoint, protocol);
	return receiver ? receiver == monitor->cgroup.id
			: !hosts_judge_address(&monitor->plan->hosts, endpoint, true).clearance;
}

static void clear_peer(struct monitor *monitor, const struct endpoint *endpoint,
		       const struct peer *peer, const struct addressee *addressee)
{
	struct server_key server = { .peer = peers_key(monitor, endpoint) };

	/* Ahead of time, for the name that the connection should give and for other protocols. */
	if (peer->by_name && !peer->proxy) {
		sensor_clear_server(monitor->sensor, &server, peer->clearance);
		snprintf(server.name, sizeof(server.name), "%s", addressee->host);
		sensor_clear_server(monitor->sensor, &server, addressee->destination.clearance);
	}
	sensor_clear_peer(monitor->sensor, &server.peer, peer);
}

static int permit_peer(struct monitor *monitor, const struct socket_request *request,
		       const struct endpoint *endpoint, int protocol)
{
	struct peer peer;
	cleanup(addressee_free) struct addressee addressee =
		peers_by_address(monitor, endpoint, &peer);
	struct deed deed = { .kind = request->connecting ? "connect" : "send",
			     .pid = request->pid,
			     .folds = !request->connecting };
	bool tcp = protocol == IPPROTO_TCP;

	await_exposure(monitor, addressee.destination.clearance);
	if (request->connecting && !tcp) {
		/* It sends nothing: resolvers do this to rank addresses. A packet gets the verdict.
		 */
		struct action action = peers_action(monitor, ACTION_SEND, deed.pid, &addressee);

		peer.announce = true;
		if (!judge_would_allow(monitor, &action))
			return 0;
	} else if (!(tcp && peer.proxy) && !judge_send(monitor, deed, ACTION_SEND, &addressee)) {
		return -EPERM;
	}

	clear_peer(monitor, endpoint, &peer, &addressee);
	if (tcp)
		connection_set_peer(
			connections_get(monitor,
					socket_option(request->socket, SO_COOKIE, sizeof(__u64))),
			addressee.host, addressee.target,
			(struct destination){ addressee.destination.kind, peer.clearance });
	return 0;
}

int network_permit_address(void *context, const struct socket_request *request)
{
	struct monitor *monitor = context;
	struct endpoint endpoint = endpoint_from(request->address);
	int protocol = (int)socket_option(request->socket, SO_PROTOCOL, sizeof(int));

	/* A network namespace that the run made has no way out. */
	if (network_of(request->socket) != monitor->network_cookie)
		return 0;
	if (protocol != IPPROTO_TCP && protocol != IPPROTO_UDP)
		endpoint.port = 0;
	if (endpoint.port != DNS_PORT && stays_inside(monitor, &endpoint, protocol))
		return 0;

	with_monitor(monitor);
	struct connection *connection =
		connections_get(monitor, socket_option(request->socket, SO_COOKIE, sizeof(__u64)));

	connection->pid = request->pid;
	connection->number = request->number;
	connection->refused = connection->reset = false;
	if (endpoint.port != DNS_PORT)
		return permit_peer(monitor, request, &endpoint, protocol);
	connection->port = bind_to_port(request->socket);
	return 0;
}

static void judge_packet(struct monitor *monitor, const struct packet_event *event,
			 struct connection *connection)
{
	struct endpoint endpoint = peers_endpoint(&event->server.peer);
	bool tcp = event->protocol == IPPROTO_TCP;
	struct peer peer = { 0 };
	cleanup(addressee_free) struct addressee addressee =
		event->by_name ? peers_by_server(monitor, &event->server)
			       : peers_by_address(monitor, &endpoint, &peer);
	struct deed deed = { .kind = event->payload || !tcp ? "send" : "connect",
			     .pid = connection->pid,
			     .folds = !tcp };

	if (!(tcp && peer.proxy) && !judge_send(monitor, deed, ACTION_SEND, &addressee)) {
		connection->refused = tcp;
		if (tcp)
			connection_reset(monitor, connection);
		return;
	}

	if (event->by_name)
		sensor_clear_server(monitor->sensor, &event->server,
				    addressee.destination.clearance);
	else
		clear_peer(monitor, &endpoint, &peer, &addressee);
	if (tcp && !peer.by_name)
		connection_set_peer(connection, addressee.host, addressee.target,
				    addressee.destination);
	if (tcp)
		connection_resume_after(monitor, connection, 0);
}

void network_handle_packet(struct monitor *monitor, const struct packet_event *event)
{
	struct connection *connection = connections_get(monitor, event->socket);
	bool uncleared = event->event.detail == HOLDUP_UNCLEARED;

	if (connection->refused)
		return;
	if (event->event.detail == HOLDUP_SCAN)
		connection_resume_after(monitor, connection, event->scans);
	else if (event->payload || event->opens || !uncleared || event->protocol != IPPROTO_TCP)
		judge_packet(monitor, event, connection);
	else if (!monitor->gate.observe)
		connection_reset(monitor, connection);
}
