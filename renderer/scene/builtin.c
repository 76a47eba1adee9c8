#include "renderer/scene/builtin.h"

#include <math.h>

#include "renderer/base/srgb.h"

static const double golden_angle = 2.3999632;

struct material {
    float base_color[3];
    float roughness, metallic;
};

struct ball {
    double centre[3];
    double radius;
    uint32_t count;
    float width, thickness, opacity; /* of each surfel */
    struct material material;
};

/* Hands out the splats one by one. */
struct builder {
    const struct splat_sink *sink;
    uint32_t next;
};

/* Takes a splat with its position, scale, opacity and normal set. */
static void add_surfel(struct builder *builder, struct splat splat, const struct material *material)
{
    /* The shortest turn from +Z to whichever of the normal's two senses is nearer. */
    float sense = splat.normal[2] < 0 ? -1.0F : 1.0F;
    splat.rotation[0] = 1 + sense * splat.normal[2];
    splat.rotation[1] = -sense * splat.normal[1];
    splat.rotation[2] = sense * splat.normal[0];
    for (int c = 0; c < 3; c++) {
        splat.base_color[c] = material->base_color[c];
        splat.dc[c] = (srgb_encode(material->base_color[c]) - 0.5F) / SH_C0;
    }
    splat.roughness = material->roughness;
    splat.metallic = material->metallic;
    builder->sink->put(builder->sink->context, builder->next++, &splat, 1);
}

/* A Fibonacci lattice. */
static void add_ball(struct builder *builder, const struct ball *ball)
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
        add_surfel(builder, splat, &ball->material);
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
static void add_floor(struct builder *builder)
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
        add_surfel(builder, splat, &(struct material){{0.3F, 0.3F, 0.3F}, 0.8F, 0});
    }
}

static void add_materials(struct builder *builder)
{
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        struct ball ball = grid_ball(i);
        add_ball(builder, &ball);
    }
    add_floor(builder);
}

bool builtin_read(enum scene_kind kind, const struct splat_sink *sink, struct error *err)
{
    uint32_t materials_count = ROWS * COLUMNS * BALL_SURFELS + FLOOR_SURFELS;
    struct splat_header header = {.format = "built-in",
                                  .count =
                                      kind == SCENE_ELLIPSOID ? ellipsoid.count : materials_count,
                                  .up = {0, 1, 0},
                                  .antialias_variance = 0.3F,
                                  .has_normals = true,
                                  .facing = FACING_CULLED,
                                  .has_materials = true};
    if (!sink->begin(sink->context, &header, err))
        return false;
    struct builder builder = {.sink = sink};
    if (kind == SCENE_ELLIPSOID)
        add_ball(&builder, &ellipsoid);
    else
        add_materials(&builder);
    return true;
}

void builtin_frame(struct scene_info *info)
{
    info->centre[0] = info->centre[2] = 0;
    info->centre[1] = info->kind == SCENE_ELLIPSOID ? 0 : ball_radius / 2;
    if (info->kind == SCENE_MATERIALS)
        info->radius = floor_solid + ball_radius;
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
