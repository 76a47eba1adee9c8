/* One number of a PLY body. */
#pragma once

#include "renderer/scene/formats/decode.h"
#include "renderer/scene/formats/ply_header.h"

static inline bool ply_is_space(uint8_t byte)
{
    return byte <= ' ';
}

static inline double ply_binary_value(const uint8_t *bytes, enum ply_type type, bool swapped)
{
    union {
        uint32_t u32;
        float f32;
        uint64_t u64;
        double f64;
    } value;
    switch (type) {
    case PLY_I8:
        return (int8_t)bytes[0];
    case PLY_U8:
        return bytes[0];
    case PLY_I16:
    case PLY_U16:
        value.u32 = swapped ? __builtin_bswap16(load_u16(bytes)) : load_u16(bytes);
        return type == PLY_I16 ? (double)(int16_t)value.u32 : value.u32;
    case PLY_F64:
        value.u64 = swapped ? __builtin_bswap64(load_u64(bytes)) : load_u64(bytes);
        return value.f64;
    default:
        value.u32 = swapped ? __builtin_bswap32(load_u32(bytes)) : load_u32(bytes);
        if (type == PLY_F32)
            return value.f32;
        return type == PLY_I32 ? (double)(int32_t)value.u32 : value.u32;
    }
}

/* Parses the word at or after `text`, which a zero byte ends. Returns the word's end, or NULL. */
const uint8_t *ply_text_value(const uint8_t *text, double *value, struct error *err);
