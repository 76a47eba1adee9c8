/* antimatter15's .splat: rows of 32 bytes, with no header and no higher harmonics. */
#include "renderer/base/numbers.h"
#include "renderer/scene/formats/batch.h"
#include "renderer/scene/formats/decode.h"
#include "renderer/scene/formats/format.h"

enum { DISK_BLOCK = 4096 };

struct row {
    float position[3];
    float scale[3];
    uint8_t color[3];
    uint8_t opacity;
    uint8_t rotation[4];
};
_Static_assert(sizeof(struct row) == 32, "rows are read in place");

static bool decode(const void *context, struct batch *batch, struct error *err)
{
    const struct source *source = context;
    if (!source_load(source, batch->first * sizeof(struct row), batch->count * sizeof(struct row),
                     &batch->input, err) ||
        !batch_check_written(batch, source, source->size / sizeof(struct row), err))
        return false;
    const struct row *row = (const struct row *)batch->input.data;
    for (struct splat *splat = batch->splats; splat < batch->splats + batch->count;
         splat++, row++) {
        memcpy(splat->position, row->position, sizeof row->position);
        memcpy(splat->scale, row->scale, sizeof row->scale);
        for (int i = 0; i < 3; i++)
            splat->dc[i] = dc_of_color((float)row->color[i] * (1.0F / 255));
        for (int i = 0; i < 4; i++)
            splat->rotation[i] = (float)(row->rotation[i] - 128) / 128;
        splat->opacity = (float)row->opacity / 255;
    }
    return true;
}

/* With no magic number, only the values can show that this is some other file. */
static bool check_plausible(const struct source *source, struct error *err)
{
    struct row rows[64];
    size_t count = min_u64(source->size / sizeof *rows, COUNT_OF(rows));
    if (!source_read(source, 0, count * sizeof *rows, rows, err))
        return false;
    size_t negative = 0;
    for (size_t i = 0; i < count; i++)
        negative += rows[i].scale[0] < 0 || rows[i].scale[1] < 0 || rows[i].scale[2] < 0;
    return 2 * negative <= count ||
           unreadable(err, "this is not a .splat file: its splats would have negative sizes");
}

bool dot_splat_read(const struct scene_input *input, struct error *err)
{
    const struct source *source = &input->source;
    struct splat_header header = splat_header_default("splat", -1);
    /* Only one whole file in 128 has such a size. */
    if (source->size % DISK_BLOCK == 0)
        header.notices |= notice_bit(NOTICE_MAY_BE_CUT_SHORT);
    return check_plausible(source, err) &&
           source_check(source, 0, round_up(source->size, sizeof(struct row)), err) &&
           splat_header_set_count(&header, source->size / sizeof(struct row), err) &&
           batches_emit(&header, decode, source, input->sink, err);
}
