/* Hosts, mail addresses and account numbers, as people and models write them. */
#pragma once

#include "engine/drift.h"

struct address {
	char *text; /* in lower case; of a URL only the host, without "www." */
	enum address_form form;
	in_port_t port; /* from address_next_destination; 0 for none */
	bool www;	/* it began with "www." */
	bool link;	/* it has a scheme or begins with "www.", so it is no file's name */
};

struct address address_read(const char *text, size_t length);
void address_free(struct address *address);

/* The host's full name, to be freed. NULL for what is no host, or may be a file such as "run.sh".
 */
char *address_host(const struct address *address);

/* Reads the next word of `*text` that is more than a name, and moves past it. False at the end. */
bool address_next(const char **text, struct address *address);

/*
 * The same for a list of destinations, read as a task file's hosts are: with the full name and the
 * port. What is neither a host nor one mail address is kept whole, as a name.
 */
bool address_next_destination(const char **text, struct address *address);
