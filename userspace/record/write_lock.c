#include "record/write_lock.h"

#include <errno.h>

#include "base/memory.h"

/* The first of the locks in SQLite's WAL-index format. */
#define WRITE_LOCK 0

struct keeper {
	sqlite3_io_methods
		methods; /* first, so that the file's pointer to it is one to the whole */
	const sqlite3_io_methods *usual;
};

static int lock_unless_kept(sqlite3_file *file, int offset, int count, int flags)
{
	const struct keeper *keeper = (const void *)file->pMethods;

	return offset == WRITE_LOCK ? SQLITE_OK
				    : keeper->usual->xShmLock(file, offset, count, flags);
}

static sqlite3_file *file_of(sqlite3 *database)
{
	sqlite3_file *file = NULL;

	sqlite3_file_control(database, NULL, SQLITE_FCNTL_FILE_POINTER, &file);
	return file && file->pMethods ? file : NULL;
}

int write_lock_keep(sqlite3 *database)
{
	sqlite3_file *file = file_of(database);

	if (!file ||
	    file->pMethods->xShmLock(file, WRITE_LOCK, 1, SQLITE_SHM_LOCK | SQLITE_SHM_EXCLUSIVE))
		return -EBUSY;

	struct keeper *keeper = allocate(struct keeper);
	*keeper = (struct keeper){ *file->pMethods, file->pMethods };
	keeper->methods.xShmLock = lock_unless_kept;
	file->pMethods = &keeper->methods;
	return 0;
}

void write_lock_release(sqlite3 *database)
{
	sqlite3_file *file = file_of(database);

	if (!file || file->pMethods->xShmLock != lock_unless_kept)
		return;

	struct keeper *keeper = (void *)file->pMethods;
	file->pMethods = keeper->usual;
	file->pMethods->xShmLock(file, WRITE_LOCK, 1, SQLITE_SHM_UNLOCK | SQLITE_SHM_EXCLUSIVE);
	free(keeper);
}
