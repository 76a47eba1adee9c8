/* The small decodings that several formats share. */
#pragma once

#include <math.h>
#include <string.h>

#include "renderer/scene/splat.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored numbers are used in place");

#define DIELECTRIC_F0 0.04F

enum { STORED_DEGREE_LIMIT = 4 }; /* files may hold one band more than is drawn */
/* No valid stream expands by more. */
enum { DEFLATE_RATIO_LIMIT = 1032, ZSTD_RATIO_LIMIT = 32768 };

static inline uint16_t load_u16(const uint8_t *bytes)
{
    uint16_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint32_t load_u32(const uint8_t *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint64_t load_u64(const uint8_t *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline float sigmoid(float logit)
{
    return 1 / (1 + expf(-logit));
}

static inline float lerp(float low, float high, float t)
{
    return low + (high - low) * t;
}

/* Unlike fminf, keeps a NaN, so that its splat is dropped. */
static inline float at_most_one(float value)
{
    return value > 1 ? 1 : value;
}

static inline float dc_of_color(float display)
{
    return (display - 0.5F) * (1 / SH_C0);
}

static inline unsigned drawn_degree(unsigned stored)
{
    return stored < SH_DEGREE_LIMIT ? stored : SH_DEGREE_LIMIT;
}

/* The degree with this many coefficients a channel beyond the constant one, or -1. */
static inline int degree_of_rest_count(size_t count)
{
    for (unsigned degree = 0; degree <= STORED_DEGREE_LIMIT; degree++)
        if (sh_rest_count(degree) == count)
            return (int)degree;
    return -1;
}

/* A unit quaternion from its three smallest components, which fill the other slots in order. */
static inline void quaternion_of_three(const float three[3], unsigned omitted, float out[4])
{
    float rest = 1 - three[0] * three[0] - three[1] * three[1] - three[2] * three[2];
    for (unsigned i = 0; i < 3; i++)
        out[i + (i >= omitted)] = three[i];
    out[omitted] = sqrtf(rest > 0 ? rest : 0);
}

/* Column `axis` of the splat's rotation matrix. */
static inline void splat_axis(const struct splat *splat, unsigned axis, float out[3])
{
    unsigned next = (axis + 1) % 3;
    unsigned last = (axis + 2) % 3;
    float w = splat->rotation[0];
    const float *v = splat->rotation + 1;
    float twice = 2 / (w * w + v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    out[axis] = 1 - twice * (v[next] * v[next] + v[last] * v[last]);
    out[next] = twice * (v[axis] * v[next] + w * v[last]);
    out[last] = twice * (v[axis] * v[last] - w * v[next]);
}
