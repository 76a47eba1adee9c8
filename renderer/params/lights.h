/* The members of `lights`, whose fields are the rows of light_table. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "renderer/params/params.h"

/* Reads one more into a list that has room for it. */
bool lights_add(struct extra_lights *lights, json_t *member, struct error *err);

/* As JSON that reads back exactly. False means no memory. */
bool lights_write_one(const struct extra_lights *lights, int index, FILE *out);
