/* Reads hosts as people write them. */
#pragma once

#include "base/text.h"
#include "engine/hosts.h"

/* Takes the text as people type it: in any case, with a last dot, or as a URL. Logs what is bad. */
int hosts_add(hosts_t *hosts, const char *text, struct destination destination);
/* The same, but returns what is wrong, for the caller to say and free. Else NULL. */
char *hosts_try(hosts_t *hosts, const char *text, struct destination destination);
int hosts_add_all(hosts_t *hosts, const strings_t *texts, struct destination destination);
void hosts_free(hosts_t *hosts);
/* As a user would list it. The caller frees it. */
char *host_text(const struct host *host);

/* Lower case, with no last dot. Returns whether it is a valid host name. */
bool host_name_normalize(char *name);
/* Whether a resolver may take the name for an address (127.1, 0x7f000001) or for this host. */
bool host_name_is_ambiguous(const char *name);

/* In words, the first host that is cleared for more than `bound` gives it. Else NULL. */
char *hosts_excess(const hosts_t *hosts, labels_t (*bound)(const struct host *, const void *),
		   const void *context);
