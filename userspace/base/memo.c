#include "base/memo.h"

#include <sodium.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "base/runtime.h"
#include "base/text.h"
#include "base/user.h"

#define MEMOS RUNTIME_DIR "/memos"
#define SLOTS 16 /* a result takes the place of any other in its slot */

struct header {
	unsigned char name[MEMO_NAME_BYTES];
	size_t size;
};

struct memo memo_of(const char *kind, const void *inputs, size_t size)
{
	struct stat program = { 0 };
	crypto_generichash_state hash;
	struct memo memo = { kind, { 0 } };

	if (stat("/proc/self/exe", &program))
		return (struct memo){ 0 };

	cleanup_free char *head =
		text_format("%s %lu %lu %ld.%ld", kind, program.st_dev, program.st_ino,
			    program.st_ctim.tv_sec, program.st_ctim.tv_nsec);

	crypto_generichash_init(&hash, NULL, 0, sizeof(memo.name));
	crypto_generichash_update(&hash, (const unsigned char *)head, strlen(head) + 1);
	crypto_generichash_update(&hash, inputs, size);
	crypto_generichash_final(&hash, memo.name, sizeof(memo.name));
	return memo;
}

static char *path_of(const struct memo *memo)
{
	return text_format(MEMOS "/%s-%d", memo->kind, memo->name[0] % SLOTS);
}

bool memo_read(const struct memo *memo, void *result, size_t size)
{
	if (!memo->kind)
		return false;

	with_rights_of(&superuser);
	cleanup_free char *path = path_of(memo);
	cleanup_fd int file = open(path, O_RDONLY | O_CLOEXEC);
	struct header header;

	/* The length comes first, since the caller goes on with `result` when this fails. */
	return file >= 0 && read(file, &header, sizeof(header)) == sizeof(header) &&
	       !memcmp(header.name, memo->name, sizeof(header.name)) && header.size <= size &&
	       lseek(file, 0, SEEK_END) == (off_t)(sizeof(header) + header.size) &&
	       pread(file, result, header.size, sizeof(header)) == (ssize_t)header.size;
}

void memo_write(const struct memo *memo, const void *result, size_t size)
{
	if (!memo->kind)
		return;

	with_rights_of(&superuser);
	cleanup_free char *path = path_of(memo);
	cleanup_free struct header *header = must(malloc(sizeof(*header) + size));

	memcpy(header->name, memo->name, sizeof(header->name));
	header->size = size;
	memcpy(header + 1, result, size);
	mkdir(MEMOS, 0700);
	file_replace(path, header, sizeof(*header) + size);
}
