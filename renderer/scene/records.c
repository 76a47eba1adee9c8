#include "renderer/scene/records.h"

#include <float.h>

enum {
    FLOAT_INFINITY = 0x7f800000,
    /* Whole vectors, so that the compiler vectorises the loops over harmonics at -O2. */
    HARMONICS_PADDED = 48,
};

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static float clamp(float value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* The nearest integer is in the low 22 bits: the addition pushes the fraction out. */
static uint32_t rounded(float value)
{
    return bits_of(value + 0x1.8p23F);
}

static uint32_t pair(uint32_t low, uint32_t high)
{
    return (low & UINT16_MAX) | high << 16;
}

static uint32_t snorm16(float value)
{
    return rounded(value * INT16_MAX);
}

static uint32_t unorm16(float value)
{
    return rounded(clamp(value, 0, 1) * UINT16_MAX);
}

static uint32_t log16(float deviation)
{
    float code = (log2f(clamp(fabsf(deviation), FLT_MIN, FLT_MAX)) - (float)LOG16_FLOOR);
    return rounded(clamp(code * (float)LOG16_STEPS, 0, UINT16_MAX));
}

/* Rounds to nearest, saturates, and flushes subnormals, which devices treat differently. */
static uint32_t half(float value)
{
    float size = clamp(fabsf(value), 0, 65504.0F);
    uint32_t code = size < 0x1p-14F ? 0 : (bits_of(size) - (112U << 23) + 0x1000) >> 13;
    return code | (bits_of(value) >> 16 & 0x8000);
}

/* As float bits, which order like their values and put NaN above infinity. */
static inline int32_t largest_magnitude(const float *values, int count)
{
    int32_t largest = 0;
    for (int i = 0; i < count; i++) {
        int32_t magnitude = (int32_t)(bits_of(values[i]) & INT32_MAX);
        largest = magnitude > largest ? magnitude : largest;
    }
    return largest;
}

static inline bool all_finite(const float *values, int count)
{
    return largest_magnitude(values, count) < FLOAT_INFINITY;
}

static bool pack_rotation(const float rotation[4], uint32_t *planes)
{
    double squares = 0;
    for (int i = 0; i < 4; i++)
        squares += (double)rotation[i] * rotation[i];
    if (squares == 0 || !isfinite(squares))
        return false;
    double unit = 1 / sqrt(squares);
    planes[0] = pair(snorm16((float)(rotation[0] * unit)), snorm16((float)(rotation[1] * unit)));
    planes[1] = pair(snorm16((float)(rotation[2] * unit)), snorm16((float)(rotation[3] * unit)));
    return true;
}

/* Gives the half that the largest code stands for. */
static bool pack_harmonics(const struct splat *splat, unsigned count, uint32_t *planes,
                           uint32_t *range_half)
{
#define CODES_4 1023, 1023, 511, 1023, 1023, 511, 1023, 1023, 511, 1023, 1023, 511
    static const float largest_code[HARMONICS_PADDED] = {CODES_4, CODES_4, CODES_4, CODES_4};
    float values[HARMONICS_PADDED] = {0};
    memcpy(values, splat->sh, count * sizeof splat->sh[0]);
    int32_t largest = largest_magnitude(values, HARMONICS_PADDED);
    if (largest >= FLOAT_INFINITY)
        return false;

    /* Up to a half, so that no value passes its largest code. Past the largest half the whole
     * splat is scaled down, which keeps its shape. */
    uint32_t range = (bits_of(clamp(float_of(largest), 0x1p-14F, 65504.0F)) + 0x1fff) & ~0x1fffU;
    float unit = 1 / clamp(float_of(largest), float_of(range), FLT_MAX);
    *range_half = half(float_of(range));

    uint32_t codes[HARMONICS_PADDED];
    for (int i = 0; i < HARMONICS_PADDED; i++)
        codes[i] = rounded(values[i] * unit * largest_code[i]) - rounded(0);
    for (unsigned k = 0; k < count; k++)
        planes[k] = codes[3 * k] + (codes[3 * k + 1] << 11) + (codes[3 * k + 2] << 22);
    return true;
}

/* The same folding as pack_direction in shaders/lib/octahedral.glsl. */
static uint32_t pack_direction(const float d[3])
{
    double length = fmax(fabs((double)d[0]) + fabs((double)d[1]) + fabs((double)d[2]), DBL_MIN);
    float x = (float)(d[0] / length);
    float y = (float)(d[1] / length);
    if (d[2] >= 0)
        return pair(snorm16(x), snorm16(y));
    return pair(snorm16((1 - fabsf(y)) * (x >= 0 ? 1.0F : -1.0F)),
                snorm16((1 - fabsf(x)) * (y >= 0 ? 1.0F : -1.0F)));
}

static bool pack_surface(const struct splat_header *header, const struct splat *splat,
                         uint32_t *planes)
{
    if (header->has_normals) {
        if (!all_finite(splat->normal, 3))
            return false;
        *planes++ = pack_direction(splat->normal);
    }
    if (!header->has_materials)
        return true;
    uint32_t base[3];
    for (int c = 0; c < 3; c++)
        base[c] = half(clamp(splat->base_color[c], 0, FLT_MAX));
    planes[0] = pair(base[0], base[1]);
    planes[1] = pair(base[2], 0);
    planes[2] = pair(unorm16(splat->roughness), unorm16(splat->metallic));
    return all_finite(splat->base_color, 3) && isfinite(splat->roughness) &&
           isfinite(splat->metallic);
}

static bool pack_planes(const struct splat_header *header, const struct splat *splat,
                        uint32_t *record)
{
    unsigned harmonics = sh_rest_count(header->sh_degree);
    uint32_t range = 0;
    if (!all_finite(splat->position, 3) || !all_finite(splat->scale, 3) ||
        !all_finite(splat->dc, 3) || !isfinite(splat->opacity) ||
        !pack_rotation(splat->rotation, record + PLANE_ROTATION) ||
        (harmonics && !pack_harmonics(splat, harmonics, record + PLANE_HARMONICS, &range)))
        return false;

    /* Adding zero turns -0 into 0, so that equal positions have equal bits. */
    for (int axis = 0; axis < 3; axis++)
        record[PLANE_POSITION + axis] = bits_of(splat->position[axis] + 0.0F);
    record[PLANE_SCALE] = pair(log16(splat->scale[0]), log16(splat->scale[1]));
    record[PLANE_SCALE + 1] = pair(log16(splat->scale[2]), unorm16(splat->opacity));
    record[PLANE_COLOR] = pair(half(color_of_dc(splat->dc[0])), half(color_of_dc(splat->dc[1])));
    record[PLANE_COLOR + 1] = pair(half(color_of_dc(splat->dc[2])), range);
    return pack_surface(header, splat, record + PLANE_HARMONICS + harmonics);
}

bool record_pack(const struct splat_header *header, const struct splat *splat, uint32_t *record)
{
    bool kept = pack_planes(header, splat, record);
    if (!kept)
        record[0] = RECORD_DROPPED;
    return kept;
}

static uint16_t nth_of_pairs(const uint32_t *planes, int index)
{
    return (uint16_t)(planes[index / 2] >> 16 * (index % 2));
}

static float float_of_half(uint32_t code)
{
    uint32_t size = code & 0x7fff;
    return float_of((size ? (size << 13) + (112U << 23) : 0) | (code & 0x8000) << 16);
}

void record_unpack(const uint32_t *record, struct splat *splat)
{
    record_position(record, splat->position);
    splat->opacity = record_opacity(record);
    for (int i = 0; i < 4; i++)
        splat->rotation[i] = (float)(int16_t)nth_of_pairs(record + PLANE_ROTATION, i) / INT16_MAX;
    for (int i = 0; i < 3; i++) {
        splat->scale[i] = (float)deviation_from_code(nth_of_pairs(record + PLANE_SCALE, i));
        splat->dc[i] = (float_of_half(nth_of_pairs(record + PLANE_COLOR, i)) - 0.5F) / SH_C0;
    }
}

unsigned record_stride(const struct splat_header *header)
{
    return PLANE_HARMONICS + sh_rest_count(header->sh_degree) + (header->has_normals ? 1 : 0) +
           (header->has_materials ? MATERIAL_PLANES : 0);
}
