/*
 * SQLite takes the log's write lock for each transaction. In between, anyone who may read the
 * record could take it, and keep every later entry out. So the monitor holds it all the time.
 */
#pragma once

#include <sqlite3.h>

/* For a database in WAL mode, outside a transaction. */
int write_lock_keep(sqlite3 *database);
void write_lock_release(sqlite3 *database);
