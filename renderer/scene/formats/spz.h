/* Niantic's SPZ: an array for each attribute, compressed. glTF files may hold it too. */
#pragma once

#include "renderer/base/source.h"
#include "renderer/scene/splat.h"

enum spz_array {
    SPZ_POSITION,
    SPZ_OPACITY,
    SPZ_COLOR,
    SPZ_SCALE,
    SPZ_ROTATION,
    SPZ_HARMONICS,
    SPZ_CHILD_COUNT,
    SPZ_FIRST_CHILD, /* only in a level-of-detail tree */
    SPZ_ARRAY_COUNT
};

enum { SPZ_ANTIALIASED = 0x01, SPZ_HAS_EXTENSIONS = 0x02, SPZ_DETAIL_TREE = 0x80 };

struct spz {
    struct source source;
    bool gzipped;
    uint32_t version, count;
    uint8_t degree, fraction_bits, flags;
    size_t widths[SPZ_ARRAY_COUNT]; /* bytes a splat */
    /* Set by spz_unpack. */
    struct bytes unpacked;
    uint8_t *arrays[SPZ_ARRAY_COUNT];
    uint32_t axes; /* the coordinate system's code, or 0 */
};

/* Reads and checks the header. Takes no memory. */
bool spz_open(struct spz *spz, const struct source *source, struct error *err);
/* Close `spz` whatever the result. */
bool spz_unpack(struct spz *spz, struct error *err);
/* The memory that spz_unpack() takes. */
uint64_t spz_unpacked_size(const struct spz *spz);
void spz_close(struct spz *spz);

void spz_decode(const struct spz *spz, uint32_t first, uint32_t count, struct splat *splats);
