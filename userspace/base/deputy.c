#include "base/deputy.h"

#include <linux/securebits.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* The C library's wrappers would change every thread. */
static long set_capabilities(__u64 effective, __u64 permitted)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = { { effective, permitted, 0 },
						  { effective >> 32, permitted >> 32, 0 } };

	return syscall(SYS_capset, &header, sets);
}

static long set_ids(uid_t uid, gid_t gid)
{
	return prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP)
		       ?: syscall(SYS_setresgid, gid, gid, gid)
				  ?: syscall(SYS_setresuid, uid, uid, uid);
}

int deputy_oversee(const struct user *user)
{
	if (set_ids(user->uid, user->gid) ||
	    set_capabilities(CAPABILITIES_TO_OVERSEE, CAPABILITIES_TO_OVERSEE))
		return -errno;
	return 0;
}
