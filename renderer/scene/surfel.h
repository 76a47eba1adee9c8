/* The flat splats that the built-in scenes are made of. */
#pragma once

#include "renderer/base/srgb.h"
#include "renderer/scene/splat.h"

struct material {
    float base_color[3];
    float roughness, metallic;
};

/* Hands out the splats one by one. */
struct surfel_builder {
    const struct splat_sink *sink;
    uint32_t next;
};

/* Takes a splat with its position, scale, opacity and normal set. Its captured colour is its base
 * colour times `light`. */
static inline void surfel_add(struct surfel_builder *builder, struct splat splat,
                              const struct material *material, const float light[3])
{
    /* The shortest turn from +Z to whichever of the normal's two senses is nearer. */
    float sense = splat.normal[2] < 0 ? -1.0F : 1.0F;
    splat.rotation[0] = 1 + sense * splat.normal[2];
    splat.rotation[1] = -sense * splat.normal[1];
    splat.rotation[2] = sense * splat.normal[0];
    for (int c = 0; c < 3; c++) {
        splat.base_color[c] = material->base_color[c];
        splat.dc[c] = (srgb_encode(material->base_color[c] * light[c]) - 0.5F) / SH_C0;
    }
    splat.roughness = material->roughness;
    splat.metallic = material->metallic;
    builder->sink->put(builder->sink->context, builder->next++, &splat, 1);
}
