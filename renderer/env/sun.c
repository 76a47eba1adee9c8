#include "renderer/env/sun.h"

#include <cglm/cglm.h>

#include "renderer/base/numbers.h"
#include "renderer/base/srgb.h"
#include "renderer/env/texels.h"

/* A sun gives at least this share of the map's light, and is this much brighter than the sky
 * around it. */
#define LEAST_SHARE 0.02F
#define LEAST_CONTRAST 8.0F
/* The sky around it is a ring out to this many times its radius. */
#define RING_WIDTH 1.4F

static float solid_angle(const struct env_light *light, uint32_t y)
{
    return 2 * M_PI / light->width *
           (cos(M_PI * y / light->height) - cos(M_PI * (y + 1) / light->height));
}

/* Walks the texels within a distance of a direction. */
struct cone {
    struct env_light *light;
    vec3 axis;
    float radius;
    uint32_t top, left, columns, next, count; /* of the box of texels round it, which may wrap */
    /* Of the texel just reached: */
    float *texel;
    vec3 offset; /* its direction less the axis */
    float solid_angle;
};

static struct cone cone_start(struct env_light *light, const float axis[3], float radius)
{
    float per_radian = light->height / GLM_PIf, reach = 1.01F * radius + 1 / per_radian;
    float polar = acosf(glm_clamp(axis[1], -1, 1)), turn = atan2f(axis[0], -axis[2]);
    float half_turn = reach < sinf(polar) ? asinf(reach / sinf(polar)) : GLM_PIf;
    struct cone cone = {
        .light = light,
        .axis = {axis[0], axis[1], axis[2]},
        .radius = radius,
        .top = fmaxf(polar - reach, 0) * per_radian,
        .left = (3 * GLM_PIf + turn - half_turn) * per_radian,
        .columns = fminf(2 * half_turn * per_radian + 2, light->width),
    };
    cone.count = cone.columns *
                 ((uint32_t)fminf((polar + reach) * per_radian + 1, light->height) - cone.top);
    return cone;
}

static void texel_direction(const struct env_light *light, uint32_t x, uint32_t y, vec3 direction)
{
    env_direction((x + 0.5F) / light->width, (y + 0.5F) / light->height, direction);
}

static bool cone_step(struct cone *cone)
{
    uint32_t width = cone->light->width;
    while (cone->next < cone->count) {
        uint32_t row = cone->top + cone->next / cone->columns;
        uint32_t column = (cone->left + cone->next++ % cone->columns) % width;
        texel_direction(cone->light, column, row, cone->offset);
        glm_vec3_sub(cone->offset, cone->axis, cone->offset);
        if (glm_vec3_norm(cone->offset) <= cone->radius) {
            cone->texel = cone->light->texels[row * width + column];
            cone->solid_angle = solid_angle(cone->light, row);
            return true;
        }
    }
    return false;
}

/* A disc of the map, and what it holds above the sky around it. */
struct candidate {
    vec3 axis;
    float radius;
    vec3 sky;
    struct env_sun sun;
};

static void measure_sky(struct env_light *light, struct candidate *disc)
{
    float area = FLT_MIN;
    for (struct cone c = cone_start(light, disc->axis, RING_WIDTH * disc->radius); cone_step(&c);) {
        if (glm_vec3_norm(c.offset) > disc->radius) {
            glm_vec3_muladds(c.texel, c.solid_angle, disc->sky);
            area += c.solid_angle;
        }
    }
    glm_vec3_divs(disc->sky, area, disc->sky);
}

static struct candidate measure(struct env_light *light, const float axis[3], float radius)
{
    struct candidate disc = {.axis = {axis[0], axis[1], axis[2]}, .radius = radius};
    measure_sky(light, &disc);
    vec3 drift = {0};
    float squares = 0;
    for (struct cone c = cone_start(light, axis, radius); cone_step(&c);) {
        vec3 excess;
        for (int i = 0; i < 3; i++)
            excess[i] = fmaxf(c.texel[i] - disc.sky[i], 0) * c.solid_angle;
        glm_vec3_add(disc.sun.irradiance, excess, disc.sun.irradiance);
        glm_vec3_muladds(c.offset, luminance(excess), drift);
        squares += luminance(excess) * glm_vec3_norm2(c.offset);
    }
    float total = fmaxf(luminance(disc.sun.irradiance), FLT_MIN);
    glm_vec3_divs(drift, total, drift);
    glm_vec3_add(disc.axis, drift, disc.sun.direction);
    glm_vec3_normalize(disc.sun.direction);
    disc.sun.variance = fmaxf(squares / total - glm_vec3_norm2(drift), 0) / 2;
    return disc;
}

/* Gives the map's whole light, and the direction of its brightest texel. */
static double survey(const struct env_light *light, vec3 brightest)
{
    double total = 0;
    float best = -1;
    for (uint32_t y = 0; y < light->height; y++) {
        double sum = 0;
        for (uint32_t x = 0; x < light->width; x++) {
            float value = luminance(light->texels[y * light->width + x]);
            sum += value;
            if (value > best) {
                best = value;
                texel_direction(light, x, y, brightest);
            }
        }
        total += sum * solid_angle(light, y);
    }
    return total;
}

/* Takes the smallest disc that holds most of what the largest one does. */
static struct candidate find_source(struct env_light *light, const float brightest[3])
{
    static const float radii[] = {0.035F, 0.07F, 0.11F, 0.16F};
    /* The brightest texel of an even lamp may lie at its edge. */
    struct candidate widest = measure(light, brightest, radii[COUNT_OF(radii) - 1]);
    for (int i = 0; i < 2; i++)
        widest = measure(light, widest.sun.direction, widest.radius);
    for (size_t i = 0; i + 1 < COUNT_OF(radii); i++) {
        struct candidate disc = measure(light, widest.sun.direction, radii[i]);
        if (luminance(disc.sun.irradiance) >= 0.8F * luminance(widest.sun.irradiance))
            return disc;
    }
    return widest;
}

void env_take_out_sun(struct env_light *light)
{
    vec3 brightest = {0};
    double total = survey(light, brightest);
    struct candidate disc = find_source(light, brightest);
    float strength = luminance(disc.sun.irradiance);
    float area = 4 * GLM_PIf * disc.sun.variance; /* of an even disc with that variance */
    if (strength <= LEAST_SHARE * total || strength < LEAST_CONTRAST * area * luminance(disc.sky))
        return;
    for (struct cone c = cone_start(light, disc.axis, disc.radius); cone_step(&c);)
        glm_vec3_minv(c.texel, disc.sky, c.texel);
    light->sun = disc.sun;
    light->sun.found = true;
    light->sun.share = strength / total;
}
