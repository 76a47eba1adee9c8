#include "tests/support/cloud.h"

#include "tests/support/fixture.h"
#include "tests/support/random.h"

static void store_floats(float to[3], struct v3 v)
{
    to[0] = (float)v.x;
    to[1] = (float)v.y;
    to[2] = (float)v.z;
}

void splat_place(struct splat *splat, struct v3 position, double deviation)
{
    store_floats(splat->position, position);
    store_floats(splat->scale, (struct v3){deviation, deviation, deviation});
}

void splat_paint(struct splat *splat, double red, double green, double blue)
{
    store_floats(splat->dc, v3_scale((struct v3){red - 0.5, green - 0.5, blue - 0.5}, 1 / SH_C0));
}

struct cloud cloud_blank(uint32_t count)
{
    struct cloud cloud = {
        .header = {.format = "test", .count = count, .up = {0, 1, 0}, .antialias_variance = 0.3F},
        .splats = fixture_alloc(count * sizeof(struct splat)),
    };
    for (uint32_t i = 0; i < count; i++)
        cloud.splats[i] = (struct splat){.rotation = {1}, .opacity = 1, .normal = {0, 0, 1}};
    return cloud;
}

static void fill(float *values, size_t count, uint64_t *random, double least, double most)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)random_between(random, least, most);
}

struct cloud cloud_random(uint32_t count, double size, uint64_t seed)
{
    struct cloud cloud = cloud_blank(count);
    for (struct splat *splat = cloud.splats; splat < cloud.splats + count; splat++) {
        fill(splat->position, 3, &seed, -1, 1);
        for (int i = 0; i < 3; i++)
            splat->scale[i] = (float)(size * exp2(random_between(&seed, -4, 0)));
        fill(splat->rotation, 4, &seed, -1, 1);
        fill(&splat->opacity, 1, &seed, 0.02, 1);
        fill(splat->dc, 3, &seed, -1.7, 1.7);
        for (int i = 0; i < SH_REST_LIMIT; i++)
            fill(splat->sh[i], 3, &seed, -0.3, 0.3);
        fill(splat->base_color, 3, &seed, 0.02, 0.9);
        fill(&splat->roughness, 1, &seed, 0.2, 1);
        fill(&splat->metallic, 1, &seed, 0, 1);
        fill(splat->normal, 3, &seed, -1, 1);
    }
    return cloud;
}

static struct cloud spiral_of_discs(uint32_t count, double deviation, double thickness)
{
    struct cloud cloud = cloud_blank(count);
    cloud.header.has_normals = cloud.header.has_materials = true;
    for (uint32_t i = 0; i < count; i++) {
        double y = 1 - 2 * (i + 0.5) / count;
        double ring = sqrt(1 - y * y);
        struct v3 p = {ring * cos(2.3999632 * i), y, ring * sin(2.3999632 * i)};
        struct splat *splat = &cloud.splats[i];
        *splat = (struct splat){
            .rotation = {(float)(1 + p.z), (float)-p.y, (float)p.x, 0}, /* takes +Z to p */
            .opacity = 0.96F,
            .base_color = {0.55F, 0.14F, 0.045F},
            .roughness = 0.4F,
        };
        splat_place(splat, p, deviation);
        splat->scale[2] = (float)thickness;
        store_floats(splat->normal, p);
    }
    return cloud;
}

struct cloud cloud_sphere(uint32_t count)
{
    return spiral_of_discs(count, 2.5 / sqrt(count), 0.3 / sqrt(count));
}

struct cloud cloud_ellipsoid(void)
{
    struct cloud cloud = spiral_of_discs(1536, 0.065, 0.008);
    cloud.header.facing = FACING_CULLED;
    return cloud;
}
