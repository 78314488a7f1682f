/* A file that a verb writes. It is the caller's alone, and appears whole or not at all. */
#pragma once

/* All zeros is a closed one. */
struct output_file {
	const char *path;
	char *draft; /* NULL where the bytes go straight to their place */
	int fd;
};

/* NULL and "-" stand for standard output. */
int output_file_open(struct output_file *file, const char *path);
int output_file_finish(struct output_file *file);
/* Takes back a file that was not finished. */
void output_file_close(struct output_file *file);
