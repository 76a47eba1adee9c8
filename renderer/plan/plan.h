/* All that a frame asks of the GPU, as a value that is made without one. */
#pragma once

#include "renderer/base/geometry.h"
#include "renderer/env/light.h"
#include "renderer/image/image.h"
#include "renderer/plan/frame.h"
#include "renderer/plan/modes.h"
#include "shaders/layout/layers.h"
#include "shaders/layout/lighting.h"

enum {
    INSTANCE_LIMIT = 1 + OBJECT_LIMIT, /* the main scene comes first */
    LAYER_LIMIT = 32,                  /* a bit each in `inputs` */
    NO_LAYER = -1,
};

/* In ranges of the widest scene. An object beyond it would leave the grid too coarse for the rest.
 */
#define STAGE_DISTANCE_LIMIT 16

/* Data that is worked out from a scene once, and kept. Each kind may use those before it. */
enum derived_kind {
    DERIVED_NORMALS,
    DERIVED_TRANSPORT,
    DERIVED_CAPTURED_LIGHT,
    DERIVED_CAPTURED_MAP,
    DERIVED_MATERIALS,    /* of a capture that is an object */
    DERIVED_STAGE,        /* the main scene's: one transport for it and the objects */
    DERIVED_STAGED_LIGHT, /* its captured light, on that */
    DERIVED_KIND_COUNT,
};

/* The key of DERIVED_TRANSPORT and those after it: which splats block light, and their shape. */
struct transport_key {
    double stretch[3]; /* the largest is 1 */
    double crop[6];    /* infinite where there is none */
    double range;
    double headroom; /* as in struct scene_info */
    double upright[3][3];
};

/* What the frame, or an object of it, asks of a scene's materials. Negative where its own hold. */
struct material_choice {
    double base_color[3]; /* linear */
    double roughness, metallic, specular;
    double albedo_scale[3], delight; /* these always hold */
};

/* A scene, placed. Before `time` turns them all, a point of it lies at shape (p - its centre) +
 * offset from the main scene's centre. */
struct instance {
    const struct scene_info *info;
    struct m3 shape;
    struct v3 offset;
    struct m3 upright;  /* as in struct frame, for the scene by itself */
    const double *crop; /* the low corner and then the high one, or NULL */
    struct material_choice material;
    bool needs[DERIVED_KIND_COUNT];
    struct transport_key key; /* an object's is that of its scene by itself */
    /* Of an object on a stage: how far from its centre its splats cast, in its own units, and
     * whether it stands too far off to be in the grid. */
    double casting_range;
    bool is_remote;
};

/* The main light, a map's sun and a lamp alike. Vectors are in the world. */
struct plan_light {
    int type;            /* LIGHT_* */
    struct v3 position;  /* of a lamp */
    struct v3 direction; /* unit; directional: towards the light; else the way it shines */
    float irradiance[3]; /* linear, on a facing surface; for a lamp, at distance 1 */
    double size[2];      /* area: its sides; else the first is its width, an angle if directional */
    double inner_angle, outer_angle; /* spot */
    int shadow_layer;                /* or NO_LAYER */
};

struct plan_layer {
    unsigned kind;              /* LAYER_* */
    uint32_t inputs;            /* a bit for each earlier layer that it reads */
    struct frame_camera camera; /* of splats, at its size in samples */
    bool with_captured;         /* of LAYER_SURFACE */
    unsigned light;             /* of LAYER_SHADOW */
    bool is_of_objects;         /* likewise: the main scene casts none of it */
};

struct plan_output {
    unsigned layer;
    /* Shading would only display each sample, so blending writes the pixels. */
    bool is_its_layer;
    struct image image; /* but for its data */
};

struct object_source {
    const struct scene_info *info;
    const double *up, *crop; /* as in struct object_scene */
};

/* What the host knows of the scenes, the map and the device. */
struct plan_sources {
    const struct scene_info *info;
    const struct object_source *objects; /* one for each of the frame's; NULL leaves them out */
    const struct env_sun *sun; /* NULL without a map, and for the captured one until it is fitted */
    bool on_cpu;
};

struct frame_plan {
    struct plan_sources sources;
    const struct frame *frame;
    const struct mode *mode;
    bool has_map;
    bool map_shines; /* else it is at most a backdrop */
    struct m3 map_from_world;
    bool scene_receives; /* shadows and bounced light */
    bool shows_ground;
    bool takes_light_out; /* of the main scene's colours */
    bool is_matte;        /* see FEATURE_MATTE */
    bool map_is_captured;
    /* The colours are those seen from the camera, and the captured light adds no highlights. */
    bool keeps_highlights;
    unsigned map_sun;   /* its place in `lights`, or LIGHT_LIMIT */
    int ambient;        /* its LAYER_AMBIENT or LAYER_MATTE, or NO_LAYER */
    int objects_shadow; /* the layer of what they keep from a captured sun, or NO_LAYER */

    unsigned instance_count, light_count, layer_count;
    /* Those that shine, of the main light, a map's sun and the lamps. */
    struct plan_light lights[LIGHT_LIMIT];
    struct plan_layer layers[LAYER_LIMIT]; /* in the order that they are drawn */
    struct plan_output output;
    struct instance instances[INSTANCE_LIMIT]; /* last: those past the count are left unset */
};

/* The plan points into the frame and at what the sources do. */
void frame_plan_make(const struct frame *frame, const struct plan_sources *sources,
                     struct frame_plan *plan);

static inline bool frame_plan_has_objects(const struct frame_plan *plan)
{
    return plan->instance_count > 1;
}

static inline bool frame_plan_layer_is_pixels(const struct frame_plan *plan, unsigned layer)
{
    return plan->output.layer == layer && plan->output.is_its_layer;
}

/* These take plans of one frame in different modes. Plans that can share a splatting get one
 * number, which is above 0. */
int frame_plan_splatting(const struct frame_plan *plan);
/* Whether both do nothing but shade the same G-buffer. */
bool frame_plans_differ_only_in_shading(const struct frame_plan *a, const struct frame_plan *b);
/* Whether the plan can have `with_captured` set on its one layer, which then holds that of a plan
 * for which the second is true. */
bool frame_plan_can_carry_captured(const struct frame_plan *plan);
bool frame_plan_only_shades_captured(const struct frame_plan *plan);

/* The index of the first layer of that kind, or NO_LAYER. */
static inline int frame_plan_find_layer(const struct frame_plan *plan, unsigned kind)
{
    for (unsigned i = 0; i < plan->layer_count; i++)
        if (plan->layers[i].kind == kind)
            return (int)i;
    return NO_LAYER;
}

/* Returns its index. */
static inline unsigned frame_plan_add_layer(struct frame_plan *plan, struct plan_layer layer)
{
    plan->layers[plan->layer_count] = layer;
    return plan->layer_count++;
}
