#include "renderer/frame/param_table.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "renderer/base/numbers.h"

enum { NAME_LIMIT = 63 };

/* Insertions, deletions, replacements and swaps of neighbours; letter case is free. */
static size_t edit_distance(const char *typed, const char *known)
{
    size_t rows = strlen(typed);
    size_t columns = strlen(known);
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

/* The name that is a few slips away, else one that holds or is held in what was typed. */
static const char *suggest(const struct param *table, size_t count, const char *typed)
{
    const char *best = NULL;
    size_t best_distance = min_u64(strlen(typed) / 3 + 1, 3) + (strlen(typed) == 2 ? 1 : 0);
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(typed, table[i].name);
        if (distance < best_distance) {
            best = table[i].name;
            best_distance = distance;
        }
    }
    for (size_t i = 0; i < count && !best; i++) {
        const char *known = table[i].name;
        if (min_u64(strlen(typed), strlen(known)) >= 3 &&
            (strcasestr(known, typed) || strcasestr(typed, known)))
            best = known;
    }
    return best;
}

const struct param *param_find(const struct param *table, size_t count, const char *name,
                               size_t name_size, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        if (strlen(table[i].name) == name_size && memcmp(table[i].name, name, name_size) == 0)
            return &table[i];

    char typed[NAME_LIMIT + 1] = {0};
    for (size_t i = 0; i < min_u64(name_size, NAME_LIMIT); i++)
        typed[i] = (char)(name[i] ? name[i] : '?');
    const char *nearest = suggest(table, count, typed);
    if (nearest) {
        error_set_field(err, typed, "unknown parameter \"%s\"; did you mean \"%s\"?", typed,
                        nearest);
        return NULL;
    }
    char known[sizeof err->message * 3 / 4] = "";
    for (size_t i = 0, used = 0; i < count && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                                 table[i].name);
    error_set_field(err, typed, "unknown parameter \"%s\"; the names are %s", typed, known);
    return NULL;
}
