#include "base/root.h"

#include <fcntl.h>

#include "base/log.h"
#include "base/user.h"

struct root_visit root_enter(int root)
{
	with_rights_of(&superuser);
	struct root_visit visit = { .root = open("/", O_PATH | O_CLOEXEC),
				    .folder = open(".", O_PATH | O_CLOEXEC) };

	if (visit.root < 0 || visit.folder < 0 || fchdir(root) || chroot("."))
		visit.error = log_errno(-errno, "cannot enter the root folder of the processes");
	return visit;
}

void root_leave(struct root_visit *visit)
{
	with_rights_of(&superuser);

	if (visit->root >= 0 && visit->folder >= 0 &&
	    (fchdir(visit->root) || chroot(".") || fchdir(visit->folder)))
		abort();
	close_fd(&visit->root);
	close_fd(&visit->folder);
}
