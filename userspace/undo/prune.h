/* Removes the copies of old runs. Their records stay. */
#pragma once

#include <stdint.h>
#include <time.h>

#define PRUNE_DAYS 14
#define PRUNE_BYTES (20ULL << 30)

/*
 * In the folder of a user's runs, and with their rights: prunes the runs last touched before
 * `oldest`, and then the oldest until the rest fit in `bytes`. Spares the newest, and live ones.
 */
void undo_prune(const char *runs_dir, time_t oldest, uint64_t bytes);
