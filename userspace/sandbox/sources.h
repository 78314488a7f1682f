/* Asks the user's own tools where they get their packages. */
#pragma once

#include "sandbox/layout.h"

/*
 * Adds hosts and URLs to `urls`, and to `stand_ins` what tells a run's tools of them. Call it with
 * the user's rights, before there are threads. A tool that does not answer adds nothing.
 */
void sources_find(const struct layout_request *request, const struct surroundings *around,
		  strings_t *urls, stand_ins_t *stand_ins);
