#pragma once

#include <stdint.h>

/* Above 0, and never the same twice in a process, as an address may be: caches can key on it. */
uint64_t serial_next(void);
