/* Run by the monitor on its own descriptors, to learn what the kernel knows of them. */
#include "bpf/maps.h"

static __always_inline struct task_struct *monitor(void)
{
	return (struct task_struct *)bpf_get_current_task();
}

static __always_inline const struct file *own_file(__u32 fd)
{
	return file_at(BPF_CORE_READ(monitor(), files), fd);
}

static __always_inline struct place place_of(const struct path *path)
{
	return (struct place){ (__u64)BPF_CORE_READ(path, mnt),
			       (__u64)BPF_CORE_READ(path, dentry) };
}

SEC("syscall")
int identify(struct identify_request *request)
{
	const struct file *file = own_file(request->fd);
	const struct inode *inode = BPF_CORE_READ(file, f_inode);

	request->inode = (__u64)inode;
	request->place = place_of(&file->f_path);
	request->identity = identity_of(inode);
	request->is_root =
		BPF_CORE_READ(file, f_path.dentry, d_parent) == BPF_CORE_READ(file, f_path.dentry);
	request->pid_level = BPF_CORE_READ(monitor(), thread_pid, level);
	return 0;
}

/* What a held call needs of its thread. /proc would tell it in four times as long. */
SEC("syscall")
int describe(struct thread_facts *facts)
{
	const struct file *folder = own_file(facts->proc);
	char *inode = (char *)BPF_CORE_READ(folder, f_inode);
	const struct proc_inode *entry =
		(void *)(inode - bpf_core_field_offset(struct proc_inode, vfs_inode));
	const struct pid *id = BPF_CORE_READ(entry, pid);
	char *link = (char *)BPF_CORE_READ(id, tasks[0].first);
	struct task_struct *task =
		(void *)(link - bpf_core_field_offset(struct task_struct, pid_links));
	const struct signal_struct *process = BPF_CORE_READ(task, signal);
	const struct fs_struct *fs = BPF_CORE_READ(task, fs);
	__u64 unblocked = ~BPF_CORE_READ(task, blocked.sig[0]);

	facts->pid = pid_at_level(BPF_CORE_READ(monitor(), thread_pid, level), task);
	facts->threads = BPF_CORE_READ(process, nr_threads);
	facts->umask = BPF_CORE_READ(fs, umask);
	facts->own_signals = BPF_CORE_READ(task, pending.signal.sig[0]) & unblocked;
	facts->shared_signals = BPF_CORE_READ(process, shared_pending.signal.sig[0]) & unblocked;
	facts->root = place_of(&fs->root);
	facts->cwd = place_of(&fs->pwd);

	/* Nothing holds the thread, so all of this counts only if it is still there. */
	if (!link || !fs || link != (char *)BPF_CORE_READ(id, tasks[0].first))
		facts->pid = 0;
	return 0;
}
