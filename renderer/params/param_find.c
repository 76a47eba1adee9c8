#include "renderer/params/param_table.h"

#include <stdio.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/base/spelling.h"

const struct param *param_find(const struct param *table, size_t count, const char *name,
                               size_t name_size, struct error *err)
{
    for (size_t i = 0; i < count; i++)
        if (strlen(table[i].name) == name_size && memcmp(table[i].name, name, name_size) == 0)
            return &table[i];

    char typed[sizeof err->field] = {0};
    for (size_t i = 0; i < min_u64(name_size, sizeof typed - 1); i++)
        typed[i] = (char)(name[i] ? name[i] : '?');
    struct spelling spelling = {.typed = typed};
    for (size_t i = 0; i < count; i++)
        spelling_offer(&spelling, table[i].name);
    if (spelling.nearest) {
        error_set_field(err, typed, "unknown parameter \"%s\"; did you mean \"%s\"?", typed,
                        spelling.nearest);
        return NULL;
    }
    char known[sizeof err->message * 3 / 4] = "";
    for (size_t i = 0, used = 0; i < count && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                                 table[i].name);
    error_set_field(err, typed, "unknown parameter \"%s\"; the names are %s", typed, known);
    return NULL;
}
