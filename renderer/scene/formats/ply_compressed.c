#include "renderer/scene/formats/ply_compressed.h"

#include "renderer/base/numbers.h"
#include "renderer/scene/formats/decode.h"
#include "renderer/scene/formats/ply_harmonics.h"
#include "renderer/scene/formats/ply_rows.h"

enum { GROUP_SPLATS = 256, SHAPE_LIMITS = 12, ALL_LIMITS = 18 };
enum { POSITION, ROTATION, SCALE, COLOR, WORD_COUNT };

/* An element with fixed rows, and the byte offsets in a row of the properties that are used. */
struct table {
    uint64_t start;
    uint32_t row_size;
    unsigned used;
    int offsets[SH_REST_LIMIT * 3];
};

struct layout {
    const struct source *source;
    uint64_t count;
    struct table groups, vertices, harmonics;
    float harmonic_of_byte[256];
};

struct range {
    float low[3], high[3];
};

static void unpack_vector(uint32_t word, const struct range *range, float out[3])
{
    out[0] = lerp(range->low[0], range->high[0], (float)(word >> 21) * (1.0F / 2047));
    out[1] = lerp(range->low[1], range->high[1], (float)(word >> 11 & 1023) * (1.0F / 1023));
    out[2] = lerp(range->low[2], range->high[2], (float)(word & 2047) * (1.0F / 2047));
}

static void unpack_splat(const uint32_t words[WORD_COUNT], const struct range ranges[3],
                         struct splat *splat)
{
    float three[3];
    unpack_vector(words[POSITION], &ranges[0], splat->position);
    unpack_vector(words[SCALE], &ranges[1], splat->scale);
    for (int i = 0; i < 3; i++) {
        float color = (float)(words[COLOR] >> (24 - 8 * i) & 255) * (1.0F / 255);
        float component = (float)(words[ROTATION] >> (20 - 10 * i) & 1023) * (1.0F / 1023);
        splat->scale[i] = expf(splat->scale[i]);
        splat->dc[i] = dc_of_color(lerp(ranges[2].low[i], ranges[2].high[i], color));
        three[i] = (component - 0.5F) * (float)M_SQRT2;
    }
    quaternion_of_three(three, words[ROTATION] >> 30, splat->rotation);
    splat->opacity = (float)(words[COLOR] & 255) / 255;
}

static bool load_rows(const struct layout *layout, const struct table *table, uint64_t first,
                      uint64_t count, struct bytes *out, struct error *err)
{
    return source_load(layout->source, table->start + first * table->row_size,
                       count * table->row_size, out, err);
}

static void gather_words(const struct table *table, const struct bytes *rows, size_t row, void *out)
{
    for (size_t i = 0; i < table->used; i++)
        memcpy((uint8_t *)out + 4 * i, rows->data + row * table->row_size + table->offsets[i], 4);
}

static bool decode_harmonics(const struct layout *layout, struct batch *batch, struct error *err)
{
    const struct table *table = &layout->harmonics;
    if (!load_rows(layout, table, batch->first, batch->count, &batch->input, err) ||
        !batch_check_written(batch, layout->source, layout->count, err))
        return false;
    const uint8_t *row = batch->input.data;
    for (uint32_t i = 0; i < batch->count; i++, row += table->row_size) {
        const int *offset = table->offsets;
        for (unsigned k = 0; k < table->used / 3; k++, offset += 3) {
            float *rgb = batch->splats[i].sh[k];
            rgb[0] = layout->harmonic_of_byte[row[offset[0]]];
            rgb[1] = layout->harmonic_of_byte[row[offset[1]]];
            rgb[2] = layout->harmonic_of_byte[row[offset[2]]];
        }
    }
    return true;
}

static bool decode(const void *context, struct batch *batch, struct error *err)
{
    const struct layout *layout = context;
    if (!load_rows(layout, &layout->groups, batch->first / GROUP_SPLATS,
                   divide_up(batch->count, GROUP_SPLATS), &batch->staging, err) ||
        !load_rows(layout, &layout->vertices, batch->first, batch->count, &batch->input, err) ||
        !batch_check_written(batch, layout->source, layout->count, err))
        return false;
    struct range ranges[3] = {[2].high = {1, 1, 1}};
    for (uint32_t i = 0; i < batch->count; i++) {
        uint32_t words[WORD_COUNT] = {0};
        if (i % GROUP_SPLATS == 0)
            gather_words(&layout->groups, &batch->staging, i / GROUP_SPLATS, ranges);
        gather_words(&layout->vertices, &batch->input, i, words);
        unpack_splat(words, ranges, &batch->splats[i]);
    }
    return layout->harmonics.used == 0 || decode_harmonics(layout, batch, err);
}

/* Turns the table's columns into offsets, and finds its rows. */
static bool locate(struct table *table, const struct source *source, const struct ply_header *ply,
                   const struct ply_element *element, enum ply_type type, uint64_t count,
                   struct error *err)
{
    bool usual = ply->encoding == PLY_LITTLE_ENDIAN && !element->has_list;
    for (unsigned i = 0; i < table->used; i++) {
        const struct ply_property *property = &element->properties[table->offsets[i]];
        usual &= property->type == type;
        table->offsets[i] = (int)property->offset;
    }
    if (!usual)
        return unreadable(
            err, "the element \"%s\" does not have the types of a little-endian compressed PLY",
            element->name);
    if (element->count != count)
        return unreadable(err, "the rows of the element \"%s\" do not match the splat count",
                          element->name);
    struct ply_rows rows;
    bool found = ply_rows_open(&rows, source, ply, element, err);
    table->start = found ? rows.offsets[0] : 0;
    table->row_size = element->row_size;
    ply_rows_close(&rows);
    return found;
}

static bool find_groups(struct layout *layout, const struct ply_header *ply, uint32_t count,
                        struct error *err)
{
    const struct ply_element *chunk = ply_element(ply, "chunk");
    if (!chunk)
        return unreadable(err, "the compressed PLY has no chunk element");
    struct table *table = &layout->groups;
    table->used = ply_column(chunk, "min_r") < 0 ? SHAPE_LIMITS : ALL_LIMITS;
    return ply_columns(chunk,
                       "min_x min_y min_z max_x max_y max_z min_scale_x min_scale_y min_scale_z "
                       "max_scale_x max_scale_y max_scale_z",
                       table->offsets, err) &&
           (table->used == SHAPE_LIMITS || ply_columns(chunk, "min_r min_g min_b max_r max_g max_b",
                                                       table->offsets + SHAPE_LIMITS, err)) &&
           locate(table, layout->source, ply, chunk, PLY_F32, divide_up(count, GROUP_SPLATS), err);
}

static bool find_harmonics(struct layout *layout, const struct ply_header *ply,
                           struct splat_header *header, struct error *err)
{
    const struct ply_element *sh = ply_element(ply, "sh");
    if (!sh || sh->count == 0)
        return true;
    if (!ply_harmonic_columns(sh, layout->harmonics.offsets, header, err))
        return false;
    layout->harmonics.used = 3 * sh_rest_count(header->sh_degree);
    for (int byte = 0; byte < 256; byte++)
        layout->harmonic_of_byte[byte] = ((float)byte + 0.5F) / 32 - 4;
    layout->harmonic_of_byte[0] = -4;
    layout->harmonic_of_byte[255] = 4;
    return locate(&layout->harmonics, layout->source, ply, sh, PLY_U8, header->count, err);
}

bool ply_compressed_read(const struct scene_input *input, const struct ply_header *ply,
                         struct splat_header *header, struct error *err)
{
    const struct ply_element *vertex = ply_element(ply, "vertex");
    struct layout layout = {
        .source = &input->source, .count = vertex->count, .vertices.used = WORD_COUNT};
    header->format = "compressed.ply";
    return splat_header_set_count(header, vertex->count, err) &&
           find_groups(&layout, ply, header->count, err) &&
           ply_columns(vertex, "packed_position packed_rotation packed_scale packed_color",
                       layout.vertices.offsets, err) &&
           locate(&layout.vertices, layout.source, ply, vertex, PLY_U32, header->count, err) &&
           find_harmonics(&layout, ply, header, err) &&
           batches_emit(header, decode, &layout, input->sink, err);
}
