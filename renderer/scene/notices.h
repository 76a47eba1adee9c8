/* What a user should know of how a scene's file was read. */
#pragma once

#include <stdint.h>

enum scene_notice {
    NOTICE_MAY_BE_CUT_SHORT,
    NOTICE_MAY_BE_UNFILLED,
    NOTICE_MANY_DROPPED,
    NOTICE_FOURTH_BAND,
    NOTICE_ALREADY_ACTIVATED,
    NOTICE_BAD_CAMERA,
    NOTICE_MESHES,
    NOTICE_UNKNOWN_KERNEL,
    NOTICE_UNKNOWN_COLOR_SPACE,
    NOTICE_MATERIALS_UNUSED,
    NOTICE_ALBEDO_TAKEN_AS_SRGB,
    NOTICE_ALBEDO_TAKEN_AS_LINEAR,
    NOTICE_COUNT,
};

/* A set of notices is a sum of these. */
static inline uint32_t notice_bit(enum scene_notice notice)
{
    return 1U << notice;
}

extern const char *const scene_notice_texts[NOTICE_COUNT];
