#include "sensor/sensor.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/pidfd.h>

#include "base/cleanup.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/runtime.h"
#include "sensor/programs.h"

/* Changing a map of maps takes milliseconds, so the first slots keep theirs for the next run. */
#define WARM_SLOTS 2

struct sensor {
	struct sensor_config config;
	struct programs programs;
	struct run_state *runs;
	struct run_state *run;
	__u64 id; /* of the run, which outlasts its slot */
	int ring_map;
	struct ring_buffer *ring;
	const unsigned long *consumed;
	const unsigned long *produced;
	unsigned long misses;
	LIST(struct mark_key) marked;
};

/* No fork gets it: the run's first process is one, and copying page tables takes long. */
static void *map_memory(int fd, size_t size, int protection, off_t offset)
{
	void *memory = mmap(NULL, size, protection, MAP_SHARED, fd, offset);

	return memory == MAP_FAILED || madvise(memory, size, MADV_DONTFORK) ? NULL : memory;
}

static bool is_live(const struct sensor *sensor, __u64 cgroup)
{
	__u32 slot;

	return !bpf_map_lookup_elem(sensor->programs.maps[MAP_SLOTS], &cgroup, &slot) &&
	       sensor->runs[slot].cgroup == cgroup;
}

/* For a map whose keys begin with a cgroup's id. Returns whether it held an entry of an ended run.
 */
static bool find_ended_runs(const struct sensor *sensor, enum map map, bool forget)
{
	struct mark_key key, next;
	int fd = sensor->programs.maps[map];
	bool found = false;

	for (int end = bpf_map_get_next_key(fd, NULL, &next); !end;) {
		key = next;
		end = bpf_map_get_next_key(fd, &key, &next);
		if (is_live(sensor, key.cgroup))
			continue;
		found = true;
		if (forget)
			bpf_map_delete_elem(fd, &key);
	}
	return found;
}

/* A run's entry in the slots goes last, so it stands for all that a killed monitor left. */
static void forget_ended_runs(const struct sensor *sensor)
{
	if (!find_ended_runs(sensor, MAP_SLOTS, false))
		return;
	find_ended_runs(sensor, MAP_MARKS, true);
	find_ended_runs(sensor, MAP_SLOTS, true);
}

/* Opens the slot's map inside `outer`, or makes it. */
static int slot_map(const struct sensor *sensor, enum map outer)
{
	LIBBPF_OPTS(bpf_map_create_opts, mappable, .map_flags = BPF_F_MMAPABLE);
	int fd = sensor->programs.maps[outer];
	__u32 id;

	if (!bpf_map_lookup_elem(fd, &sensor->run->slot, &id))
		return bpf_map_get_fd_by_id(id);

	cleanup_fd int inner =
		outer == MAP_RINGS
			? bpf_map_create(BPF_MAP_TYPE_RINGBUF, "ring", 0, 0, RING_BYTES, NULL)
			: bpf_map_create(BPF_MAP_TYPE_ARRAY, "automaton", sizeof(__u32),
					 sizeof(struct automaton), 1, &mappable);
	int error = inner < 0 ? inner : bpf_map_update_elem(fd, &sensor->run->slot, &inner, 0);

	return error ? error : take_fd(inner);
}

static int install_automaton(const struct sensor *sensor)
{
	const struct automaton *automaton = sensor->config.automaton;
	size_t used = automaton_size(automaton);

	cleanup_fd int map = slot_map(sensor, MAP_AUTOMATA);
	if (map < 0)
		return map;

	void *memory = map_memory(map, used, PROT_READ | PROT_WRITE, 0);
	if (!memory)
		return -errno;
	memcpy(memory, automaton, used);
	return or_errno(munmap(memory, used));
}

static int deliver(void *context, void *data, size_t size)
{
	const struct sensor *sensor = context;
	const struct event *event = data;

	/* The ring may still hold events of the slot's last run. */
	if (event->run == sensor->id)
		sensor->config.handle(sensor->config.context, event);
	return 0;
}

int sensor_listen(struct sensor *sensor)
{
	size_t page = getpagesize();

	sensor->ring = ring_buffer__new(sensor->ring_map, deliver, sensor, NULL);
	sensor->consumed = map_memory(sensor->ring_map, page, PROT_READ, 0);
	sensor->produced = map_memory(sensor->ring_map, page, PROT_READ, (off_t)page);
	if (!sensor->ring || !sensor->consumed || !sensor->produced)
		return log_errno(-errno, "cannot read the probes' ring");
	return 0;
}

static int ask(int program, void *question, __u32 size)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = question, .ctx_size_in = size);

	return bpf_prog_test_run_opts(program, &run);
}

static int identify(const struct sensor *sensor, struct identify_request *request)
{
	return ask(sensor->programs.identify, request, sizeof(*request));
}

/* Before a slot changes hands, and again once the new run can be found. */
static int void_shortcuts(const struct sensor *sensor)
{
	int map = sensor->programs.maps[MAP_SHORTCUTS];
	__u32 last = SHORTCUTS;
	__u64 generation;

	return bpf_map_lookup_elem(map, &last, &generation)
		       ?: bpf_map_update_elem(map, &last, &(__u64){ generation + 1 }, BPF_ANY);
}

static int take_slot(struct sensor *sensor)
{
	const struct sensor_config *config = &sensor->config;
	const int *maps = sensor->programs.maps;
	struct attachment attachment = { .cgroup = config->cgroup_id };

	sensor->runs = map_memory(maps[MAP_RUNS], RUNS_MAX * sizeof(struct run_state),
				  PROT_READ | PROT_WRITE, 0);
	if (!sensor->runs)
		return -errno;
	forget_ended_runs(sensor);

	while (sensor->runs[attachment.slot].cgroup)
		if (++attachment.slot == RUNS_MAX)
			return log_error(-EUSERS, "%d runs are live, which is the limit", RUNS_MAX);

	struct identify_request monitor = { 0 };
	int error = identify(sensor, &monitor) ?: void_shortcuts(sensor);
	if (error)
		return error;

	sensor->run = &sensor->runs[attachment.slot];
	arc4random_buf(&sensor->id, sizeof(sensor->id));
	*sensor->run = (struct run_state){
		.id = sensor->id,
		.epoch = (__u32)sensor->id, /* so no verdict of an earlier run counts */
		.slot = attachment.slot,
		.uid = config->uid,
		.observe = config->observe,
		.pid_level = monitor.pid_level,
		.resolver_port = config->resolver_port,
	};

	cleanup_fd int self = pidfd_open(getpid(), 0);
	error = bpf_map_update_elem(maps[MAP_MONITORS], &self, &attachment, BPF_ANY);
	if (!error)
		error = bpf_map_update_elem(maps[MAP_ATTACHMENTS], &attachment.cgroup, &attachment,
					    BPF_ANY);
	if (error)
		return error;

	sensor->run->cgroup = attachment.cgroup;
	return bpf_map_update_elem(maps[MAP_SLOTS], &attachment.cgroup, &sensor->run->slot, 0)
		       ?: void_shortcuts(sensor);
}

int sensor_start(const struct sensor_config *config, struct sensor **started)
{
	cleanup_free struct sensor *sensor = allocate(struct sensor);
	cleanup_fd int lock = runtime_lock("sensor");

	sensor->config = *config;
	int error = lock < 0 ? lock : programs_open(&sensor->programs);
	if (!error)
		error = programs_attach_gate(&sensor->programs, config->cgroup);
	if (error)
		return error;

	sensor->misses = programs_misses(&sensor->programs);
	error = take_slot(sensor);
	close_fd(&lock);
	if (!error)
		error = install_automaton(sensor);
	if (!error && (sensor->ring_map = slot_map(sensor, MAP_RINGS)) < 0)
		error = sensor->ring_map;
	if (error)
		return log_errno(error, "cannot set up the run's eBPF maps");

	*started = take_pointer(sensor);
	return 0;
}

void sensor_stop(struct sensor *sensor)
{
	__u32 slot = sensor->run->slot;

	if (slot >= WARM_SLOTS) {
		bpf_map_delete_elem(sensor->programs.maps[MAP_RINGS], &slot);
		bpf_map_delete_elem(sensor->programs.maps[MAP_AUTOMATA], &slot);
	}
	__atomic_store_n(&sensor->run->cgroup, 0, __ATOMIC_SEQ_CST);
	list_for_each(key, &sensor->marked)
		bpf_map_delete_elem(sensor->programs.maps[MAP_MARKS], key);
	bpf_map_delete_elem(sensor->programs.maps[MAP_SLOTS], &sensor->config.cgroup_id);
}

void sensor_leave(struct sensor *sensor)
{
	programs_release(&sensor->programs);
}

bool sensor_uses_lsm(const struct sensor *sensor)
{
	return sensor->programs.lsm;
}

struct run_state *sensor_run(const struct sensor *sensor)
{
	return sensor->run;
}

int sensor_fd(const struct sensor *sensor)
{
	return ring_buffer__epoll_fd(sensor->ring);
}

void sensor_drain(struct sensor *sensor)
{
	unsigned long end = __atomic_load_n(sensor->produced, __ATOMIC_ACQUIRE);

	/* An event that another processor is still writing holds up the whole ones behind it. */
	while ((long)(end - __atomic_load_n(sensor->consumed, __ATOMIC_ACQUIRE)) > 0)
		if (ring_buffer__consume(sensor->ring) <= 0)
			sched_yield();
}

unsigned long sensor_misses(struct sensor *sensor)
{
	unsigned long before = sensor->misses;

	sensor->misses = programs_misses(&sensor->programs);
	return sensor->misses - before;
}

int sensor_identify(const struct sensor *sensor, int file, struct file_identity *identity)
{
	struct identify_request request = { .fd = file };
	int error = identify(sensor, &request);

	if (!error)
		*identity = request.identity;
	return error;
}

int sensor_place(const struct sensor *sensor, int folder, struct place *place)
{
	struct identify_request request = { .fd = folder };
	int error = identify(sensor, &request);

	if (!error)
		*place = request.place;
	return error;
}

int sensor_describe(const struct sensor *sensor, int proc, struct thread_facts *facts)
{
	*facts = (struct thread_facts){ .proc = proc };
	return ask(sensor->programs.describe, facts, sizeof(*facts)) ?: facts->pid ? 0 : -ESRCH;
}

bool sensor_is_root(const struct sensor *sensor, int file)
{
	struct identify_request request = { .fd = file };

	return !identify(sensor, &request) && request.is_root;
}

int sensor_mark(struct sensor *sensor, int file, const char *path, labels_t labels, bool anchor)
{
	struct mark mark = { .labels = labels, .anchor = anchor };
	struct identify_request request = { .fd = file };

	/* Each name below brings its own slash. */
	mark.length = strcmp(path, "/") ? strlen(path) : 0;
	if (mark.length >= sizeof(mark.path))
		return -ENAMETOOLONG;
	memcpy(mark.path, path, mark.length);

	cleanup_fd int held = or_errno(fcntl(file, F_DUPFD_CLOEXEC, 0));
	int error = held < 0 ? held : identify(sensor, &request);
	if (error)
		return error;

	struct mark_key key = { sensor->config.cgroup_id, request.inode };
	error = bpf_map_update_elem(sensor->programs.maps[MAP_MARKS], &key, &mark, BPF_NOEXIST);
	if (!error) {
		list_add(&sensor->marked, key);
		held = -EBADF; /* it stays open until this process exits */
	}
	return error == -EEXIST ? 0 : error;
}

int sensor_clear_peer(const struct sensor *sensor, const struct peer_key *key,
		      const struct peer *peer)
{
	return bpf_map_update_elem(sensor->programs.maps[MAP_PEERS], key, peer, BPF_ANY);
}

int sensor_clear_server(const struct sensor *sensor, const struct server_key *key,
			labels_t clearance)
{
	return bpf_map_update_elem(sensor->programs.maps[MAP_SERVERS], key, &clearance, BPF_ANY);
}

void sensor_take_traffic(const struct sensor *sensor,
			 void (*visit)(void *context, __u64 cookie, const struct traffic *traffic),
			 void *context)
{
	int map = sensor->programs.maps[MAP_TRAFFIC];
	struct traffic_key *keys = must(calloc(TRAFFIC_MAX, sizeof(*keys)));
	struct traffic *values = must(calloc(TRAFFIC_MAX, sizeof(*values)));
	__u32 count = TRAFFIC_MAX, position;

	/* In one call: a walk by keys starts over whenever another monitor takes one of its own. */
	int error = bpf_map_lookup_batch(map, NULL, &position, keys, values, &count, NULL);
	for (__u32 i = 0; (!error || error == -ENOENT) && i < count; i++)
		if (keys[i].cgroup == sensor->run->cgroup &&
		    !bpf_map_lookup_and_delete_elem(map, &keys[i], &values[i]))
			visit(context, keys[i].socket, &values[i]);
	free(keys);
	free(values);
}
