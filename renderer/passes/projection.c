#include "renderer/passes/projection.h"

#include <cglm/cglm.h>
#include <float.h>
#include <string.h>

#include "renderer/passes/camera_model.h"
#include "renderer/passes/gpu_vectors.h"
#include "renderer/passes/lighting.h"
#include "renderer/passes/normals.h"
#include "renderer/passes/stage.h"

_Static_assert(FACING_TURNED == SPLAT_FACING_TURNED && FACING_KEPT == SPLAT_FACING_KEPT &&
                   FACING_CULLED == SPLAT_FACING_CULLED,
               "shaders read enum splat_facing");

/* In px^2, as trainers add to every splat. */
#define STANDARD_DILATION 0.3F
/* Deviations from its centre at which an opaque splat's alpha falls to 1/255. */
#define SPLAT_REACH 3.33F

static void describe_scene(const struct gpu_scene *scene, struct projection *projection)
{
    const struct splat_header *header = &scene->info.header;
    projection->chunks = scene->chunks->address;
    projection->chunk_count = scene->chunk_count;
    projection->sh_degree = header->sh_degree;
    projection->normal_plane = scene_normal_plane(&scene->info);
    projection->material_plane = scene_material_plane(&scene->info);
    projection->facing = header->facing;
    projection->linear_color = header->linear_color;
}

static void describe_transforms(const struct frame *frame, const struct instance *instance,
                                const struct frame_camera *camera, struct projection *projection)
{
    struct m3 turn = m3_load(frame->turn), axes = m3_load(camera->axes);
    struct m3 model = m3_multiply(turn, instance->shape);
    gpu_store_matrix(projection->view_from_scene, m3_multiply(axes, model));
    gpu_store_matrix(projection->world_from_scene, model);
    struct m3 for_normals = frame->params.wrong_normals ? m3_normalised(instance->shape)
                                                        : m3_for_normals(instance->shape);
    gpu_store_matrix(projection->normal_from_scene, m3_multiply(turn, for_normals));

    struct v3 centre = v3_add(v3_load(frame->place), m3_apply(turn, instance->offset));
    struct v3 in_scene =
        v3_add(m3_apply(m3_inverse(model), v3_sub(v3_load(camera->eye), centre)),
               v3_sub(v3_load(instance->info->centre), v3_load(instance->info->header.origin)));
    gpu_store_vector(projection->forward, v3_unit(m3_apply(m3_inverse(model), axes.rows[2])));
    gpu_store_vector(projection->eye, in_scene);
    const float *rounded = projection->eye;
    gpu_store_vector(projection->eye_remainder,
                     v3_sub(in_scene, (struct v3){rounded[0], rounded[1], rounded[2]}));
}

static void describe_lens(const struct frame_camera *camera, struct projection *projection)
{
    const double size[2] = {camera->width, camera->height};
    const double focal[2] = {camera->fx, camera->fy}, principal[2] = {camera->cx, camera->cy};
    for (int i = 0; i < 2; i++) {
        projection->focal[i] = (float)focal[i];
        projection->principal[i] = (float)principal[i];
        /* 1.3 times the frustum, about its own middle. */
        projection->least_slope[i] = (float)((-0.15 * size[i] - principal[i]) / focal[i]);
        projection->greatest_slope[i] = (float)((1.15 * size[i] - principal[i]) / focal[i]);
    }
    projection->lens = camera_model_describe(camera).lens;
    for (int i = 0; i < 2 && lens_measures_angles(camera->lens.kind); i++) {
        projection->least_slope[i] = -FLT_MAX; /* an angle does not grow without bound */
        projection->greatest_slope[i] = FLT_MAX;
    }
    /* See panorama_image() in shaders/raster/warp.glsl. */
    double side = projection->tile_side, half_turn = ceil(M_PI * camera->fx / side - 1e-6) * side;
    projection->region_width_limit =
        camera->lens.kind == LENS_EQUIRECT ? (uint32_t)fmin(half_turn, INT32_MAX) : INT32_MAX;
    projection->near = (float)camera->near;
    projection->width = camera->width;
    projection->height = camera->height;
}

/* A tile's list and a block's splats are each worked through in order, so a GPU waits for the
 * longest. Fine tiles shorten them at the price of more entries: that pays where the subject covers
 * too few samples to fill the GPU, or where splats far outnumber samples. */
static uint32_t choose_tile_side(const struct frame *frame, const struct gpu_scene *scene,
                                 const struct plan_layer *layer)
{
    const struct frame_camera *camera = &layer->camera;
    double radius = scene->info.radius *
                    cbrt(frame->params.scale[0] * frame->params.scale[1] * frame->params.scale[2]);
    struct v3 to_subject = v3_sub(v3_load(scene->info.centre), v3_load(camera->eye));
    double distance_squared =
        camera->lens.kind == LENS_ORTHOGRAPHIC ? 1 : v3_dot(to_subject, to_subject);
    double disc = M_PI * camera->fx * camera->fy * radius * radius / distance_squared;
    double samples = (double)camera->width * camera->height, covered = fmin(samples, disc);
    double density = scene->info.count / covered;
    bool fits_one_region = samples <= REGION_TILE_LIMIT * FINE_TILE_SIDE * FINE_TILE_SIDE;
    bool is_dense = density > (covered < 640e3 && fits_one_region ? 0.5 : 8);
    return is_dense && layer->kind != LAYER_NUMBERS ? FINE_TILE_SIDE : TILE_SIDE;
}

static struct staging describe_staging(const struct bound_plan *bound, unsigned owner)
{
    const struct material_choice *material = &bound->plan->instances[owner].material;
    struct staging staging = {.owner = owner,
                              .is_linear = bound->plan->sources.info->header.linear_color};
    if (owner > 0) {
        staging.estimated_materials =
            materials_address(bound->instances[owner].derived[DERIVED_MATERIALS]);
        staging.overrides = lighting_overrides(material);
        staging.delight = material->delight;
    }
    return staging;
}

static void describe_instance(const struct bound_plan *bound, const struct plan_layer *layer,
                              unsigned owner, struct projection *projection)
{
    const struct frame *frame = bound->plan->frame;
    const struct instance *instance = &bound->plan->instances[owner];
    const struct splat_header *header = &instance->info->header;
    bool is_orthographic = layer->camera.lens.kind == LENS_ORTHOGRAPHIC;
    bool antialias = param_given(&frame->params, PARAM_ANTIALIAS) || owner == 0
                         ? frame->params.antialias
                         : header->antialiased;
    *projection = (struct projection){
        .layer_kind = layer->kind,
        .tile_side = choose_tile_side(frame, bound->instances[0].scene, layer),
        /* With no perspective a flat Gaussian's projection is exact. */
        .surfels = header->surfels && !is_orthographic,
        .antialias = antialias,
        .dilation = antialias ? header->antialias_variance : STANDARD_DILATION,
        .is_staged = frame_plan_has_objects(bound->plan),
        .with_captured = layer->with_captured,
        .staging = describe_staging(bound, owner),
    };
    projection->for_shadows = layer->kind == LAYER_SURFACE && bound->plan->scene_receives;
    if (bound->plan->takes_light_out)
        projection->color_kind = bound->plan->keeps_highlights ? COLOR_SEEN : COLOR_MEAN_SEEN;
    if (layer->kind == LAYER_SURFACE || layer->kind == LAYER_SHADED)
        projection->estimated_normals =
            normals_address(bound->instances[owner].derived[DERIVED_NORMALS]);
    describe_scene(bound->instances[owner].scene, projection);
    describe_transforms(frame, instance, &layer->camera, projection);
    describe_lens(&layer->camera, projection);
    const double *crop = instance->crop;
    for (int i = 0; i < 3; i++) {
        projection->crop_low[i] = crop ? (float)(crop[i] - header->origin[i]) : -FLT_MAX;
        projection->crop_high[i] = crop ? (float)(crop[3 + i] - header->origin[i]) : FLT_MAX;
    }
}

void projection_describe(const struct bound_plan *bound, unsigned index,
                         struct projection projections[INSTANCE_LIMIT])
{
    uint32_t chunks = 0, has_surfels = false;
    for (unsigned i = 0; i < bound->plan->instance_count; i++) {
        describe_instance(bound, &bound->plan->layers[index], i, &projections[i]);
        projections[i].staging.first_chunk = chunks;
        chunks += projections[i].chunk_count;
        has_surfels |= projections[i].surfels;
    }
    for (unsigned i = 0; i < bound->plan->instance_count; i++) {
        projections[i].layer_chunks = chunks;
        projections[i].layer_has_surfels = has_surfels;
    }
}

/* The scene-space vector whose dot product with a point gives `across` times its view coordinate
 * on `axis`, plus `along` times its depth. */
static void pull_back(const struct projection *projection, int axis, float across, float along,
                      vec3 result)
{
    for (int i = 0; i < 3; i++)
        result[i] = across * projection->view_from_scene[i][axis] +
                    along * projection->view_from_scene[i][2];
}

static struct cull_plane side_plane(const struct projection *projection, int axis, float side,
                                    float edge)
{
    /* Dilation and the surfels' filter widen even a point. */
    float margin = SPLAT_REACH * sqrtf(fmaxf(projection->dilation, 0.5F)) + 1;
    float slope = (edge + side * margin - projection->principal[axis]) / projection->focal[axis];
    float perspective = projection->lens.kind == LENS_ORTHOGRAPHIC ? 0.0F : 1.0F;
    struct cull_plane plane = {.offset = (perspective - 1) * side * slope};
    pull_back(projection, axis, side, -perspective * side * slope, plane.normal);
    /* A splat is widest on the screen at one of the slopes that its Jacobian can take. */
    const float slopes[] = {projection->least_slope[axis], projection->greatest_slope[axis], slope};
    for (int i = 0; i < 3; i++) {
        vec3 row;
        pull_back(projection, axis, 1, -perspective * slopes[i], row);
        plane.reach = fmaxf(plane.reach, SPLAT_REACH * glm_vec3_norm(row));
    }
    return plane;
}

/* Where a pinhole's picture would have to end to hold all that the distorted one shows. */
static void undistorted_edges(const struct projection *projection, int axis, float edges[2])
{
    const struct lens_model *lens = &projection->lens;
    float drift = 3 * hypotf(lens->tangential[0], lens->tangential[1]) * lens->limit * lens->limit;
    const float slopes[2] = {fminf(projection->least_slope[axis], 0) - drift,
                             fmaxf(projection->greatest_slope[axis], 0) + drift};
    for (int i = 0; i < 2; i++)
        edges[i] = projection->principal[axis] +
                   projection->focal[axis] * lens->greatest_shrink * slopes[i];
}

void projection_cull_planes(const struct projection *projection, const float low[2],
                            const float high[2], struct cull_plane planes[CULL_PLANES])
{
    if (lens_measures_angles((int)projection->lens.kind)) { /* it may see all round */
        memset(planes, 0, CULL_PLANES * sizeof *planes);
        return;
    }
    for (int axis = 0; axis < 2; axis++) {
        float edges[2] = {low[axis], high[axis]};
        if (projection->lens.kind == LENS_OPENCV)
            undistorted_edges(projection, axis, edges);
        planes[axis] = side_plane(projection, axis, -1, edges[0]);
        planes[2 + axis] = side_plane(projection, axis, 1, edges[1]);
    }
    struct cull_plane *near = &planes[4];
    *near = (struct cull_plane){.offset = projection->near};
    pull_back(projection, 0, 0, -1, near->normal);
}
