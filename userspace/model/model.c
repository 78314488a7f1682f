#include "model/model.h"

#include "engine/forecast.h"
#include "policy/document.h"

static int read_row(struct document *document, node_t *node, double row[RISK_COUNT])
{
	node_t *cells[RISK_COUNT];
	double total = 0;
	int result = document_fields(document, node, risk_names, 0, cells);

	for (int to = 0; !result && to < RISK_COUNT; to++) {
		result = document_number(document, cells[to], 0, 1e15, &row[to]);
		total += row[to];
	}
	for (int to = 0; total > 0 && to < RISK_COUNT; to++)
		row[to] /= total;
	return result;
}

static int read_category(struct document *document, node_t *node, struct forecast *forecast)
{
	static const char *const keys[] = { "threshold", "counts", NULL };
	node_t *values[ARRAY_SIZE(keys)], *rows[RISK_COUNT];
	double transitions[RISK_COUNT][RISK_COUNT] = { 0 };
	int result = document_fields(document, node, keys, 2, values)
		?: document_number(document, values[0], 0, 1, &forecast->threshold)
		?: document_fields(document, values[1], risk_names, RISK_VIOLATED, rows);

	for (int from = 0; !result && from < RISK_VIOLATED; from++)
		result = read_row(document, rows[from], transitions[from]);

	forecast->probability[RISK_VIOLATED] = 1;
	for (int step = 0; step < FORECAST_HORIZON; step++) {
		struct forecast before = *forecast;

		for (int from = 0; from < RISK_VIOLATED; from++) {
			forecast->probability[from] = 0;
			for (int to = 0; to < RISK_COUNT; to++)
				forecast->probability[from] +=
					transitions[from][to] * before.probability[to];
		}
	}
	return result;
}

int model_load(const char *path, struct model **model)
{
	static const char *const keys[] = { "categories", "provenance", NULL };
	cleanup(document_close) struct document document = { 0 };
	cleanup_free struct model *loaded = allocate(struct model);
	node_t *values[ARRAY_SIZE(keys)], *categories[CATEGORY_COUNT];
	int result = (path ? document_open(&document, path) : document_builtin(&document, &builtin_model))
		?: document_fields(&document, document_root(&document), keys, 1, values)
		?: document_fields(&document, values[0], category_names, CATEGORY_COUNT, categories);

	for (int i = 0; !result && i < CATEGORY_COUNT; i++)
		result = read_category(&document, categories[i], &loaded->of[i]);
	if (!result)
		*model = take_pointer(loaded);
	return result;
}

void model_free(struct model *model)
{
	free(model);
}
