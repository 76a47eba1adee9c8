/* One ball of flat splats, with its material written as each relighting trainer would store it. */
#pragma once

#include "tests/support/splat_files.h"

struct dialect_file {
    const char *name; /* how its note starts */
    const char *properties;
    /* What to store for `name`, or NaN to leave it to the plain layout. */
    double (*stored)(const struct splat *splat, const char *name);
    bool has_metal, surfels, bytes;
};

extern const struct dialect_file dialect_files[];
extern const size_t dialect_file_count;

/* A unit ball whose colour varies. A `metal` one varies in roughness and metallic too; the other
 * is a dielectric of roughness 0.4, which every dialect can express. */
struct splat_list material_ball(uint32_t count, bool metal);

struct bytes write_dialect(const struct splat_list *ball, const struct dialect_file *dialect);
