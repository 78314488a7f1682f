/* The risk table, model and mode by which a run was judged, as its record stores them. */
#pragma once

#include <stddef.h>

#include "engine/engine.h"

struct stored_settings {
	__le64 threshold; /* these are the bits of doubles */
	__le64 model_thresholds[CATEGORY_COUNT];
	__le64 probabilities[CATEGORY_COUNT][CHAIN_STATES];
	__u8 risks[EXPOSURE_COUNT * ESCALATION_COUNT * REVERSIBILITY_COUNT];
	__u8 chain_kind, category, observe, deny_drift;
};

/* `config` points at the other two. */
struct settings {
	struct engine_config config;
	struct risk_table risks;
	struct model model;
};

void settings_pack(const struct engine_config *config, struct stored_settings *stored);
/* NULL for bytes that hold no settings. The caller frees them. */
struct settings *settings_unpack(const void *bytes, size_t size);
/* The probability at which the run turned guarded, or would have. */
double settings_threshold(const struct settings *settings);
