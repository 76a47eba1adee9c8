/* Whether a stored albedo is linear or sRGB, where its trainer writes either and does not say. */
#pragma once

#include "renderer/scene/formats/ply_survey.h"

struct ply_albedo {
    const int *columns; /* three */
    float unit;         /* 0 for logits */
    bool is_linear;     /* start it as the trainer's habit, which holds where nothing tells */
};

/* Goes by a comment, else by the captured colours. If they leave a doubt, `header` gets a notice.
 */
bool ply_albedo_judge(struct ply_albedo *albedo, const struct ply_header *ply,
                      const struct ply_rows *rows, struct splat_header *header, struct error *err);
