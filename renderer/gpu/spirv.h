#pragma once

#include <stddef.h>
#include <stdint.h>

/* The build turns shaders/png/pack.comp into `const struct spirv spirv_png_pack`. */
struct spirv {
    const uint32_t *words;
    size_t size; /* bytes */
};
