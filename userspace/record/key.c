#include "record/key.h"

#include <string.h>
#include <sys/mman.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "record/format.h"

/* No account has this number. So not even a run as root, which has no capabilities, owns the key.
 */
#define NO_ONE 65535
#define PUBLIC_FILE_MAX 256

struct secret_key {
	unsigned char bytes[crypto_sign_SECRETKEYBYTES];
};

/* The file appears whole or not at all. Of several first runs, one wins. */
static int publish(const char *path, const void *bytes, size_t size, bool secret)
{
	cleanup_free char *draft = text_format("%s.XXXXXX", path);
	cleanup_fd int file = or_errno(mkostemp(draft, O_CLOEXEC));

	if (file < 0)
		return log_errno(file, "cannot make %s", path);

	int error = or_errno(fchmod(file, secret ? 0 : 0644))
		?: or_errno(fchown(file, secret ? NO_ONE : 0, 0))
		?: file_write_all(file, bytes, size)
		?: or_errno(fsync(file)) ?: or_errno(link(draft, path));
	unlink(draft);
	return error && error != -EEXIST ? log_errno(error, "cannot make %s", path) : 0;
}

static int read_secret(const char *path, struct secret_key *key)
{
	if (access(path, F_OK) < 0) {
		crypto_sign_keypair((struct public_key){ 0 }.bytes, key->bytes);

		int error = publish(path, key, sizeof(*key), true);
		if (error)
			return error;
	}

	cleanup_fd int file = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	if (file < 0)
		return log_errno(-errno, "cannot read %s", path);
	if (read(file, key, sizeof(*key)) != sizeof(*key))
		return log_error(-EINVAL,
				 "%s is damaged; restore it, or move it and " PUBLIC_KEY_FILE
				 " away to get a new key",
				 path);
	return 0;
}

static int offer_public(const char *state_dir, const struct secret_key *key)
{
	cleanup_free char *path = text_format("%s/" PUBLIC_KEY_FILE, state_dir);
	struct public_key public = key_public(key), offered;

	if (access(path, F_OK) < 0) {
		cleanup_free char *line = text_format("%s\n", hex_of(public.bytes));

		return publish(path, line, strlen(line), false);
	}

	int error = key_read_public(path, &offered);
	if (!error && memcmp(&public, &offered, sizeof(public)) != 0)
		return log_error(-EINVAL,
				 "%s does not belong to " SECRET_KEY_FILE
				 "; move it away, and keep it for older records",
				 path);
	return error;
}

int key_load(const char *state_dir, struct secret_key **key)
{
	cleanup_free char *path = text_format("%s/" SECRET_KEY_FILE, state_dir);
	struct secret_key *page = mmap(NULL, sizeof(*page), PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	/* A run's first process is a fork of the monitor. */
	if (page == MAP_FAILED || madvise(page, sizeof(*page), MADV_WIPEONFORK) ||
	    madvise(page, sizeof(*page), MADV_DONTDUMP) || sodium_init() < 0)
		return log_errno(-errno, "cannot set memory aside for %s", path);

	int error = read_secret(path, page) ?: offer_public(state_dir, page);
	if (error)
		key_free(page);
	else
		*key = page;
	return error;
}

void key_free(struct secret_key *key)
{
	if (key)
		munmap(key, sizeof(*key));
}

struct public_key key_public(const struct secret_key *key)
{
	struct public_key public;

	crypto_sign_ed25519_sk_to_pk(public.bytes, key->bytes);
	return public;
}

static char *text_of_claim(const struct claim *claim)
{
	if (!claim->is_seal)
		return text_format("driftgate checkpoint %llu %s", claim->seq,
				   hex_of(claim->hash.bytes));
	return text_format("driftgate seal %llu %s %llu %llu %d", claim->seq,
			   hex_of(claim->hash.bytes), claim->checkpoints, claim->finished,
			   claim->wait_status);
}

struct signature key_sign(const struct secret_key *key, const struct claim *claim)
{
	cleanup_free char *text = text_of_claim(claim);
	struct signature signature;

	crypto_sign_detached(signature.bytes, NULL, (unsigned char *)text, strlen(text),
			     key->bytes);
	return signature;
}

int key_read_public(const char *path, struct public_key *key)
{
	cleanup_fd int file = or_errno(open(path, O_RDONLY | O_CLOEXEC));
	cleanup_free char *text = NULL;
	ssize_t length = file < 0 ? file : file_read_all(file, PUBLIC_FILE_MAX, &text);
	size_t size;

	if (length < 0)
		return log_errno((int)length, "cannot read the public key %s", path);
	if (sodium_init() < 0 ||
	    sodium_hex2bin(key->bytes, sizeof(*key), text, length, " \r\n", &size, NULL) ||
	    size != sizeof(*key))
		return log_error(-EINVAL, "%s is no public key; expected 64 hexadecimal digits",
				 path);
	return 0;
}

bool key_signed(const struct public_key *key, const struct claim *claim,
		const struct signature *signature)
{
	cleanup_free char *text = text_of_claim(claim);

	return !crypto_sign_verify_detached(signature->bytes, (unsigned char *)text, strlen(text),
					    key->bytes);
}
