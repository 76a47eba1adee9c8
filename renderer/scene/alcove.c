#include "renderer/scene/alcove.h"

#include "renderer/base/geometry.h"
#include "renderer/base/numbers.h"

#define SPACING 0.024
#define BEVEL 0.04

static const struct material plaster = {{0.78F, 0.76F, 0.72F}, 0.8F, 0};
static const struct material terracotta = {{0.72F, 0.13F, 0.06F}, 0.7F, 0};
static const struct material teal = {{0.03F, 0.42F, 0.45F}, 0.45F, 0};
static const struct material chrome = {{0.92F, 0.92F, 0.92F}, 0.08F, 1};
static const struct material gold = {{1.0F, 0.72F, 0.28F}, 0.28F, 1};

/* All that lies within `radius` of a box. A ball's box is a point. */
static const struct solid {
    double centre[3], half[3], radius;
    const struct material *material;
} solids[] = {
    {{0, -0.12, 0}, {2.6, 0.08, 1.9}, BEVEL, &plaster},    /* the floor */
    {{0, 1.2, -1.82}, {2.6, 1.24, 0.08}, BEVEL, &plaster}, /* the back */
    {{-2.52, 1.2, 0.1}, {0.08, 1.24, 1.8}, BEVEL, &terracotta},
    {{2.48, 2.32, 0.1}, {0.12, 0.12, 1.8}, BEVEL, &plaster}, /* a beam on three columns */
    {{2.48, 1.1, 1.7}, {0, 1.1, 0}, 0.13, &plaster},
    {{2.48, 1.1, 0.55}, {0, 1.1, 0}, 0.13, &plaster},
    {{2.48, 1.1, -0.6}, {0, 1.1, 0}, 0.13, &plaster},
    {{-1.2, 0.1, -1}, {1.3, 0.12, 0.75}, BEVEL, &plaster}, /* steps */
    {{-1.5, 0.36, -1.2}, {1, 0.12, 0.55}, BEVEL, &plaster},
    {{-1.8, 0.62, -1.4}, {0.7, 0.12, 0.35}, BEVEL, &plaster},
    {{-1.85, 1.1, -1.35}, .radius = 0.32, .material = &gold},
    {{1.3, 0.5, -0.95}, {0.36, 0.42, 0.36}, 0.08, &teal},
    {{0.35, 0.62, 0.55}, .radius = 0.62, .material = &chrome},
    {{-1.65, 0.42, 0.8}, .radius = 0.42, .material = &plaster},
    {{1.45, 0.22, 1.15}, .radius = 0.22, .material = &terracotta},
};

static struct v3 nearest_of_box(const struct solid *solid, struct v3 point)
{
    double at[3];
    v3_store(at, point);
    for (int i = 0; i < 3; i++) {
        double low = solid->centre[i] - solid->half[i], high = solid->centre[i] + solid->half[i];
        at[i] = at[i] < low ? low : at[i] > high ? high : at[i];
    }
    return v3_load(at);
}

/* To the nearest surface; negative inside a solid. */
static double clearance(struct v3 point)
{
    double least = INFINITY;
    for (const struct solid *solid = solids; solid < solids + COUNT_OF(solids); solid++) {
        double distance = v3_length(v3_sub(point, nearest_of_box(solid, point))) - solid->radius;
        least = distance < least ? distance : least;
    }
    return least;
}

/* The share of a cone from the point that is clear, judged by its narrowest place. */
static double clear_share(struct v3 point, struct v3 way, double spread)
{
    const double reach = 6, least_step = 0.05;
    double share = 1;
    for (double along = 2 * least_step; along < reach && share > 0;) {
        double room = clearance(v3_add(point, v3_scale(way, along)));
        share = fmin(share, room / (spread * along));
        along += fmax(room, least_step);
    }
    return fmax(share, 0);
}

static void light_of_afternoon(struct v3 point, struct v3 normal, float light[3])
{
    static const double sky[3] = {0.36, 0.39, 0.46}, sun[3] = {1.0, 0.9, 0.74};
    struct v3 to_sun = v3_from_angles(1.05, 0.6);
    double facing = v3_dot(normal, to_sun), open = 0;
    double sunlit = facing > 0 ? facing * clear_share(point, to_sun, 0.02) : 0;
    static const double heights[] = {0.1, 0.3, 0.8};
    const int probes = COUNT_OF(heights);
    for (int i = 0; i < probes; i++)
        open += fmax(clearance(v3_add(point, v3_scale(normal, heights[i]))), 0) / heights[i];
    for (int c = 0; c < 3; c++)
        light[c] = (float)(sky[c] * (1 + open) / (1 + probes) + sun[c] * sunlit);
}

/* Takes a point of the box that holds the solid. */
static void add_surfel(struct surfel_builder *builder, const struct solid *solid, struct v3 outside)
{
    struct v3 inner = nearest_of_box(solid, outside), normal = v3_unit(v3_sub(outside, inner));
    struct v3 point = v3_add(inner, v3_scale(normal, solid->radius));
    if (clearance(point) < -SPACING)
        return;
    if (!builder->sink) {
        builder->next++;
        return;
    }
    /* Points lie closer together where they have come further in. */
    float width = (float)(0.7 * SPACING * solid->radius / v3_length(v3_sub(outside, inner)));
    struct splat splat = {.position = {(float)point.x, (float)point.y, (float)point.z},
                          .scale = {width, width, width / 20},
                          .opacity = 1,
                          .normal = {(float)normal.x, (float)normal.y, (float)normal.z}};
    float light[3];
    light_of_afternoon(point, normal, light);
    surfel_add(builder, splat, solid->material, light);
}

static void add_face(struct surfel_builder *builder, const struct solid *solid, int axis, int side)
{
    double half[3], at[3];
    int counts[3];
    for (int i = 0; i < 3; i++) {
        half[i] = solid->half[i] + solid->radius;
        counts[i] = i == axis ? 1 : (int)ceil(2 * half[i] / SPACING);
    }
    for (int n = 0; n < counts[0] * counts[1] * counts[2]; n++) {
        const int steps[3] = {n % counts[0], n / counts[0] % counts[1], n / counts[0] / counts[1]};
        for (int i = 0; i < 3; i++)
            at[i] = solid->centre[i] +
                    half[i] * (i == axis ? side : (2.0 * steps[i] + 1) / counts[i] - 1);
        add_surfel(builder, solid, v3_load(at));
    }
}

void alcove_add_surfels(struct surfel_builder *builder)
{
    for (const struct solid *solid = solids; solid < solids + COUNT_OF(solids); solid++)
        for (int face = 0; face < 6; face++)
            add_face(builder, solid, face / 2, face % 2 ? 1 : -1);
}
