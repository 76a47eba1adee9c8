/* Materials under their ordinary names, from a trainer that is not known. */
#pragma once

#include "renderer/scene/formats/ply_survey.h"

struct ply_plain_material {
    bool found;
    bool display_encoded; /* the base colour */
    int columns[5];       /* red, green, blue, roughness, metallic; -1 for the last two if absent */
    float units[5];       /* what takes each to the range 0 to 1; 0 for a logit */
    int normal[3];        /* -1 if there is none */
};

/* Tells `header` of it, and of what was assumed. */
bool ply_plain_material_find(struct ply_plain_material *material, const struct ply_header *ply,
                             const struct ply_survey *survey, struct splat_header *header,
                             struct error *err);

void ply_plain_material_decode(const struct ply_plain_material *material, const float *row,
                               struct splat *splat);
