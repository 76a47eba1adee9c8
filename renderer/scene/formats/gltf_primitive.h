/* One glTF primitive of splats, held in accessors or in an embedded SPZ. */
#pragma once

#include "renderer/scene/formats/gltf_accessor.h"
#include "renderer/scene/formats/spz.h"

struct gltf_primitive {
    uint64_t count;
    unsigned sh_degree; /* that is drawn */
    unsigned stored_degree;
    bool linear_color;
    uint32_t notices; /* as in struct splat_header */
    bool is_spz;      /* then the caller unpacks and closes `spz` */
    struct spz spz;
    struct gltf_accessor position, rotation, scale, opacity, dc, sh[SH_REST_LIMIT];
    struct gltf_accessor color; /* early drafts' stand-in for `dc` and `opacity` */
    bool log_scales;
};

bool gltf_primitive_is_splats(const json_t *description);
bool gltf_primitive_open(struct gltf_primitive *primitive, struct gltf_buffers *buffers,
                         const json_t *description, struct error *err);

/* `count` is at most BATCH_SPLATS. Only the primitive's own degree is set. */
bool gltf_primitive_decode(const struct gltf_primitive *primitive, uint32_t first, uint32_t count,
                           struct splat *splats, struct bytes *scratch, struct error *err);
