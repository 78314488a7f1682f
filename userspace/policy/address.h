/* Hosts, mail addresses and account numbers, as people and models write them. */
#pragma once

#include "engine/drift.h"

struct address {
	char *text; /* in lower case; of a URL only the host, without "www." */
	enum address_form form;
	bool www;  /* it began with "www." */
	bool link; /* it has a scheme or begins with "www.", so it is no file's name */
};

struct address address_read(const char *text, size_t length);
void address_free(struct address *address);

/* The host's full name, to be freed. NULL for what is no host, or may be a file such as "run.sh".
 */
char *address_host(const struct address *address);

/* Reads the next word of `*text` that is more than a name, and moves past it. False at the end. */
bool address_next(const char **text, struct address *address);
