/* Large zeroed arrays on huge pages: on a virtual machine, faulting in a scene 4 KiB at a time
 * takes longer than decoding it. */
#pragma once

#include <stddef.h>

#include "renderer/base/error.h"

void *pages_create(size_t size, struct error *err);
/* Accepts NULL. */
void pages_destroy(void *pages, size_t size);
