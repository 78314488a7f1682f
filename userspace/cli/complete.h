/*
 * `driftgate --complete WORD [VERB [ARG]...]` prints what may stand in place of WORD, a candidate a
 * line, with a tab before its description. With none, the shell offers files.
 */
#pragma once

#include "cli/options.h"

/* When set, options_parse prints candidates and exits, so that no verb acts. */
extern const char *word_to_complete;

/* Both go by the words in a verb's help, such as RUN or safe|violated. */
void complete_value(const struct syntax *syntax, const char *option, const char *state_dir);
void complete_operand(const struct syntax *syntax, const char *verb,
		      const struct common_options *typed);
