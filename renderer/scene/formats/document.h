/* The JSON that describes a SOG or glTF scene. */
#pragma once

#include <jansson.h>

#include "renderer/base/source.h"
#include "renderer/scene/splat.h"

/* Parses the whole source. The caller owns the result. `sink`, unless NULL, is told what memory
 * that takes. */
json_t *document_read(const struct source *source, const struct splat_sink *sink,
                      struct error *err);

/* The bytes of a `data:` URI in a document that was read from `file`, or from a part of it. They
 * last as long as both do. */
bool document_data_uri(const struct source *file, const char *uri, struct source *data,
                       struct error *err);

/* Whether `value` is a whole number from 0 to 2^53. If it is absent, `out` is left as it is and the
 * answer is `optional`. */
bool document_count(const json_t *value, bool optional, uint64_t *out);
/* Whether `value` is an array of exactly `count` numbers. */
bool document_numbers(const json_t *value, size_t count, double *out);
bool document_string_is(const json_t *value, const char *text);
