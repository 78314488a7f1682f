#include "monitor/adopted.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/signalfd.h>

#include "base/log.h"
#include "base/root.h"
#include "monitor/census.h"
#include "monitor/judge.h"
#include "monitor/loop.h"
#include "monitor/network.h"
#include "monitor/scanner.h"
#include "monitor/stages.h"
#include "sensor/gate.h"

/* The monitor's resolver, and what it asks the kernel about sockets and routes, belong there. */
static int enter_network(const struct tenant *tenant)
{
	cleanup_fd int network = openat(tenant->proc, "ns/net", O_RDONLY | O_CLOEXEC);

	int error = tenant_shares(tenant, getpid(), "net") ? 0 : sockets_remember_host();
	if (!error && (network < 0 || setns(network, CLONE_NEWNET)))
		error = -errno;
	return error ? log_errno(error, "cannot enter the network of process %d", tenant->pid) : 0;
}

/* Once only: processes that could choose the resolver could choose the model's address. */
static int read_resolver_settings(struct monitor *monitor)
{
	with_root(monitor->plan->tenant->root);

	return entered.error ?: resolver_fix_settings(&monitor->resolver);
}

static int check_alone(const struct cgroup *cgroup)
{
	if (!sensor_gate_is_around(cgroup->fd))
		return 0;
	return log_error(-EBUSY, "a cgroup above or below %s is guarded already", cgroup->path);
}

/* What a killed monitor's gate still holds back must not leave when that gate goes. */
static int clear_remains(const struct cgroup *cgroup)
{
	ip_sockets_t sockets = { 0 };

	if (!sensor_gate_is_on(cgroup->fd))
		return 0;

	int error = sockets_list(SOCKETS_CONNECTIONS, &sockets);
	list_for_each(socket, &sockets)
		if (!error && socket->unsent && cgroup_includes(cgroup, socket->cgroup))
			error = sockets_destroy(socket);
	free(sockets.items);
	error = error ?: sensor_gate_remove(cgroup->fd);
	return error ? log_errno(error, "cannot take over from the monitor that was killed") : 0;
}

static int stand_still(const struct cgroup *cgroup)
{
	int error = cgroup_freeze(cgroup, true) ?: cgroup_await_frozen(cgroup);

	return error ? log_errno(error, "cannot freeze the cgroup %s", cgroup->path) : 0;
}

int adopted_begin(struct monitor *monitor, struct run_plan *plan)
{
	const struct tenant *tenant = plan->tenant;

	int error = check_alone(&tenant->cgroup) ?: enter_network(tenant) ?: monitor_prepare(monitor, plan);
	if (error) {
		cgroup_release(&plan->tenant->cgroup);
		return error;
	}

	monitor->cgroup = tenant->cgroup;
	monitor->frozen = cgroup_is_frozen(&monitor->cgroup);
	monitor->launched.pid = tenant->pid;
	monitor->resolver.oversees = true;
	error = read_resolver_settings(monitor) ?: stand_still(&monitor->cgroup) ?: clear_remains(&monitor->cgroup);
	/* The gate can be on although the sensor has not started. */
	if (!error && (error = monitor_arm(monitor) ?: monitor_listen(monitor)))
		sensor_gate_remove(monitor->cgroup.fd);
	return error ? adopted_thaw(monitor, error) : 0;
}

int adopted_thaw(struct monitor *monitor, int error)
{
	if (error && monitor->sensor)
		sensor_gate_remove(monitor->cgroup.fd);
	if (error)
		monitor_abandon(monitor);
	cgroup_freeze(&monitor->cgroup, monitor->frozen);
	if (error)
		cgroup_release(&monitor->cgroup);
	return error;
}

void adopted_admit(struct monitor *monitor, const char *limit)
{
	judge_incomplete(monitor, NULL, limit);
	log_line("%s", limit);
}

static bool is_told_to_leave(const struct monitor *monitor, int signals)
{
	struct signalfd_siginfo signal;

	while (read(signals, &signal, sizeof(signal)) > 0)
		if (signal.ssi_code == SI_KERNEL ||
		    (signal.ssi_code == SI_USER &&
		     !cgroup_has(&monitor->cgroup, (pid_t)signal.ssi_pid)))
			return true;
	return false;
}

bool adopted_guard(struct monitor *monitor)
{
	sigset_t leave;

	sigemptyset(&leave);
	sigaddset(&leave, SIGINT);
	sigaddset(&leave, SIGTERM);
	cleanup_fd int signals = signalfd(-1, &leave, SFD_CLOEXEC | SFD_NONBLOCK);

	while (!is_told_to_leave(monitor, signals))
		if (loop_turn(monitor) && cgroup_is_empty(&monitor->cgroup))
			return false;
	return true;
}

/* Returns whether all that must not leave is gone. */
static bool settle_for_detaching(struct monitor *monitor)
{
	stand_still(&monitor->cgroup);
	monitor_lock(monitor);
	scanner_wait(monitor);
	judge_note(monitor, &(struct deed){ .kind = "stop",
					    .detail = "detached: the processes go on unguarded",
					    .principal = monitor->plan->user->name });
	connections_cut(monitor);
	connections_count_bytes(monitor);
	sensor_stop(monitor->sensor);
	return !connections_reset_uncleared(monitor);
}

void adopted_end(struct monitor *monitor, bool detach)
{
	if (!detach)
		monitor_finish(monitor);

	bool settled = detach ? settle_for_detaching(monitor) : !connections_unsent(monitor, false);
	if (settled)
		sensor_gate_remove(monitor->cgroup.fd);
	else
		log_line("the cgroup stays cut off: the kernel would not discard what was refused");
	cgroup_freeze(&monitor->cgroup, detach && monitor->frozen);
	cgroup_release(&monitor->cgroup);
	monitor_report(monitor, monitor->first_status);
}
