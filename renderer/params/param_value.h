/* Reads, checks and writes one value of any kind but the lists and KIND_KEYS (see lists.h
 * and keys.h). `record` is the struct that the row's offset points into. */
#pragma once

#include <jansson.h>
#include <string.h>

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

/* How many numbers the stored value has; 0 for the kinds that are not numbers. */
static inline size_t param_number_count(const struct param *param)
{
    switch (param->kind) {
    case KIND_INTEGER:
    case KIND_NUMBER:
    case KIND_ANGLE:
        return 1;
    case KIND_VECTOR:
        return param->size;
    case KIND_SIZE:
        return 2;
    case KIND_SCALE:
    case KIND_DIRECTION:
        return 3;
    case KIND_POSE:
    case KIND_MATRIX:
        return 12;
    default:
        return 0;
    }
}

static inline void param_get_numbers(const struct param *param, const void *record, double *numbers)
{
    if (param->kind == KIND_INTEGER)
        numbers[0] = *(const int *)param_value(param, record);
    else
        memcpy(numbers, param_value(param, record), param_number_count(param) * sizeof *numbers);
}

/* Stores them unchecked. */
static inline void param_put_numbers(const struct param *param, const double *numbers, void *record)
{
    if (param->kind == KIND_INTEGER) {
        *(int *)param_place(param, record) = (int)numbers[0];
        return;
    }
    double *place = param_place(param, record);
    for (size_t i = 0; i < param_number_count(param); i++)
        place[i] = numbers[i] + 0.0; /* so that zero has one spelling */
}

/* 0 for KIND_OBJECTS, most of which is unused: see objects_copy(). */
static inline size_t param_value_size(const struct param *param)
{
    switch (param->kind) {
    case KIND_INTEGER:
    case KIND_WORD:
        return sizeof(int);
    case KIND_LAYERS:
        return sizeof(uint32_t);
    case KIND_BOOLEAN:
        return sizeof(bool);
    case KIND_COLOR:
        return sizeof(struct srgb8);
    case KIND_BACKGROUND:
        return sizeof(struct background);
    case KIND_TEXT:
        return ID_SIZE;
    case KIND_LIGHTS:
        return sizeof(struct extra_lights);
    default:
        return param_number_count(param) * sizeof(double);
    }
}

bool param_read_text(const struct param *param, const char *text, size_t size, void *record,
                     struct error *err);
bool param_read_json(const struct param *param, const json_t *value, void *record,
                     struct error *err);
/* Refuses a box whose corners are the wrong way round. */
bool param_check_crop(const double box[6], struct error *err);
/* Gives every row that has an `initial` that value. */
void param_set_initial(const struct param *table, size_t count, void *record);

/* The one spelling of a value, which reads back exactly. */
void param_write_text(const struct param *param, const void *record, char text[VALUE_TEXT_SIZE]);
/* The caller owns the result. */
json_t *param_write_json(const struct param *param, const void *record);

/* The range in words, such as "a number from 0 to 12". */
void param_range_text(const struct param *param, char text[RANGE_TEXT_SIZE]);
/* The range of an angle, in degrees. */
void param_degrees_text(const struct param *param, char text[RANGE_TEXT_SIZE]);
