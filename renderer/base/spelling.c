#include "renderer/base/spelling.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "renderer/base/numbers.h"

enum { NAME_LIMIT = 63, SLIP_LIMIT = 2, SHORTEST_PART = 3 };

/* Insertions, deletions, replacements and swaps of neighbours; letter case is free. */
static size_t edit_distance(const char *typed, const char *known)
{
    size_t rows = strnlen(typed, NAME_LIMIT);
    size_t columns = strnlen(known, NAME_LIMIT);
    uint8_t cost[NAME_LIMIT + 1][NAME_LIMIT + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t least = i + j;
            if (i > 0 && j > 0) {
                bool same = tolower((unsigned char)typed[i - 1]) == known[j - 1];
                least = min_u64(cost[i - 1][j], cost[i][j - 1]) + 1;
                least = min_u64(least, cost[i - 1][j - 1] + (same ? 0U : 1U));
            }
            if (i > 1 && j > 1 && typed[i - 1] == known[j - 2] && typed[i - 2] == known[j - 1])
                least = min_u64(least, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)least;
        }
    return cost[rows][columns];
}

void spelling_offer(struct spelling *spelling, const char *known)
{
    const char *typed = spelling->typed;
    size_t distance = edit_distance(typed, known);
    if (distance > min_u64((strlen(typed) + 1) / 3, SLIP_LIMIT)) {
        /* Failing a near miss, a name that holds what was typed, or is held in it. */
        if (min_u64(strlen(typed), strlen(known)) < SHORTEST_PART ||
            (!strcasestr(known, typed) && !strcasestr(typed, known)))
            return;
        distance += SLIP_LIMIT;
    }
    if (!spelling->nearest || distance < spelling->distance) {
        spelling->nearest = known;
        spelling->distance = distance;
    }
}
