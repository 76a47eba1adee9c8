#include "renderer/params/param_value.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/json_text.h"
#include "renderer/params/request.h"

/* The fewest digits, of 15 to 17, that read back as the same double. */
static size_t write_number(double number, char *text, size_t size)
{
    int length = 0;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        length = snprintf(text, size, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    return (size_t)length;
}

static void write_numbers(const struct param *param, const void *record, char text[VALUE_TEXT_SIZE])
{
    double numbers[VALUE_NUMBER_LIMIT] = {0};
    param_get_numbers(param, record, numbers);
    size_t count = param_number_count(param);
    if (param->kind == KIND_SCALE && numbers[0] == numbers[1] && numbers[0] == numbers[2])
        count = 1;
    while (param->may_be_short && count > 1 && numbers[count - 1] == 0)
        count--;
    for (size_t i = 0, used = 0; i < count; i++) {
        if (i > 0)
            text[used++] = ',';
        used += write_number(numbers[i], text + used, VALUE_TEXT_SIZE - used);
    }
}

static void write_layers(uint32_t layers, char text[VALUE_TEXT_SIZE])
{
    text[0] = '\0';
    for (size_t mode = 0, used = 0; mode < MODE_LIMIT; mode++)
        if (layers >> mode & 1)
            used += (size_t)snprintf(text + used, VALUE_TEXT_SIZE - used, "%s%s", used ? "," : "",
                                     param_table[PARAM_MODE].words[mode]);
}

static const char *axis_word(const struct param *param, const double direction[3])
{
    for (int i = 0; i < 3; i++)
        if (fabs(direction[i]) == 1 && direction[(i + 1) % 3] == 0 && direction[(i + 2) % 3] == 0)
            return param->words[2 * i + (direction[i] < 0)];
    return NULL;
}

/* The value where it is spelt as one word; else NULL. */
static const char *value_word(const struct param *param, const void *value)
{
    switch (param->kind) {
    case KIND_BOOLEAN:
        return *(const bool *)value ? "true" : "false";
    case KIND_WORD:
        return param->words[*(const int *)value];
    case KIND_BACKGROUND: /* BACKGROUND_COLOR indexes the NULL after the words */
        return param->words[((const struct background *)value)->kind];
    case KIND_DIRECTION:
        return axis_word(param, value);
    case KIND_TEXT:
        return value;
    default:
        return NULL;
    }
}

void param_write_text(const struct param *param, const void *record, char text[VALUE_TEXT_SIZE])
{
    const void *value = param_value(param, record);
    const char *word = value_word(param, value);
    if (word) {
        memcpy(text, word, strlen(word) + 1);
    } else if (param->kind == KIND_LAYERS) {
        write_layers(*(const uint32_t *)value, text);
    } else if (param_number_count(param) > 0) {
        write_numbers(param, record, text);
    } else {
        const struct srgb8 *color =
            param->kind == KIND_BACKGROUND ? &((const struct background *)value)->color : value;
        snprintf(text, VALUE_TEXT_SIZE, "%02x%02x%02x", color->rgb[0], color->rgb[1],
                 color->rgb[2]);
    }
}

json_t *param_write_json(const struct param *param, const void *record)
{
    const void *value = param_value(param, record);
    size_t count = param_number_count(param);
    if (param->kind == KIND_BOOLEAN)
        return json_boolean(*(const bool *)value);
    if (param->kind == KIND_INTEGER)
        return json_integer(*(const int *)value);
    if (count == 1)
        return json_real(*(const double *)value);
    if (count > 1 && !value_word(param, value))
        return json_from_numbers(value, count);
    char text[VALUE_TEXT_SIZE];
    param_write_text(param, record, text);
    return json_string(text);
}

static void list_words(const struct param *param, char *text, size_t size)
{
    for (size_t i = 0, used = 0; param->words[i] && used < size; i++)
        used += (size_t)snprintf(text + used, size - used, "%s%s", i ? ", " : "", param->words[i]);
}

static void describe_bounds(const struct param *param, char *text, size_t size)
{
    if (param->kind == KIND_ANGLE && param->max == 2 * M_PI)
        snprintf(text, size, "from -2 pi to 2 pi");
    else if (param->kind == KIND_ANGLE && param->min == -M_PI / 2)
        snprintf(text, size, "from -pi/2 to pi/2");
    else
        snprintf(text, size, param->above_min ? "above %.7g, up to %.7g" : "from %.7g to %.7g",
                 param->min, param->max);
}

void param_degrees_text(const struct param *param, char text[RANGE_TEXT_SIZE])
{
    snprintf(text, RANGE_TEXT_SIZE,
             param->above_min ? "an angle above %gdeg, up to %gdeg"
                              : "an angle from %gdeg to %gdeg",
             param->min / M_PI * 180, param->max / M_PI * 180);
}

void param_range_text(const struct param *param, char text[RANGE_TEXT_SIZE])
{
    const size_t size = RANGE_TEXT_SIZE;
    char bounds[64];
    char words[200] = "";
    describe_bounds(param, bounds, sizeof bounds);
    if (param->words)
        list_words(param, words, sizeof words);
    switch (param->kind) {
    case KIND_INTEGER:
        snprintf(text, size, param->step > 0 ? "%.0f or %.0f" : "a whole number from %.0f to %.0f",
                 param->min, param->max);
        break;
    case KIND_NUMBER:
        snprintf(text, size, "a number %s", bounds);
        break;
    case KIND_ANGLE:
        snprintf(text, size, "an angle %s radians (degrees are written 45deg)", bounds);
        break;
    case KIND_VECTOR:
        snprintf(text, size, "%s%u numbers %s", param->may_be_short ? "up to " : "", param->size,
                 bounds);
        break;
    case KIND_SIZE:
        snprintf(text, size, "one or two numbers %s", bounds);
        break;
    case KIND_SCALE:
        snprintf(text, size, "one or three numbers %s", bounds);
        break;
    case KIND_POSE:
        snprintf(text, size,
                 "a rotation and a position by rows: 12 numbers, or 16 that end in 0,0,0,1");
        break;
    case KIND_MATRIX:
        snprintf(text, size,
                 "12 numbers by rows, or 16 that end in 0,0,0,1; not singular, and with factors "
                 "from %g to %g that differ by no more than that",
                 1 / FACTOR_LIMIT, FACTOR_LIMIT);
        break;
    case KIND_DIRECTION:
        snprintf(text, size, "%s or three numbers that are not all 0", words);
        break;
    case KIND_BOOLEAN:
        snprintf(text, size, "true, false, 1 or 0");
        break;
    case KIND_WORD:
        if (param->numbered_words)
            snprintf(text, size, "one of %s (the first %u also as 0 to %u)", words,
                     param->numbered_words, param->numbered_words - 1);
        else
            snprintf(text, size, "one of %s", words);
        break;
    case KIND_COLOR:
        snprintf(text, size, "an sRGB colour as RRGGBB");
        break;
    case KIND_BACKGROUND:
        snprintf(text, size, "%s or an sRGB colour as RRGGBB", words);
        break;
    case KIND_TEXT:
        snprintf(text, size, "text of 1 to %d bytes", ID_SIZE - 1);
        break;
    case KIND_LAYERS:
        snprintf(text, size, "a list of values of mode, such as captured,depth,alpha");
        break;
    case KIND_KEYS:
        snprintf(text, size, "a JSON array of 1 to %d objects of parameters", KEY_LIMIT);
        break;
    case KIND_LIGHTS:
    case KIND_OBJECTS:
        snprintf(text, size, "a JSON array of up to %u objects, each with a %s", param->size,
                 param->kind == KIND_LIGHTS ? "type" : "scene");
        break;
    }
}
