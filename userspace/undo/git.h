/* Asks git about a repository, in ways that run none of the repository's programs. */
#pragma once

#include "base/text.h"

/*
 * Runs git in the git folder `folder`, and returns whether it has succeeded. `input` is its
 * standard input, or negative. With `input_is_index`, that stands for the index. The output's
 * strings each ended with a NUL; `output` may be NULL.
 */
bool git_ask(const char *folder, const char *const arguments[], int input, bool input_is_index,
	     strings_t *output);
