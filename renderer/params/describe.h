/* The parameter table as JSON and as Markdown. The caller owns the JSON; NULL means no memory. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "renderer/params/param_table.h"

/* A JSON Schema of one value: `type`, `description`, and where they apply `minimum` (or
 * `exclusiveMinimum`), `maximum`, `enum`, `pattern`, `items` and `default`. Beside them:
 * - x-group: the row's group
 * - x-kind: its `enum param_kind`, in lower case
 * - x-words: the words that a direction or a background may also be
 * - x-default: words on a default that depends on the scene or on other parameters
 * - x-relights: true if naming it turns a capture from `captured` to `combined`
 * - x-conflicts: the parameters that a request may not name beside it
 * - x-default-rule: its default is `value` if a request names any of `with` and none of `unless` */
json_t *param_schema(const struct param *param);

/* Writes docs/parameters.md. */
void param_table_write_markdown(FILE *out);
