/* Materials and normals that relighting trainers store in PLY files, each in its own way. */
#pragma once

#include "renderer/scene/formats/ply_survey.h"

struct ply_material {
    const struct dialect *dialect; /* NULL if the file stores none that can be used */
    bool is_untrained;             /* it has their properties, but only as they were at the start */
    int base_color[3], roughness, metallic, normal[6], reflectance[3]; /* columns; -1 if unused */
};

/* Recognises the dialect, and tells `header` of it. `header->surfels` must be settled. */
bool ply_material_find(struct ply_material *material, const struct ply_header *ply,
                       const struct ply_survey *survey, struct splat_header *header,
                       struct error *err);

/* Completes a splat whose shape and baked colour are decoded. */
void ply_material_decode(const struct ply_material *material, const float *row,
                         struct splat *splat);
