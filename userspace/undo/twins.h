/* The other names of a file with hard links, to which a name that it has lost is linked again. */
#pragma once

#include "undo/history.h"

/* Finds names in the places that the run did not touch. It searches only if one is needed. */
void twins_search(struct history *history, const strings_t *places);
/* A path at which the origin's file is, or NULL. */
char *twins_find(const struct origin *origin);
