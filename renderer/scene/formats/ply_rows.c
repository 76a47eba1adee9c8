#include "renderer/scene/formats/ply_rows.h"

#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/scene/formats/ply_value.h"
#include "renderer/scene/formats/ply_walk.h"

enum { MEAN_ROW_LIMIT_KIB = 16 };

static bool is_native(const struct ply_element *element, enum ply_encoding encoding)
{
    for (uint32_t i = 0; i < element->property_count; i++)
        if (element->properties[i].type != PLY_F32)
            return false;
    return encoding == PLY_LITTLE_ENDIAN && !element->has_list;
}

static bool find_batches(struct ply_rows *rows, struct ply_walk *walk, struct error *err)
{
    const struct ply_element *element = rows->element;
    if (rows->encoding != PLY_ASCII &&
        !source_check(rows->source, walk->offset, element->count * element->row_size, err))
        return false;
    uint64_t *offset = rows->offsets;
    *offset = walk->offset;
    for (uint64_t first = 0; first < element->count; first += BATCH_SPLATS) {
        if (!ply_walk_rows(walk, element, min_u64(element->count - first, BATCH_SPLATS), err))
            return false;
        if (walk->offset - *offset > KIB * BATCH_SPLATS * MEAN_ROW_LIMIT_KIB)
            return unreadable(err, "the PLY rows are longer than the limit of %d KiB",
                              MEAN_ROW_LIMIT_KIB);
        *++offset = walk->offset;
    }
    return true;
}

bool ply_rows_open(struct ply_rows *rows, const struct source *source,
                   const struct ply_header *header, const struct ply_element *element,
                   struct error *err)
{
    *rows = (struct ply_rows){
        .source = source,
        .element = element,
        .encoding = header->encoding,
        .native = is_native(element, header->encoding),
        .offsets = calloc(divide_up(element->count, BATCH_SPLATS) + 1, sizeof *rows->offsets),
        .shifts = calloc(element->property_count + 1, sizeof *rows->shifts)};
    if (!rows->offsets || !rows->shifts)
        return error_out_of_memory(err);
    struct ply_walk walk = {
        .source = source, .encoding = header->encoding, .offset = header->body_offset};
    bool found = true;
    for (const struct ply_element *before = header->elements; found && before < element; before++)
        found = ply_walk_rows(&walk, before, before->count, err);
    found = found && find_batches(rows, &walk, err);
    bytes_free(&walk.window);
    return found;
}

void ply_rows_close(struct ply_rows *rows)
{
    free(rows->offsets);
    free(rows->shifts);
}

static bool convert_text(const struct ply_rows *rows, const struct batch *batch, float *out,
                         struct error *err)
{
    const struct ply_element *element = rows->element;
    const uint8_t *text = batch->input.data;
    for (uint32_t row = 0; row < batch->count; row++) {
        for (uint32_t i = 0; i < element->property_count; i++) {
            double value = 0;
            uint64_t items = 0;
            text = ply_text_value(text, &value, err);
            if (text && element->properties[i].is_list && !ply_list_length(value, &items, err))
                return false;
            for (; text && items > 0; items--)
                text = ply_text_value(text, &value, err);
            if (!text)
                return false;
            *out++ = (float)(value - rows->shifts[i]);
        }
    }
    return true;
}

/* The lengths were checked by the walk, but the file may have been rewritten since. */
static bool convert_binary(const struct ply_rows *rows, const struct batch *batch, float *out,
                           struct error *err)
{
    const struct ply_element *element = rows->element;
    const uint8_t *bytes = batch->input.data;
    uint64_t list_bytes = batch->input.size - (size_t)batch->count * element->row_size;
    bool swapped = rows->encoding == PLY_BIG_ENDIAN;
    for (uint32_t row = 0; row < batch->count; row++) {
        for (uint32_t i = 0; i < element->property_count; i++) {
            const struct ply_property *property = &element->properties[i];
            enum ply_type type = property->is_list ? property->length_type : property->type;
            double value = ply_binary_value(bytes, type, swapped);
            bytes += ply_type_size(type);
            *out++ = (float)(value - rows->shifts[i]);
            if (!property->is_list)
                continue;
            uint64_t items = 0;
            if (!ply_list_length(value, &items, err))
                return false;
            uint64_t size = items * ply_type_size(property->type);
            if (size > list_bytes)
                return incomplete(err, "inside a list");
            list_bytes -= size;
            bytes += size;
        }
    }
    return true;
}

const float *ply_rows_read(const struct ply_rows *rows, struct batch *batch, struct error *err)
{
    const uint64_t *offset = &rows->offsets[batch->first / BATCH_SPLATS];
    if (!source_load(rows->source, offset[0], offset[1] - offset[0], &batch->input, err))
        return NULL;
    if (rows->native)
        return (const float *)batch->input.data;
    size_t size = sizeof(float) * batch->count * rows->element->property_count;
    if (!bytes_reserve(&batch->staging, size, err))
        return NULL;
    float *out = (float *)batch->staging.data;
    bool converted = rows->encoding == PLY_ASCII ? convert_text(rows, batch, out, err)
                                                 : convert_binary(rows, batch, out, err);
    return converted ? out : NULL;
}
