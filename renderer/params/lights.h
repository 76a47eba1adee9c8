/* The `lights` parameter: a JSON array of objects whose members are the rows of light_table. */
#pragma once

#include <jansson.h>

#include "renderer/params/params.h"

bool lights_read_text(const char *text, size_t size, struct extra_lights *lights,
                      struct error *err);
bool lights_read_json(const json_t *list, struct extra_lights *lights, struct error *err);

/* JSON text that reads back exactly. The caller frees it; NULL means no memory. */
char *lights_write_text(const struct extra_lights *lights);
