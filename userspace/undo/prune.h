/* Removes the copies of old runs. Their records stay. */
#pragma once

#include <stdint.h>
#include <time.h>

#define PRUNE_DAYS 14
#define PRUNE_DAYS_LEAST 7
#define PRUNE_BYTES (20ULL << 30)

/*
 * In the folder of a user's runs, and with their rights: prunes the runs last touched before
 * `oldest`. While the rest do not fit in `bytes`, it goes on with those last touched before
 * `recent`, and returns how many of them it has pruned. It spares live runs.
 */
size_t undo_prune(const char *runs_dir, time_t oldest, time_t recent, uint64_t bytes);
