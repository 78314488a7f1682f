/* The call that each thread of a threaded process is in, from its start to its end. */
#pragma once

#include "bpf/maps.h"

struct thread {
	__u32 role;
	__u32 fd;
	__u64 since;
	__u64 opens_ended; /* the run's count at that time */
};

struct {
	MAP(HASH, 32768, __u64, struct thread);
} threads SEC(".maps");

static __always_inline struct thread *thread_find(void)
{
	return bpf_map_lookup_elem(&threads, &(__u64){ bpf_get_current_task() });
}

static __always_inline struct thread *thread_get(void)
{
	struct thread *thread = thread_find();

	if (thread)
		return thread;
	bpf_map_update_elem(&threads, &(__u64){ bpf_get_current_task() }, &(struct thread){ 0 },
			    BPF_ANY);
	return thread_find();
}

static __always_inline void thread_forget(void)
{
	bpf_map_delete_elem(&threads, &(__u64){ bpf_get_current_task() });
}
