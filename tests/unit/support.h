/* What the tests of rules, models and traces share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "policy/rules.h"

/* A file in memory. fd_link() names it. */
static inline int file_holding(const void *bytes, size_t size)
{
	int fd = memfd_create("test", 0);

	assert_int_equal(file_write_all(fd, bytes, size), 0);
	return fd;
}

static inline int file_of_text(const char *text)
{
	return file_holding(text, strlen(text));
}

/* The built-in rules, with `text` on top. */
static inline int rules_with(const char *text, struct rules **rules)
{
	cleanup_fd int fd = file_of_text(text);

	return rules_load_all(NULL, (char *[]){ (char *)fd_link(fd), NULL }, rules);
}

static inline int load_builtin_rules(void **state)
{
	return rules_load_all(NULL, NULL, (struct rules **)state);
}

static inline int free_rules(void **state)
{
	rules_free(*state);
	return 0;
}

/* The call must fail, and log a message that holds `expected`. */
#define assert_refused(call, expected)                                             \
	do {                                                                       \
		cleanup_fd int log_ = file_of_text(""), saved_ = dup(2);           \
		char message_[1024] = "";                                          \
                                                                                   \
		dup2(log_, 2);                                                     \
		int result_ = (call);                                              \
		dup2(saved_, 2);                                                   \
		assert_true(pread(log_, message_, sizeof(message_) - 1, 0) >= 0);  \
		if (result_ >= 0 || !strstr(message_, expected))                   \
			fail_msg("expected \"%s\" in \"%s\"", expected, message_); \
	} while (0)
