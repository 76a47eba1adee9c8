#include "renderer/scene/formats/spz.h"

#include "renderer/scene/formats/batch.h"
#include "renderer/scene/formats/decode.h"
#include "renderer/scene/formats/format.h"
#include "renderer/scene/formats/transform.h"

struct layout {
    struct spz spz;
    bool left_handed;
    struct splat_transform mirror;
};

static void decode_rotation(const uint8_t *bytes, size_t width, float wxyz[4])
{
    float three[3];
    uint32_t word = width == 4 ? load_u32(bytes) : 3U << 30; /* three bytes always omit w */
    for (int i = 0; i < 3; i++) {
        uint32_t field = word >> (20 - 10 * i);
        int sign = 1 - (int)(field >> 8 & 2);
        three[i] = width == 4 ? (float)(sign * (int)(field & 511)) * (float)(M_SQRT1_2 / 511)
                              : (float)bytes[i] / 127.5F - 1;
    }
    float xyzw[4];
    quaternion_of_three(three, word >> 30, xyzw);
    wxyz[0] = xyzw[3];
    memcpy(wxyz + 1, xyzw, 3 * sizeof *xyzw);
}

static void decode_harmonics(const uint8_t *restrict bytes, size_t count, float *restrict out)
{
    enum { RUN = 16 }; /* a fixed length, so that compilers use vectors */
    size_t i = 0;
    for (; i + RUN <= count; i += RUN)
        for (size_t j = 0; j < RUN; j++)
            out[i + j] = (float)(bytes[i + j] - 128) / 128;
    for (; i < count; i++)
        out[i] = (float)(bytes[i] - 128) / 128;
}

void spz_decode(const struct spz *spz, uint32_t first, uint32_t count, struct splat *splats)
{
    float unit = ldexpf(1, -spz->fraction_bits);
    size_t harmonic_count = 3 * (size_t)sh_rest_count(drawn_degree(spz->degree));
    for (size_t index = first; index < first + count; index++, splats++) {
        const uint8_t *position = spz->arrays[SPZ_POSITION] + 9 * index;
        for (size_t i = 0; i < 3; i++, position += 3) {
            int fixed = load_u16(position) + (int8_t)position[2] * 65536;
            splats->position[i] = (float)fixed * unit;
            splats->dc[i] =
                ((float)spz->arrays[SPZ_COLOR][3 * index + i] - 127.5F) * (1 / (255 * 0.15F));
            splats->scale[i] = expf((float)spz->arrays[SPZ_SCALE][3 * index + i] / 16 - 10);
        }
        splats->opacity = (float)spz->arrays[SPZ_OPACITY][index] / 255;
        if (spz->flags & SPZ_DETAIL_TREE) { /* its parents only summarise its leaves */
            bool leaf = load_u16(spz->arrays[SPZ_CHILD_COUNT] + 2 * index) == 0;
            splats->opacity = leaf ? at_most_one(2 * splats->opacity) : 0;
        }
        decode_rotation(spz->arrays[SPZ_ROTATION] + spz->widths[SPZ_ROTATION] * index,
                        spz->widths[SPZ_ROTATION], splats->rotation);
        decode_harmonics(spz->arrays[SPZ_HARMONICS] + spz->widths[SPZ_HARMONICS] * index,
                         harmonic_count, (float *)splats->sh);
    }
}

static bool decode(const void *context, struct batch *batch, struct error *err)
{
    (void)err;
    const struct layout *layout = context;
    spz_decode(&layout->spz, batch->first, batch->count, batch->splats);
    if (layout->left_handed)
        splat_transform_apply(&layout->mirror, drawn_degree(layout->spz.degree), batch->splats,
                              batch->count);
    return true;
}

/* Less one, the code has a bit for each axis that is reversed from left, down and back (or front),
 * and a fourth for a vertical z. */
static void apply_axes(struct layout *layout, struct splat_header *header)
{
    uint32_t bits = layout->spz.axes - 1;
    if (bits >= 16)
        return;
    header->up_is_stated = true;
    header->up[1] = 0;
    header->up[bits & 8 ? 2 : 1] = bits & 2 ? 1 : -1;
    layout->left_handed = __builtin_parity(bits & 7);
    struct affine mirror = AFFINE_IDENTITY;
    mirror.rows[0][0] = -1;
    splat_transform_init(&layout->mirror, &mirror);
}

bool spz_read(const struct scene_input *input, struct error *err)
{
    struct layout layout = {0};
    if (!spz_open(&layout.spz, &input->source, err))
        return false;
    struct splat_header header = splat_header_default("spz", 1);
    header.count = layout.spz.count;
    splat_header_set_degree(&header, layout.spz.degree);
    header.antialiased = layout.spz.flags & SPZ_ANTIALIASED;
    bool done = splat_sink_expect(input->sink, &header, spz_unpacked_size(&layout.spz), err) &&
                spz_unpack(&layout.spz, err);
    if (done) {
        apply_axes(&layout, &header);
        done = batches_emit(&header, decode, &layout, input->sink, err);
    }
    spz_close(&layout.spz);
    return done;
}
