/* Allocation that cannot fail, and arrays. Running out of memory ends driftgate, and so the run. */
#pragma once

#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define array_for_each(item, array) \
	for (__typeof__(&(array)[0]) item = (array); (item) < (array) + ARRAY_SIZE(array); (item)++)

/* A growing array. All zeros is an empty one. */
#define LIST(type)            \
	struct {              \
		type *items;  \
		size_t count; \
	}
#define list_for_each(item, list)                              \
	for (__typeof__(*(list)->items) *item = (list)->items; \
	     (item) && (item) < (list)->items + (list)->count; (item)++)
#define list_add(list, ...)                                                                      \
	do {                                                                                     \
		(list)->items = list_grow((list)->items, (list)->count, sizeof(*(list)->items)); \
		(list)->items[(list)->count] = (__VA_ARGS__);                                    \
		(list)->count++;                                                                 \
	} while (0)

__attribute__((returns_nonnull)) static inline void *must(void *allocated)
{
	if (!allocated)
		abort();
	return allocated;
}

#define allocate(type) ((type *)must(calloc(1, sizeof(type))))

/* The capacity is the count rounded up to a power of two. */
static inline void *list_grow(void *items, size_t count, size_t size)
{
	return count & (count - 1) ? items : must(reallocarray(items, count ? 2 * count : 1, size));
}
