#include "renderer/scene/builtin.h"

#include <math.h>

#include "renderer/scene/alcove.h"

static const double golden_angle = 2.3999632;

static const float unlit[3] = {1, 1, 1};

struct ball {
    double centre[3];
    double radius;
    uint32_t count;
    float width, thickness, opacity; /* of each surfel */
    struct material material;
};

/* A Fibonacci lattice. */
static void add_ball(struct surfel_builder *builder, const struct ball *ball)
{
    for (uint32_t i = 0; i < ball->count; i++) {
        double y = 1 - 2 * (i + 0.5) / ball->count;
        double ring = sqrt(1 - y * y);
        double normal[3] = {ring * cos(golden_angle * i), y, ring * sin(golden_angle * i)};
        struct splat splat = {.scale = {ball->width, ball->width, ball->thickness},
                              .opacity = ball->opacity};
        for (int axis = 0; axis < 3; axis++) {
            splat.position[axis] = (float)(ball->centre[axis] + ball->radius * normal[axis]);
            splat.normal[axis] = (float)normal[axis];
        }
        surfel_add(builder, splat, &ball->material, unlit);
    }
}

static const struct ball ellipsoid = {.radius = 1,
                                      .count = 1536,
                                      .width = 0.065F,
                                      .thickness = 0.008F,
                                      .opacity = 0.96F,
                                      .material = {{0.55F, 0.14F, 0.045F}, 0.4F, 0}};

/* The materials scene: roughness rises to the right, and metallic towards the front. */
enum { ROWS = 3, COLUMNS = 5, BALL_SURFELS = 7000, FLOOR_SURFELS = 30000 };

static const struct material row_materials[ROWS] = {
    {.base_color = {0.6F, 0.025F, 0.02F}, .metallic = 0},
    {.base_color = {0.03F, 0.3F, 0.6F}, .metallic = 0.5F},
    {.base_color = {1.0F, 0.68F, 0.24F}, .metallic = 1},
};
static const float column_roughness[COLUMNS] = {0.12F, 0.24F, 0.38F, 0.55F, 0.8F};
static const double ball_radius = 0.5;
static const double column_step = 1.3, row_step = 1.7;
/* The floor is a disc that fades out between these radii. */
static const double floor_solid = 3.6, floor_edge = 6;

/* Wide enough for the surfels on `area` to close up. */
static float surfel_width(double area, uint32_t count)
{
    return (float)(0.7 * sqrt(area / count));
}

static struct ball grid_ball(int index)
{
    int row = index / COLUMNS, column = index % COLUMNS;
    float width = surfel_width(4 * M_PI * ball_radius * ball_radius, BALL_SURFELS);
    struct ball ball = {.centre = {column_step * (column - (COLUMNS - 1) / 2.0), ball_radius,
                                   row_step * (row - (ROWS - 1) / 2.0)},
                        .radius = ball_radius,
                        .count = BALL_SURFELS,
                        .width = width,
                        .thickness = width / 20,
                        .opacity = 1,
                        .material = row_materials[row]};
    ball.material.roughness = column_roughness[column];
    return ball;
}

/* Filled as a sunflower is. */
static void add_floor(struct surfel_builder *builder)
{
    float width = surfel_width(M_PI * floor_edge * floor_edge, FLOOR_SURFELS);
    for (uint32_t i = 0; i < FLOOR_SURFELS; i++) {
        double ring = floor_edge * sqrt((i + 0.5) / FLOOR_SURFELS);
        double x = ring * cos(golden_angle * i), z = ring * sin(golden_angle * i);
        double fade = fmin((floor_edge - ring) / (floor_edge - floor_solid), 1);
        struct splat splat = {.position = {(float)x, 0, (float)z},
                              .scale = {width, width, width / 20},
                              .opacity = (float)(fade * fade * fade),
                              .normal = {0, 1, 0}};
        surfel_add(builder, splat, &(struct material){{0.3F, 0.3F, 0.3F}, 0.8F, 0}, unlit);
    }
}

static void add_materials(struct surfel_builder *builder)
{
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        struct ball ball = grid_ball(i);
        add_ball(builder, &ball);
    }
    add_floor(builder);
}

static uint32_t count_of(enum scene_kind kind)
{
    if (kind != SCENE_ALCOVE)
        return kind == SCENE_ELLIPSOID ? ellipsoid.count
                                       : ROWS * COLUMNS * BALL_SURFELS + FLOOR_SURFELS;
    struct surfel_builder counter = {0};
    alcove_add_surfels(&counter);
    return counter.next;
}

bool builtin_read(enum scene_kind kind, const struct splat_sink *sink, struct error *err)
{
    struct splat_header header = {.format = "built-in",
                                  .count = count_of(kind),
                                  .up = {0, 1, 0},
                                  .antialias_variance = 0.3F,
                                  .has_normals = true,
                                  .facing = FACING_CULLED,
                                  .has_materials = true};
    if (!sink->begin(sink->context, &header, err))
        return false;
    struct surfel_builder builder = {.sink = sink};
    if (kind == SCENE_ELLIPSOID)
        add_ball(&builder, &ellipsoid);
    else if (kind == SCENE_MATERIALS)
        add_materials(&builder);
    else
        alcove_add_surfels(&builder);
    return true;
}

void builtin_frame(struct scene_info *info)
{
    if (info->kind == SCENE_ALCOVE)
        return;
    info->centre[0] = info->centre[2] = 0;
    info->centre[1] = info->kind == SCENE_ELLIPSOID ? 0 : ball_radius / 2;
    if (info->kind == SCENE_MATERIALS)
        info->radius = floor_solid + ball_radius;
    info->floor_heights[0] = 0;
    v3_store(info->bases[0],
             (struct v3){0, info->kind == SCENE_ELLIPSOID ? -builtin_stretch(info, 0).y : 0, 0});
}

struct v3 builtin_stretch(const struct scene_info *info, double time)
{
    double swell = sin(2 * M_PI * time);
    if (info->kind == SCENE_ELLIPSOID)
        return (struct v3){1 + 0.4 * swell, 1.15, 0.85 - 0.2 * swell};
    return (struct v3){1, 1, 1};
}
