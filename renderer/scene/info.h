/* What is known of a scene once it is read. Plain data: it outlives the splats. */
#pragma once

#include "renderer/scene/splat.h"

enum scene_kind { SCENE_FILE, SCENE_ELLIPSOID, SCENE_MATERIALS };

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
};
