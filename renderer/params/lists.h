/* The parameters whose value is a JSON array of members: `lights` and `objects`. */
#pragma once

#include <jansson.h>

#include "renderer/params/param_table.h"

static inline bool param_is_list(const struct param *param)
{
    return param->kind == KIND_LIGHTS || param->kind == KIND_OBJECTS;
}

/* Whether it is JSON even in a query. */
static inline bool param_is_json(const struct param *param)
{
    return param_is_list(param) || param->kind == KIND_KEYS;
}

/* Into a list that is still empty. */
bool list_read(const struct param *param, const json_t *list, struct frame_params *params,
               struct error *err);

/* JSON text that reads back exactly. The caller frees it; NULL means no memory. */
char *list_write_text(const struct param *param, const struct frame_params *params);
