/* What a D-Bus call means to systemd. */
#pragma once

enum manager_use {
	MANAGER_UNKNOWN, /* so refused: the bus has many ways to run a program outside */
	MANAGER_QUERY,
	MANAGER_RELOAD,	 /* changes the manager itself */
	MANAGER_CONTROL, /* changes the units that its first argument names */
};

/* `operand` is the first argument if that is a string, else empty. */
enum manager_use manager_use_of(const char *destination, const char *interface, const char *member,
				const char *operand);
