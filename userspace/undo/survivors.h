/* Finds the hard links that outlived a name that the run removed. */
#pragma once

#include "undo/history.h"

/* Sets `survivor` where such a file has a name in a writable place. Searches only if needed. */
void survivors_find(struct history *history);
