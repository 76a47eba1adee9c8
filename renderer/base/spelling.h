/* "Did you mean" for misspelt names. */
#pragma once

#include <stddef.h>

/* Offer it each known name in turn; `nearest` is then the one to suggest, or NULL. Start from
 * `{.typed = ...}`. */
struct spelling {
    const char *typed;
    const char *nearest;
    size_t distance;
};

void spelling_offer(struct spelling *spelling, const char *known);
