/* One member of `lights` or `objects`: a JSON object whose names are the rows of a table. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "renderer/params/param_table.h"

/* Gives the other fields their defaults, and `given` a bit for each row that it names. */
bool member_read(json_t *member, const struct param *table, size_t count, void *record,
                 uint32_t *given, struct error *err);

/* Writes the rows that `shown` has a bit for, so that they read back exactly. False means no
 * memory. */
bool member_write(const struct param *table, uint32_t shown, const void *record, FILE *out);
