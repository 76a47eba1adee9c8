#include "renderer/plan/modes.h"

#define COLOR_OF_SURFACE .may_shade_splats = true, .is_on_slate = true
#define LIT COLOR_OF_SURFACE, .is_lit = true, .needs_normals = true, .may_show_ground = true

const struct mode modes[] = {
    [MODE_COMBINED] = {LIT},
    [MODE_DIFFUSE] = {LIT},
    [MODE_SPECULAR] = {LIT},
    [MODE_NORMALS] = {COLOR_OF_SURFACE, .needs_normals = true},
    [MODE_BASE_COLOR] = {COLOR_OF_SURFACE, .is_estimated = true},
    [MODE_CAPTURED] = {.is_captured = true, .may_show_ground = true},
    [MODE_DEPTH] = {.is_one_number = true},
    [MODE_ALPHA] = {.is_one_number = true},
    [MODE_ROUGHNESS] = {.is_one_number = true, .is_estimated = true},
    [MODE_METALLIC] = {.is_one_number = true},
    [MODE_SHADOW] = {.is_shadow = true,
                     .is_one_number = true,
                     .needs_normals = true,
                     .may_show_ground = true},
    [MODE_OCCLUSION] = {.is_occlusion = true, .is_one_number = true, .needs_normals = true},
    [MODE_INDIRECT] = {LIT},
    [MODE_NORMAL_MAP] = {.is_normal_map = true, .needs_normals = true},
    [MODE_MEDIAN_DEPTH] = {.is_one_number = true},
    [MODE_OBJECT] = {.is_object = true, .is_one_number = true},
};

bool mode_shades_splats(const struct frame_params *params)
{
    return modes[params->mode].may_shade_splats && params->shading == SHADING_SPLAT;
}
