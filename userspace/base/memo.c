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

static const struct user root;

struct memo memo_of(const char *kind, const void *inputs, size_t size)
{
	struct stat program = { 0 };
	crypto_generichash_state hash;
	struct memo memo = { kind, { 0 } };

	stat("/proc/self/exe", &program);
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
	with_rights_of(&root);
	cleanup_free char *path = path_of(memo);
	cleanup_fd int file = open(path, O_RDONLY | O_CLOEXEC);
	unsigned char name[sizeof(memo->name)];

	return file >= 0 && read(file, name, sizeof(name)) == sizeof(name) &&
	       !memcmp(name, memo->name, sizeof(name)) && read(file, result, size) > 0;
}

void memo_write(const struct memo *memo, const void *result, size_t size)
{
	with_rights_of(&root);
	cleanup_free char *path = path_of(memo);
	cleanup_free char *content = must(malloc(sizeof(memo->name) + size));

	memcpy(mempcpy(content, memo->name, sizeof(memo->name)), result, size);
	mkdir(MEMOS, 0700);
	file_replace(path, content, sizeof(memo->name) + size);
}
