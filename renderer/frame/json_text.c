#include "renderer/frame/json_text.h"

#include <string.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

json_t *json_text_parse(const void *data, size_t size, json_error_t *fault)
{
    const char *text = size ? data : "";
    /* jansson lets a NUL after a number pass. */
    if (memchr(text, '\0', size)) {
        *fault = (json_error_t){.line = 1, .text = "it holds NUL bytes; save it as UTF-8"};
        return NULL;
    }
    size_t skip = strlen(byte_order_mark);
    if (size < skip || memcmp(text, byte_order_mark, skip) != 0)
        skip = 0;
    json_t *root = json_loadb(text + skip, size - skip,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, fault);
    fault->position += (int)skip;
    return root;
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
