/* Variables that release what they own when they go out of scope. */
#pragma once

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define cleanup(function) __attribute__((cleanup(function), unused))
#define cleanup_fd cleanup(close_fd)
#define cleanup_free cleanup(free_pointer)
#define cleanup_file cleanup(close_file)
#define cleanup_dir cleanup(close_dir)

/* These move ownership out of such a variable. */
#define take(variable, empty)                             \
	({                                                \
		__typeof__(variable) taken_ = (variable); \
		(variable) = (empty);                     \
		taken_;                                   \
	})
#define take_fd(fd) take(fd, -EBADF)
#define take_pointer(pointer) take(pointer, NULL)

static inline void close_fd(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(take_fd(*fd));
	errno = saved;
}

static inline void free_pointer(void *pointer)
{
	free(*(void **)pointer);
}

static inline void close_file(FILE **file)
{
	if (*file)
		fclose(*file);
}

static inline void close_dir(DIR **dir)
{
	if (*dir)
		closedir(*dir);
}
