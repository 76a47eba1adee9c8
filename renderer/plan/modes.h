/* What each `mode` needs and gives. */
#pragma once

#include "renderer/params/params.h"

struct mode {
    bool is_captured;  /* the colours as stored, for which no surface is worked out */
    bool is_lit;       /* radiance under the frame's lights, due an exposure and a tone curve */
    bool is_shadow;    /* the share of the main light that arrives, whatever `shadows` says */
    bool is_occlusion; /* the share of the sky that is open, likewise */
    bool is_estimated; /* for a capture, a material that comes from fitting its light */
    bool is_one_number;
    bool is_normal_map;
    bool is_object; /* the number of the scene that shows most */
    bool needs_normals;
    bool may_shade_splats; /* `shading=splat` applies */
    bool may_show_ground;
    bool is_on_slate; /* by default; else on black */
};

/* Indexed by MODE_*. */
extern const struct mode modes[];

/* Takes resolved parameters. */
bool mode_shades_splats(const struct frame_params *params);
