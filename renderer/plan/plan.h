/* All that a frame asks of the GPU, as a value that is made without one. */
#pragma once

#include "renderer/base/geometry.h"
#include "renderer/env/light.h"
#include "renderer/image/image.h"
#include "renderer/plan/frame.h"
#include "renderer/plan/modes.h"
#include "shaders/layout/layers.h"
#include "shaders/layout/lighting.h"
#include "shaders/layout/scene.h"

enum {
    INSTANCE_LIMIT = 1,
    LAYER_LIMIT = 32, /* a bit each in `inputs` */
    OUTPUT_LIMIT = 1,
    DERIVED_KEY_NUMBERS = 16,
    NO_LAYER = -1,
};

/* Data that is worked out from a scene once, and kept. Each kind may use those before it. */
enum derived_kind { DERIVED_NORMALS, DERIVED_KIND_COUNT };

struct derived_need {
    bool is_needed;
    double key[DERIVED_KEY_NUMBERS]; /* all that it depends on but the scene; the rest are 0 */
};

/* A scene, placed in the world. */
struct instance {
    const struct scene_info *info;
    const struct chunk *chunks;
    struct m3 model; /* world = model (p - pivot) + pivot */
    struct v3 pivot;
    struct m3 normal_model;
    const double *crop; /* the low corner and then the high one, or NULL */
    double splat_size;  /* a typical splat's largest deviation, in the world */
    struct derived_need derived[DERIVED_KIND_COUNT];
};

/* The main light, a map's sun and a lamp alike. Vectors are in the world. */
struct plan_light {
    int type;            /* LIGHT_* */
    struct v3 position;  /* point and spot */
    struct v3 direction; /* unit; directional: towards the light; spot: the way it shines */
    float irradiance[3]; /* linear, on a facing surface; for point and spot, at distance 1 */
    float variance;      /* of its directions each way, in square radians */
    double inner_angle, outer_angle; /* spot */
    int shadow_layer;                /* or NO_LAYER */
};

/* Where a layer is seen from, at its size in samples. */
struct layer_view {
    struct pinhole camera; /* orthographic: fx and fy are samples per unit */
    /* LAYER_SHADOW draws only the splats whose centres lie in this sphere. */
    struct v3 caster_centre;
    double caster_radius;
};

struct plan_layer {
    unsigned kind; /* LAYER_* */
    unsigned instance;
    uint32_t inputs; /* a bit for each earlier layer that it reads */
    struct layer_view view;
};

struct plan_output {
    unsigned layer;
    /* Shading would only display each sample, so blending does that, and the layer is the pixels.
     */
    bool is_its_layer;
    struct image image; /* but for its data */
};

struct frame_plan {
    const struct frame *frame;
    const struct mode *mode;
    bool has_map;
    struct m3 map_from_world;
    double ground_drop; /* how far below the eye the ground lies; 0 where it is not shown */

    unsigned instance_count, light_count, layer_count, output_count;
    struct instance instances[INSTANCE_LIMIT];
    /* The main light, which may be dark; with a map, its sun, likewise; then the lamps. */
    struct plan_light lights[LIGHT_LIMIT];
    struct plan_layer layers[LAYER_LIMIT]; /* in the order that they are drawn */
    struct plan_output outputs[OUTPUT_LIMIT];
};

/* What the host knows of the scene, the map and the device. */
struct plan_sources {
    const struct scene_info *info;
    const struct chunk *chunks;
    const struct env_sun *sun; /* NULL without a map */
    bool on_cpu;
};

/* The plan points into the frame and at what the sources do. */
void frame_plan_make(const struct frame *frame, const struct plan_sources *sources,
                     struct frame_plan *plan);

/* The output whose pixels the layer is, or NULL. */
const struct plan_output *frame_plan_output_that_is(const struct frame_plan *plan, unsigned layer);

/* Returns its index. */
static inline unsigned frame_plan_add_layer(struct frame_plan *plan, struct plan_layer layer)
{
    plan->layers[plan->layer_count] = layer;
    return plan->layer_count++;
}
