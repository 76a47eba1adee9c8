#include "renderer/base/json_parse.h"

#include <string.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

json_t *json_parse(const void *data, size_t size, size_t flags, json_error_t *fault)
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
    json_t *root = json_loadb(text + skip, size - skip, flags, fault);
    fault->position += (int)skip;
    return root;
}

bool json_check_value_count(const void *data, size_t size, unsigned millions, struct error *err)
{
    const char *text = data;
    size_t values = 0;
    for (size_t i = 0; i < size; i++)
        values += text[i] == ',' || text[i] == '[' || text[i] == '{';
    return values <= (size_t)millions * 1000000 ||
           error_set(err, ERROR_UNREADABLE, "the JSON has more than the limit of %u million values",
                     millions);
}
