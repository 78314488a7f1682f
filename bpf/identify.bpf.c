/* Run by the monitor on one of its own descriptors, to learn how the probes see that file. */
#include "bpf/maps.h"

SEC("syscall")
int identify(struct identify_request *request)
{
	struct task_struct *task = (struct task_struct *)bpf_get_current_task();
	const struct file *file = file_at(BPF_CORE_READ(task, files), request->fd);
	const struct inode *inode = BPF_CORE_READ(file, f_inode);

	request->inode = (__u64)inode;
	request->identity = identity_of(inode);
	request->is_root =
		BPF_CORE_READ(file, f_path.dentry, d_parent) == BPF_CORE_READ(file, f_path.dentry);
	request->pid_level = BPF_CORE_READ(task, thread_pid, level);
	return 0;
}
