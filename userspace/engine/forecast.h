/* What the engine needs of a model: for each state of its chain, the chance of a violation. */
#pragma once

#include "engine/state.h"

#define FORECAST_HORIZON 5

struct forecast {
	double threshold;
	double probability[RISK_COUNT];
};

struct model {
	struct forecast of[CATEGORY_COUNT];
};
