/* The host's key, and what it signs. */
#pragma once

#include <stdbool.h>

#include "record/digest.h"

struct secret_key;

struct public_key {
	unsigned char bytes[crypto_sign_PUBLICKEYBYTES];
};

struct signature {
	unsigned char bytes[crypto_sign_BYTES];
};

/*
 * A checkpoint says that the chain passed this hash. The seal says that it ends there, and each
 * commit overwrites it: so whoever cuts a record short is left with no seal that fits.
 */
struct claim {
	bool is_seal;
	__u64 seq;
	struct hash hash;
	__u64 checkpoints; /* these three only in a seal */
	__u64 finished;
	int wait_status;
};

/* Needs root. Makes the key at first use. No child of this process inherits it. */
int key_load(const char *state_dir, struct secret_key **key);
void key_free(struct secret_key *key);
struct public_key key_public(const struct secret_key *key);
struct signature key_sign(const struct secret_key *key, const struct claim *claim);

int key_read_public(const char *path, struct public_key *key);
bool key_signed(const struct public_key *key, const struct claim *claim,
		const struct signature *signature);
