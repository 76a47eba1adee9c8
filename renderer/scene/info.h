/* What is known of a scene once it is read. Plain data: it outlives the splats. */
#pragma once

#include "renderer/base/geometry.h"
#include "renderer/scene/splat.h"

enum scene_kind { SCENE_FILE, SCENE_ELLIPSOID, SCENE_MATERIALS, SCENE_ALCOVE };

/* The ways that a scene may be stood up: by its own up, then +x, -x, +y, -y, +z and -z. */
enum { STANCES = 7 };

/* Positions are in the file's coordinates, origin included. */
struct scene_info {
    enum scene_kind kind;
    struct splat_header header;
    uint32_t count; /* splats kept */
    uint32_t dropped;
    uint32_t chunk_count; /* any chunk may be part full, though few are */
    uint64_t digest;      /* of the packed splats and the header: equal for equal pictures */
    double bounds_min[3], bounds_max[3];   /* of all centres */
    double centre[3];                      /* of the subject, by percentiles */
    double radius;                         /* the framed radius, counting the splats' own size */
    double subject_min[3], subject_max[3]; /* the subject's box, without floaters or sky */
    /* From the centre to a sky or backdrop that hides the subject from beyond; 0 if none does. */
    double sky_distance;
    double headroom; /* from the centre to just under a room's ceiling; 0 if it is no room */
    double bases[STANCES][3];
    double floor_heights[STANCES]; /* over the bases */
};

/* How far from the centre splats block light by default, or at least `wanted`, but short of a sky.
 * The framed radius leaves out the last few splats, such as the tip of a leaf. */
static inline double scene_casting_range(const struct scene_info *info, double wanted)
{
    double short_of_sky = info->sky_distance > 0 ? 0.9 * info->sky_distance : INFINITY;
    return fmax(fmin(fmax(1.3 * info->radius, wanted), short_of_sky), info->radius);
}

static inline struct v3 scene_stance_up(const struct scene_info *info, int stance)
{
    double up[3] = {0};
    if (stance == 0 && v3_has_direction(v3_load(info->header.up)))
        return v3_unit(v3_load(info->header.up));
    up[stance == 0 ? 1 : (stance - 1) / 2] = stance > 0 && stance % 2 == 0 ? -1 : 1;
    return v3_load(up);
}

static inline int scene_nearest_stance(const struct scene_info *info, struct v3 up)
{
    int nearest = 0;
    for (int stance = 1; stance < STANCES; stance++)
        if (v3_dot(up, scene_stance_up(info, stance)) > v3_dot(up, scene_stance_up(info, nearest)))
            nearest = stance;
    return nearest;
}

/* The middle of the bottom of what is seen of the subject. */
static inline struct v3 scene_base(const struct scene_info *info, struct v3 up)
{
    return v3_load(info->bases[scene_nearest_stance(info, up)]);
}

/* Where things stand in the scene: over the base, on top of its floor if it has one. */
static inline struct v3 scene_floor(const struct scene_info *info, struct v3 up)
{
    int stance = scene_nearest_stance(info, up);
    return v3_add(v3_load(info->bases[stance]),
                  v3_scale(scene_stance_up(info, stance), info->floor_heights[stance]));
}
