#include "base/stencil.h"
#include "support.h"

static void put_some(struct stencil *stencil, unsigned int seed)
{
	static const char *const keys[] = { "a", "b", "c", "d", "e" };
	static const char *const texts[] = { NULL,   "",      ":null",		 "\"\\\n\x1b[31m",
					     "\xff", "\\xff", "\u202e\U0001f600" };

	array_for_each(key, keys) {
		int choice = rand_r(&seed) % 8;

		if (choice == 0) {
			stencil_open(stencil, *key);
			if (rand_r(&seed) % 2)
				put_some(stencil, seed);
			stencil_close(stencil);
		} else if (choice == 1) {
			stencil_put_integer(stencil, *key, rand_r(&seed) % 2);
		} else if (choice == 2) {
			stencil_put(stencil, *key, json_real(rand_r(&seed) % 2));
		} else if (choice > 3) {
			stencil_put_text(stencil, *key, texts[rand_r(&seed) % ARRAY_SIZE(texts)]);
		}
	}
}

static void a_line_is_what_jansson_writes_whatever_came_before(void **state)
{
	cleanup_stencil struct stencil used = { 0 };

	for (unsigned int i = 0; i < 20000; i++) {
		cleanup_stencil struct stencil fresh = { 0 };

		put_some(&fresh, i / 2);
		put_some(&used, i / 2);

		cleanup_json json_t *object = stencil_object(&fresh);
		cleanup_free char *whole = json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII);
		const struct stencil_text *line = stencil_line(&used);

		assert_int_equal(line->length, strlen(whole) + 1);
		assert_memory_equal(line->bytes, whole, strlen(whole));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_line_is_what_jansson_writes_whatever_came_before),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
