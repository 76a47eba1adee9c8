/* Packed splats in file order. A record is one splat's word of each plane, side by side. */
#pragma once

#include <math.h>
#include <string.h>

#include "renderer/scene/splat.h"
#include "shaders/layout/scene.h"

struct records {
    uint32_t *words;
    uint32_t count;
    unsigned stride; /* words in a record */
};

/* The first word of a dropped splat: a NaN, which no kept position is. */
#define RECORD_DROPPED UINT32_MAX

unsigned record_stride(const struct splat_header *header);

/* Clamps what the layout cannot hold. A splat with a value that is not finite, or with no
 * rotation, is marked as dropped and gives false. */
bool record_pack(const struct splat_header *header, const struct splat *splat, uint32_t *record);

/* Gives the position, the shape, the opacity and the constant colour. */
void record_unpack(const uint32_t *record, struct splat *splat);

static inline uint32_t *record_at(const struct records *records, uint32_t index)
{
    return records->words + (size_t)index * records->stride;
}

static inline void record_position(const uint32_t *record, float position[3])
{
    memcpy(position, record + PLANE_POSITION, 3 * sizeof(float));
}

static inline float record_opacity(const uint32_t *record)
{
    return (float)(record[PLANE_SCALE + 1] >> 16) / UINT16_MAX;
}

/* The log16 code of the largest deviation. */
static inline uint32_t record_size_code(const uint32_t *record)
{
    uint32_t x = record[PLANE_SCALE] & UINT16_MAX;
    uint32_t y = record[PLANE_SCALE] >> 16;
    uint32_t z = record[PLANE_SCALE + 1] & UINT16_MAX;
    uint32_t larger = x > y ? x : y;
    return larger > z ? larger : z;
}

static inline double deviation_from_code(double code)
{
    return exp2(code / LOG16_STEPS + LOG16_FLOOR);
}
