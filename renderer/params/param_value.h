/* Reads, checks and writes one value of any kind but KIND_LIGHTS (see lights.h). `record` is the
 * struct that the row's offset points into. */
#pragma once

#include <jansson.h>

#include "renderer/params/param_table.h"

enum { VALUE_NUMBER_LIMIT = 16, VALUE_TEXT_SIZE = ID_SIZE, RANGE_TEXT_SIZE = 256 };

static inline void *param_place(const struct param *param, void *record)
{
    return (char *)record + param->offset;
}

static inline const void *param_value(const struct param *param, const void *record)
{
    return (const char *)record + param->offset;
}

bool param_read_text(const struct param *param, const char *text, size_t size, void *record,
                     struct error *err);
bool param_read_json(const struct param *param, const json_t *value, void *record,
                     struct error *err);
/* Gives every row that has an `initial` that value. */
void param_set_initial(const struct param *table, size_t count, void *record);

/* How many numbers the stored value has; 0 for the kinds that are not numbers. */
size_t param_number_count(const struct param *param);
void param_get_numbers(const struct param *param, const void *record, double *numbers);
/* Stores them unchecked. */
void param_put_numbers(const struct param *param, const double *numbers, void *record);

/* The one spelling of a value, which reads back exactly. */
void param_write_text(const struct param *param, const void *record, char text[VALUE_TEXT_SIZE]);
/* The caller owns the result. */
json_t *param_write_json(const struct param *param, const void *record);

/* The range in words, such as "a number from 0 to 12". */
void param_range_text(const struct param *param, char text[RANGE_TEXT_SIZE]);
/* Blames the parameter and gives its range. Returns false. */
bool param_refuse(const struct param *param, const char *text, size_t size, struct error *err);
