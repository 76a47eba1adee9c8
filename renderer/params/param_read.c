#include "renderer/params/param_value.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "renderer/base/geometry.h"
#include "renderer/base/json_text.h"
#include "renderer/base/numbers.h"

enum { QUOTE_LIMIT = 80, HEX_DIGITS = 6 };

/* Blames the parameter and gives its range, in the unit of `text`. Returns false. */
static bool param_refuse(const struct param *param, const char *text, size_t size,
                         struct error *err)
{
    char range[RANGE_TEXT_SIZE];
    bool in_degrees = false;
    for (size_t i = 0; i + 3 <= size; i++)
        in_degrees = in_degrees || strncasecmp(text + i, "deg", 3) == 0;
    if (param->kind == KIND_ANGLE && in_degrees)
        param_degrees_text(param, range);
    else
        param_range_text(param, range);
    return error_set_field(err, param->name, "%s must be %s, not \"%.*s%s\"", param->name, range,
                           (int)min_u64(size, QUOTE_LIMIT), text, size > QUOTE_LIMIT ? "..." : "");
}

static bool in_range(const struct param *param, double number)
{
    bool above = param->above_min ? number > param->min : number >= param->min;
    if (!above || !(number <= param->max))
        return false;
    return param->kind != KIND_INTEGER || fmod(number, fmax(param->step, 1)) == 0;
}

/* Singular matrices fail, and those that floats would make so. */
static bool has_usable_inverse(struct m3 matrix)
{
    double growth = m3_size(matrix), shrinkage = m3_size(m3_inverse(matrix));
    return growth <= FACTOR_LIMIT && shrinkage <= FACTOR_LIMIT &&
           growth * shrinkage <= FACTOR_LIMIT;
}

static bool store_numbers(const struct param *param, double numbers[VALUE_NUMBER_LIMIT],
                          size_t count, void *record)
{
    if ((param->kind == KIND_SCALE || param->kind == KIND_SIZE) && count == 1) {
        numbers[1] = numbers[2] = numbers[0];
        count = param_number_count(param);
    }
    if (param_number_count(param) == 12 && count == 16 && pose_has_last_row(numbers))
        count = 12;
    for (; param->may_be_short && count > 0 && count < param->size; count++)
        numbers[count] = 0;
    if (count == 0 || count != param_number_count(param))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!in_range(param, numbers[i]))
            return false;
    if (param->kind == KIND_DIRECTION && !v3_has_direction(v3_load(numbers)))
        return false;
    if (param->kind == KIND_POSE && !axes_are_square(pose_axes(numbers)))
        return false;
    if (param->kind == KIND_MATRIX && !has_usable_inverse(pose_axes(numbers)))
        return false;
    param_put_numbers(param, numbers, record);
    return true;
}

/* Decimal numbers between commas. Returns how many, or 0 for anything else. */
static size_t scan_numbers(const char *text, bool angle, double numbers[VALUE_NUMBER_LIMIT])
{
    for (size_t count = 0; count < VALUE_NUMBER_LIMIT; text++) {
        text += strspn(text, " ");
        char *end = NULL;
        double number = strtod(text, &end);
        /* strtod also takes hexadecimal, "inf" and "nan". */
        if (end == text || end != text + strspn(text, "0123456789+-.eE"))
            return 0;
        text = end;
        if (angle && strncasecmp(text, "deg", 3) == 0) {
            number = number / 180 * M_PI;
            text += 3;
        }
        numbers[count++] = number;
        text += strspn(text, " ");
        if (*text != ',')
            return *text ? 0 : count;
    }
    return 0;
}

static int find_word(const struct param *param, const char *text)
{
    for (int i = 0; param->words && param->words[i]; i++)
        if (strcasecmp(param->words[i], text) == 0)
            return i;
    bool numbered = text[0] >= '0' && text[0] < (int)('0' + param->numbered_words) && !text[1];
    return numbered ? text[0] - '0' : -1;
}

static bool scan_color(const char *text, struct srgb8 *color)
{
    text += text[0] == '#';
    if (strspn(text, "0123456789abcdefABCDEF") != HEX_DIGITS || text[HEX_DIGITS])
        return false;
    unsigned long value = strtoul(text, NULL, 16);
    *color = (struct srgb8){{(uint8_t)(value >> 16), (uint8_t)(value >> 8), (uint8_t)value}};
    return true;
}

static bool scan_boolean(const char *text, bool *value)
{
    *value = strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    return *value || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0;
}

static bool add_layer(const char *word, uint32_t *layers)
{
    int mode = word ? find_word(&param_table[PARAM_MODE], word) : -1;
    if (mode >= 0)
        *layers |= 1U << mode;
    return mode >= 0;
}

static bool scan_layers(const char *text, uint32_t *layers)
{
    char words[VALUE_TEXT_SIZE], *rest = NULL;
    memcpy(words, text, strlen(text) + 1);
    *layers = 0;
    for (char *word = strtok_r(words, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest))
        if (!add_layer(word, layers))
            return false;
    return *layers != 0;
}

static bool take_json_layers(const json_t *list, uint32_t *layers)
{
    *layers = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!add_layer(json_string_value(json_array_get(list, i)), layers))
            return false;
    return *layers != 0;
}

static bool scan_value(const struct param *param, const char *text, void *record)
{
    void *place = param_place(param, record);
    int word = find_word(param, text);
    double numbers[VALUE_NUMBER_LIMIT] = {0};
    switch (param->kind) {
    case KIND_BOOLEAN:
        return scan_boolean(text, place);
    case KIND_WORD:
        *(int *)place = word;
        return word >= 0;
    case KIND_LAYERS:
        return scan_layers(text, place);
    case KIND_COLOR:
        return scan_color(text, place);
    case KIND_BACKGROUND: {
        struct background *background = place;
        *background = (struct background){.kind = word >= 0 ? word : BACKGROUND_COLOR};
        return word >= 0 || scan_color(text, &background->color);
    }
    case KIND_TEXT:
        memcpy(place, text, strlen(text) + 1);
        return text[0] != '\0';
    default:
        if (word < 0) {
            bool may_be_angle = param->kind == KIND_ANGLE || param->kind == KIND_SIZE;
            return store_numbers(param, numbers, scan_numbers(text, may_be_angle, numbers), record);
        }
        numbers[word / 2] = word % 2 ? -1 : 1; /* x, -x, y, -y, z, -z */
        return store_numbers(param, numbers, 3, record);
    }
}

bool param_read_text(const struct param *param, const char *text, size_t size, void *record,
                     struct error *err)
{
    char terminated[VALUE_TEXT_SIZE];
    if (size >= sizeof terminated)
        return error_set_field(err, param->name, "%s is longer than the limit of %zu bytes",
                               param->name, sizeof terminated - 1);
    if (memchr(text, '\0', size))
        return error_set_field(err, param->name, "%s holds a NUL byte", param->name);
    memcpy(terminated, text, size);
    terminated[size] = '\0';
    return scan_value(param, terminated, record) || param_refuse(param, text, size, err);
}

static bool take_json_number(const struct param *param, double number, void *record)
{
    if (param->kind == KIND_WORD || param->kind == KIND_BOOLEAN) {
        bool is_digit = number >= 0 && number <= 9 && number == floor(number);
        return is_digit && scan_value(param, (char[]){(char)('0' + (int)number), '\0'}, record);
    }
    double numbers[VALUE_NUMBER_LIMIT] = {number};
    return store_numbers(param, numbers, 1, record);
}

static bool take_json(const struct param *param, const json_t *value, void *record)
{
    if (param->kind == KIND_LAYERS)
        return take_json_layers(value, param_place(param, record));
    if (json_is_number(value))
        return take_json_number(param, json_number_value(value), record);
    if (json_is_boolean(value) && param->kind == KIND_BOOLEAN) {
        *(bool *)param_place(param, record) = json_is_true(value);
        return true;
    }
    double numbers[VALUE_NUMBER_LIMIT];
    size_t count = json_read_numbers(value, numbers, VALUE_NUMBER_LIMIT);
    return param_number_count(param) > 1 && store_numbers(param, numbers, count, record);
}

bool param_read_json(const struct param *param, const json_t *value, void *record,
                     struct error *err)
{
    if (json_is_string(value))
        return param_read_text(param, json_string_value(value), json_string_length(value), record,
                               err);
    if (take_json(param, value, record))
        return true;
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
    if (!text)
        return error_out_of_memory(err);
    param_refuse(param, text, strlen(text), err);
    free(text);
    return false;
}

bool param_check_crop(const double box[6], struct error *err)
{
    for (int i = 0; i < 3; i++)
        if (box[i] > box[i + 3])
            return error_set_field(err, "crop",
                                   "crop must be a box's least corner and then its greatest, but "
                                   "%c runs from %g to %g",
                                   "xyz"[i], box[i], box[i + 3]);
    return true;
}

void param_set_initial(const struct param *table, size_t count, void *record)
{
    for (size_t i = 0; i < count; i++)
        if (table[i].initial)
            scan_value(&table[i], table[i].initial, record);
}
