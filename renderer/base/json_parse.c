#include "renderer/base/json_parse.h"

#include <ctype.h>
#include <string.h>

#include "renderer/base/bytes.h"
#include "renderer/base/numbers.h"

json_t *json_parse(const void *data, size_t size, size_t flags, json_error_t *fault)
{
    const char *text = size ? data : "";
    /* jansson lets a NUL after a number pass. */
    if (memchr(text, '\0', size)) {
        *fault = (json_error_t){.line = 1, .text = "it holds NUL bytes; save it as UTF-8"};
        return NULL;
    }
    size_t skip = byte_order_mark_size(text, size);
    json_t *root = json_loadb(text + skip, size - skip, flags, fault);
    fault->position += (int)skip;
    return root;
}

/* The length of the NaN, Infinity or -Infinity that `text` starts with, or 0. */
static size_t non_finite_length(const char *text, size_t size)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (size >= strlen(words[i]) && memcmp(text, words[i], strlen(words[i])) == 0)
            return strlen(words[i]);
    return 0;
}

bool json_fault_is_non_finite(const void *data, size_t size, const json_error_t *fault)
{
    const char *text = data;
    size_t start = min_u64((size_t)fault->position, size); /* jansson is past the token */
    while (start > 0 && (isalpha((unsigned char)text[start - 1]) || text[start - 1] == '-'))
        start--;
    return non_finite_length(text + start, size - start) > 0;
}

/* The place after the byte at `at`, or after the whole string that starts there. */
static size_t step_over(const char *text, size_t size, size_t at)
{
    if (text[at] == '"')
        for (at++; at < size && text[at] != '"'; at++)
            at += text[at] == '\\';
    return at + 1;
}

int json_object_depth(const char *text, size_t size)
{
    int depth = 0;
    for (size_t i = 0; i < size; i = step_over(text, size, i))
        depth += (text[i] == '{') - (text[i] == '}');
    return depth;
}

void json_quote_non_finite(char *text, size_t size)
{
    for (size_t i = 0; i < size; i = step_over(text, size, i)) {
        size_t length = non_finite_length(text + i, size - i);
        if (length > 0)
            text[i] = text[i + length - 1] = '"';
    }
}

size_t json_count_values(const void *data, size_t size)
{
    const char *text = data;
    size_t values = 0;
    for (size_t i = 0; i < size; i++)
        values += text[i] == ',' || text[i] == '[' || text[i] == '{';
    return values;
}

bool json_check_value_count(const void *data, size_t size, unsigned millions, struct error *err)
{
    return json_count_values(data, size) <= (size_t)millions * 1000000 ||
           error_set(err, ERROR_UNREADABLE, "the JSON has more than the limit of %u million values",
                     millions);
}
