#include "renderer/scene/builtin.h"

#include <math.h>

#include "renderer/base/numbers.h"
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
enum { BALL_COLUMNS = 5, BALL_SURFELS = 6000, FLOOR_SURFELS = 24000 };

static const struct material ball_rows[] = {
    {.base_color = {0.62F, 0.045F, 0.03F}, .metallic = 0},
    {.base_color = {0.05F, 0.3F, 0.55F}, .metallic = 0.5F},
    {.base_color = {1.0F, 0.71F, 0.29F}, .metallic = 1},
};
static const float column_roughness[BALL_COLUMNS] = {0.12F, 0.25F, 0.4F, 0.6F, 0.85F};
static const double ball_radius = 0.5;
static const double ball_pitch = 1.3;
static const double floor_radius = 4.2;

/* Wide enough for the surfels on `area` to close up. */
static float surfel_width(double area, uint32_t count)
{
    return (float)(0.75 * sqrt(area / count));
}

static void add_balls(struct builder *builder)
{
    float width = surfel_width(4 * M_PI * ball_radius * ball_radius, BALL_SURFELS);
    for (int row = 0; row < (int)COUNT_OF(ball_rows); row++) {
        for (int column = 0; column < BALL_COLUMNS; column++) {
            struct ball ball = {
                .centre = {ball_pitch * (column - 2), ball_radius, ball_pitch * (row - 1)},
                .radius = ball_radius,
                .count = BALL_SURFELS,
                .width = width,
                .thickness = width / 20,
                .opacity = 1,
                .material = ball_rows[row]};
            ball.material.roughness = column_roughness[column];
            add_ball(builder, &ball);
        }
    }
}

/* A disc, filled as a sunflower is. */
static void add_floor(struct builder *builder)
{
    static const struct material stone = {{0.32F, 0.32F, 0.33F}, 0.7F, 0};
    float width = surfel_width(M_PI * floor_radius * floor_radius, FLOOR_SURFELS);
    for (uint32_t i = 0; i < FLOOR_SURFELS; i++) {
        double ring = floor_radius * sqrt((i + 0.5) / FLOOR_SURFELS);
        struct splat splat = {.position = {(float)(ring * cos(golden_angle * i)), 0,
                                           (float)(ring * sin(golden_angle * i))},
                              .scale = {width, width, width / 20},
                              .opacity = 1,
                              .normal = {0, 1, 0}};
        add_surfel(builder, splat, &stone);
    }
}

bool builtin_read(enum scene_kind kind, const struct splat_sink *sink, struct error *err)
{
    uint32_t materials_count = COUNT_OF(ball_rows) * BALL_COLUMNS * BALL_SURFELS + FLOOR_SURFELS;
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
    if (kind == SCENE_ELLIPSOID) {
        add_ball(&builder, &ellipsoid);
    } else {
        add_balls(&builder);
        add_floor(&builder);
    }
    return true;
}

void builtin_frame(struct scene_info *info)
{
    info->centre[0] = info->centre[2] = 0;
    info->centre[1] = info->kind == SCENE_ELLIPSOID ? 0 : ball_radius / 2;
}
