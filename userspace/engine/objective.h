/* Compares free text with a task's objective, word by word. The objective `*` allows any. */
#pragma once

#include "engine/drift.h"

/* Whether the objective has the word that `text` begins with. */
bool objective_names(const char *objective, const char *text);

/* Whether at least half of the subject's words come from the objective. */
bool objective_grounds(const char *objective, const char *subject);

/* A rewording, or a part of the objective, is no drift. */
struct finding objective_compare(const char *objective, const char *planned);
