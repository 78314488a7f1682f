#include "cli/output_file.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

int output_file_open(struct output_file *file, const char *path)
{
	struct stat status;

	if (!path || !strcmp(path, "-")) {
		*file = (struct output_file){ "standard output", NULL, dup(STDOUT_FILENO) };
	} else if (!lstat(path, &status) && !S_ISREG(status.st_mode)) {
		/* A pipe, a device or a link to one must not be replaced. */
		*file = (struct output_file){ path, NULL,
					      open(path, O_WRONLY | O_TRUNC | O_CLOEXEC) };
	} else {
		*file = (struct output_file){ path, text_format("%s.XXXXXX", path), -EBADF };
		file->fd = mkostemp(file->draft, O_CLOEXEC);
	}
	return file->fd < 0 ? log_errno(-errno, "cannot write %s", file->path) : 0;
}

int output_file_finish(struct output_file *file)
{
	if (close(take_fd(file->fd)) || (file->draft && rename(file->draft, file->path)))
		return log_errno(-errno, "cannot write %s", file->path);
	free(take_pointer(file->draft));
	return 0;
}

void output_file_close(struct output_file *file)
{
	if (!file->path)
		return;
	close_fd(&file->fd);
	if (file->draft)
		unlink(file->draft);
	free(file->draft);
}
