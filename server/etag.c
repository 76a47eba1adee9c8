#include "server/etag.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct etag etag_of_hash(uint64_t hash)
{
    struct etag etag;
    snprintf(etag.text, sizeof etag.text, "\"%016" PRIx64 "\"", hash);
    return etag;
}

static bool names(const char *list, const struct etag *current, bool accepts_weak)
{
    if (!current->text[0])
        return false;
    for (const char *found = list; (found = strstr(found, current->text)); found++)
        if (accepts_weak || found == list || found[-1] != '/')
            return true;
    return strcmp(list, "*") == 0;
}

bool conditions_pass_if_match(const struct conditions *conditions, const struct etag *current)
{
    return !conditions->if_match || names(conditions->if_match, current, false);
}

bool conditions_pass_if_none_match(const struct conditions *conditions, const struct etag *current)
{
    return !conditions->if_none_match || !names(conditions->if_none_match, current, true);
}
