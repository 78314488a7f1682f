/* Reads and writes the chains that the forecast uses. */
#pragma once

#include "model/chain.h"

/* `path` NULL gives the built-in model. A bad file is logged with its line and cause. */
int model_load(const char *path, struct model **model);
void model_free(struct model *model);

/* The same, keeping the counts. `chain` starts as zeros, and needs freeing even on failure. */
int model_read(const char *path, struct chain *chain, struct model *model);

/* The file appears whole or not at all. */
int model_write(const char *path, const struct chain *chain);
