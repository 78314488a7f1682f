#pragma once

/* The Makefile reads it from here. */
#define DRIFTGATE_VERSION "0.1.0"
