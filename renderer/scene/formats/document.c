#include "renderer/scene/formats/document.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/json_parse.h"
#include "renderer/base/numbers.h"

/* The text may be long with embedded buffers. */
enum { TEXT_LIMIT_MIB = 1024, VALUE_LIMIT_MILLIONS = 1 };

#define BASE64_MARKER ";base64,"
#define LIFTED_MARKER ";lifted,"
enum { LIFTED_SIZE = 64 }; /* room for that marker and two numbers */

static size_t unpadded_length(const char *base64, size_t length)
{
    while (length > 0 && base64[length - 1] == '=')
        length--;
    return length;
}

static json_t *parse(const char *text, size_t size, struct error *err)
{
    json_error_t fault;
    json_t *root = json_parse(text, size, 0, &fault);
    if (root)
        return root;
    if (json_error_code(&fault) == json_error_premature_end_of_input ||
        (size_t)fault.position + 4 > size)
        damaged(err, "its JSON stops before its end");
    else
        error_set(err, ERROR_UNREADABLE, "the JSON is not valid at line %d: %s", fault.line,
                  fault.text);
    return NULL;
}

/* jansson takes 20 ns for each byte of a string. So the payload of a long data URI is cut out of
 * the text, which then says where in the file it lies. Returns the text's new size. */
static size_t lift_payloads(char *text, size_t size, uint64_t file_offset)
{
    const char *end = text + size;
    const char *rest = text;
    char *out = text;
    for (const char *next = text, *marker;
         (marker = memmem(next, end - next, BASE64_MARKER, strlen(BASE64_MARKER)));) {
        const char *payload = marker + strlen(BASE64_MARKER);
        next = payload + strcspn(payload, "\"\\");
        if (*next != '"' || next - payload < LIFTED_SIZE)
            continue;
        size_t length = unpadded_length(payload, next - payload);
        memmove(out, rest, marker - rest);
        out += marker - rest;
        out += snprintf(out, LIFTED_SIZE, LIFTED_MARKER "%" PRIu64 ",%zu",
                        file_offset + (payload - text), length);
        rest = next;
    }
    memmove(out, rest, end - rest);
    out[end - rest] = '\0';
    return out - text + (end - rest);
}

bool document_data_uri(const struct source *file, const char *uri, struct source *data,
                       struct error *err)
{
    const char *lifted = strstr(uri, LIFTED_MARKER);
    const char *payload = strstr(uri, BASE64_MARKER);
    struct source text = {.fd = -1};
    if (lifted) {
        char *comma = NULL;
        uint64_t offset = strtoull(lifted + strlen(LIFTED_MARKER), &comma, 10);
        if (!source_slice(file, offset, strtoull(comma + (*comma == ','), NULL, 10), &text, err))
            return false;
    } else if (payload) {
        payload += strlen(BASE64_MARKER);
        text.memory = (const uint8_t *)payload;
        text.size = unpadded_length(payload, strlen(payload));
    } else {
        return unreadable(err, "a data URI is not in base64");
    }
    *data = source_of_base64(&text);
    return true;
}

static bool expect_text(const struct splat_sink *sink, uint64_t bytes, struct error *err)
{
    return !sink || !sink->expect_text || sink->expect_text(sink->context, bytes, err);
}

/* Keeps only what is to be parsed. */
static bool load_text(const struct source *source, struct bytes *text, struct error *err)
{
    if (!source_load(source, 0, source->size, text, err))
        return false;
    text->size = lift_payloads((char *)text->data, text->size, source->start);
    while (text->size > 0 && text->data[text->size - 1] == '\0') /* some GLB writers pad so */
        text->size--;
    uint8_t *shrunk = realloc(text->data, text->size + 1);
    if (shrunk)
        *text = (struct bytes){.data = shrunk, .size = text->size, .capacity = text->size + 1};
    return true;
}

/* Beside the text, jansson holds each string once, and the longest twice while it reads it. */
static uint64_t parsing_bytes(const struct bytes *text)
{
    return 4 * (uint64_t)text->size + JSON_VALUE_BYTES * json_count_values(text->data, text->size);
}

json_t *document_read(const struct source *source, const struct splat_sink *sink, struct error *err)
{
    if (source->size > TEXT_LIMIT_MIB * MIB) {
        error_set(err, ERROR_UNREADABLE, "the JSON is longer than the limit of %d MiB; use .glb",
                  TEXT_LIMIT_MIB);
        return NULL;
    }
    struct bytes text = {0};
    bool is_ready = expect_text(sink, source->size, err) && load_text(source, &text, err) &&
                    json_check_value_count(text.data, text.size, VALUE_LIMIT_MILLIONS, err) &&
                    expect_text(sink, parsing_bytes(&text), err);
    json_t *root = is_ready ? parse((const char *)text.data, text.size, err) : NULL;
    bytes_free(&text);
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
