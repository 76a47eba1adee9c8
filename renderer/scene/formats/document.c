#include "renderer/scene/formats/document.h"

#include <math.h>
#include <string.h>

#include "renderer/base/numbers.h"

/* The text may be long with embedded buffers, but a value costs jansson up to 250 bytes. */
enum { TEXT_LIMIT_MIB = 1024, VALUE_LIMIT = 1000000 };

static json_t *parse(const char *text, size_t size, struct error *err)
{
    size_t values = 0;
    for (const char *mark = text; (mark = strpbrk(mark, ",[{")); mark++)
        values++;
    if (strlen(text) < size || values > VALUE_LIMIT) {
        error_set(err, ERROR_UNREADABLE,
                  "the JSON has zero bytes, or more than the limit of %d values", VALUE_LIMIT);
        return NULL;
    }
    json_error_t fault;
    json_t *root = json_loadb(text, size, 0, &fault);
    if (root)
        return root;
    if (json_error_code(&fault) == json_error_premature_end_of_input ||
        (size_t)fault.position + 4 > size)
        (void)damaged(err, "its JSON stops before its end");
    else
        error_set(err, ERROR_UNREADABLE, "the JSON is not valid at line %d: %s", fault.line,
                  fault.text);
    return NULL;
}

json_t *document_read(const struct source *source, struct error *err)
{
    struct bytes bytes = {0};
    json_t *root = NULL;
    if (source->size > TEXT_LIMIT_MIB * MIB) {
        error_set(err, ERROR_UNREADABLE, "the JSON is longer than the limit of %d MiB; use .glb",
                  TEXT_LIMIT_MIB);
    } else if (source_load(source, 0, source->size, &bytes, err)) {
        const char *text = (const char *)bytes.data;
        size_t start = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
        while (bytes.size > start && text[bytes.size - 1] == '\0') /* some GLB writers pad so */
            bytes.size--;
        root = parse(text + start, bytes.size - start, err);
    }
    bytes_free(&bytes);
    return root;
}

bool document_count(const json_t *value, bool optional, uint64_t *out)
{
    if (!value)
        return optional;
    double number = json_number_value(value);
    if (!json_is_number(value) || number < 0 || number > 0x1p53 || number != floor(number))
        return false;
    *out = (uint64_t)number;
    return true;
}

bool document_numbers(const json_t *value, size_t count, double *out)
{
    if (json_array_size(value) != count)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!json_is_number(json_array_get(value, i)))
            return false;
        out[i] = json_number_value(json_array_get(value, i));
    }
    return true;
}

bool document_string_is(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}
