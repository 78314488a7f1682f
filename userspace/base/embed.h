/* Builds a file into the binary, as a string. The Makefile must name it as a prerequisite. */
#pragma once

#define EMBED(symbol, path)                                                          \
	__asm__(".pushsection .rodata\n" #symbol ": .incbin \"" path "\"\n.byte 0\n" \
		".popsection");                                                      \
	extern const char symbol[] __attribute__((visibility("hidden")))
