/* Reads the chains that the forecast uses. */
#pragma once

struct model;

/* `path` NULL gives the built-in model. A bad file is logged with its line and cause. */
int model_load(const char *path, struct model **model);
void model_free(struct model *model);
