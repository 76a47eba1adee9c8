#include "renderer/base/json_text.h"

#include "renderer/base/json_parse.h"

json_t *json_text_parse(const void *data, size_t size, json_error_t *fault)
{
    return json_parse(data, size, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, fault);
}

size_t json_read_numbers(const json_t *list, double *numbers, size_t limit)
{
    size_t columns = json_array_size(json_array_get(list, 0));
    size_t count = json_array_size(list) * (columns ? columns : 1);
    if (count > limit)
        return 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *row = columns ? json_array_get(list, i / columns) : list;
        const json_t *item = json_array_get(row, columns ? i % columns : i);
        if (!json_is_number(item) || (columns && json_array_size(row) != columns))
            return 0;
        numbers[i] = json_number_value(item);
    }
    return count;
}

json_t *json_from_numbers(const double *numbers, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        if (json_array_append_new(list, json_real(numbers[i] + 0.0)) != 0) {
            json_decref(list);
            return NULL;
        }
    return list;
}
