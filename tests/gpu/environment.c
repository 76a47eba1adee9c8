#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "renderer/env/texels.h"
#include "renderer/resources/gpu_env.h"
#include "tests/support/fixture.h"
#include "tests/support/maps.h"
#include "tests/support/pictures.h"
#include "tests/support/reference/shading.h"
#include "tests/support/rig.h"
#include "tests/support/shapes.h"

TestSuite(environment, .init = rig_open, .fini = rig_close, .timeout = 300);

#define VIEW "width=33&height=33&fov=0.5&distance=4.2&target=0,0,0&format=npy&env=map&shadows=false"

static struct rig_scene sphere(void)
{
    struct cloud cloud = cloud_sphere(4000);
    return rig_upload(&cloud);
}

static struct env_map *read_map(const char *name)
{
    struct error err;
    struct env_map *map = map_read(fixture_shared(name), false, &err);
    cr_assert_not_null(map, "%s", err.message);
    return map;
}

static struct env_map *builtin(const char *name)
{
    struct error err;
    struct env_map *map = env_map_builtin(name, &err);
    cr_assert_not_null(map, "%s", err.message);
    return map;
}

/* A map as distant lights, one for each cell of a grid, placed at the cell's centre of light. */
enum { GRID_HEIGHT = 128, GRID_WIDTH = 256, GRID_CELLS = GRID_WIDTH * GRID_HEIGHT };

struct distant_light {
    struct v3 direction, irradiance;
};

static const struct distant_light *lights_of(const struct env_map *map)
{
    const int height = 512, width = 1024, block = height / GRID_HEIGHT;
    struct distant_light *lights = fixture_alloc(GRID_CELLS * sizeof *lights);
    for (int y = 0; y < height; y++) {
        double polar = M_PI * (y + 0.5) / height;
        double solid_angle = sin(polar) * 2 * M_PI * M_PI / (width * height);
        for (int x = 0; x < width; x++) {
            float rgb[3];
            rgbe_decode(map->texels[y * map->height / height * map->width + x * map->width / width],
                        rgb);
            struct v3 direction = v3_from_angles(-2 * M_PI * (x + 0.5) / width, M_PI / 2 - polar);
            struct distant_light *light = &lights[y / block * GRID_WIDTH + x / block];
            light->irradiance = v3_add(light->irradiance,
                                       v3_scale((struct v3){rgb[0], rgb[1], rgb[2]}, solid_angle));
            light->direction =
                v3_add(light->direction, v3_scale(direction, rgb[0] + rgb[1] + 1e-9));
        }
    }
    for (int i = 0; i < GRID_CELLS; i++)
        lights[i].direction = v3_unit(lights[i].direction);
    return lights;
}

static void integrate(const struct distant_light *lights, const struct reference_surface *surface,
                      struct v3 to_eye, int mode, double sum[3])
{
    for (const struct distant_light *light = lights; light < lights + GRID_CELLS; light++) {
        if (v3_dot(light->direction, surface->normal) <= 0)
            continue;
        struct v3 reflected = reference_reflect(surface, to_eye, light->direction, mode);
        sum[0] += reflected.x * light->irradiance.x;
        sum[1] += reflected.y * light->irradiance.y;
        sum[2] += reflected.z * light->irradiance.z;
    }
}

/* The worst channel's mean error. As a metal, the colour gives red and blue a dielectric's F0. */
static double error_of(const struct rig_scene *scene, const struct distant_light *lights,
                       double yaw, int mode, double roughness)
{
    struct frame frame = rig_frame(scene, VIEW "&yaw=%g", yaw);
    struct image normals = rig_draw(scene, VIEW "&yaw=%g&mode=normals", yaw);
    struct reference_surface surface = {.base =
                                            reference_linear_color((struct srgb8){{56, 255, 56}}),
                                        .roughness = roughness,
                                        .metallic = mode == MODE_SPECULAR};
    struct image lit =
        rig_draw(scene, VIEW "&yaw=%g&mode=%d&roughness=%g&metallic=%g&base_color=38ff38", yaw,
                 mode, roughness, surface.metallic);
    double errors[3] = {0}, totals[3] = {0};
    for (uint32_t i = 0; i < lit.width * lit.height; i += 7) {
        uint32_t x = i % lit.width, y = i / lit.width;
        if (picture_at(&lit, x, y, 3) < 0.9)
            continue;
        surface.normal = picture_normal_at(&normals, x, y);
        double expected[3] = {0};
        struct v3 to_eye = v3_scale(camera_ray(&frame, x + 0.5, y + 0.5), -1);
        integrate(lights, &surface, to_eye, mode, expected);
        for (unsigned c = 0; c < 3; c++) {
            errors[c] += fabs(picture_at(&lit, x, y, c) / picture_at(&lit, x, y, 3) - expected[c]);
            totals[c] += expected[c];
        }
    }
    cr_assert(isfinite(errors[0] + errors[1] + errors[2]) && totals[0] * totals[1] * totals[2] > 0);
    return fmax(fmax(errors[0] / totals[0], errors[1] / totals[1]), errors[2] / totals[2]);
}

/* The two yaws put the suns of the real maps behind the sphere and behind the camera. */
static void expect_integrals(struct env_map *map)
{
    static const double yaws[] = {-0.6, 2.5}, roughnesses[] = {0.2, 0.4, 0.65, 1};
    struct rig_scene scene = sphere();
    const struct distant_light *lights = lights_of(map);
    scene.env = rig_env(map);
    for (size_t y = 0; y < COUNT_OF(yaws); y++) {
        double error = error_of(&scene, lights, yaws[y], MODE_DIFFUSE, 0.4);
        cr_log_info("diffuse, yaw %g: %.2f%%", yaws[y], 100 * error);
        cr_expect_lt(error, 0.03, "diffuse, yaw %g: %g", yaws[y], error);
        for (size_t r = 0; r < COUNT_OF(roughnesses); r++) {
            error = error_of(&scene, lights, yaws[y], MODE_SPECULAR, roughnesses[r]);
            cr_log_info("roughness %g, yaw %g: %.2f%%", roughnesses[r], yaws[y], 100 * error);
            cr_expect_lt(error, 0.1, "roughness %g, yaw %g: %g", roughnesses[r], yaws[y], error);
        }
    }
}

Test(environment, white_matches_the_integral)
{
    expect_integrals(builtin("white"));
}

Test(environment, studio_matches_the_integral)
{
    expect_integrals(builtin("studio"));
}

Test(environment, a_sunset_matches_the_integral)
{
    expect_integrals(read_map("data/env/venice_sunset_1k.hdr"));
}

Test(environment, a_sunrise_matches_the_integral)
{
    expect_integrals(read_map("data/env/sunrise_1k.hdr"));
}

Test(environment, a_quarter_turn_equals_shifting_the_map_by_a_quarter)
{
    struct env_map *map = builtin("studio"), *shifted = builtin("studio");
    for (uint32_t i = 0; i < map->width * map->height; i++)
        shifted->texels[i] = map->texels[i - i % map->width + (i + map->width / 4) % map->width];
    struct rig_scene turned = sphere(), moved = turned;
    turned.env = rig_env(map);
    moved.env = rig_env(shifted);
    const char *query = VIEW "&background=env&roughness=0.25&yaw=2";
    struct image found = rig_draw(&turned, "%s&env_rotation=90deg", query);
    struct image expected = rig_draw(&moved, "%s", query),
                 unturned = rig_draw(&turned, "%s", query);
    expect_picture(&found, &expected, 65, "a quarter turn");
    cr_expect_lt(picture_psnr(&unturned, &expected), 35);
}

static struct env_map *map_of(uint32_t width, uint32_t height, float radiance)
{
    struct error err;
    struct env_map *map = env_map_create(width, height, &err);
    for (uint32_t i = 0; i < width * height; i++)
        map->texels[i] = rgbe_encode((float[3]){radiance, radiance, radiance});
    return map;
}

Test(environment, one_bright_texel_lights_as_the_main_light_would_from_there)
{
    const uint32_t width = 1500, height = 700, x = 1499, y = 200;
    struct env_map *map = map_of(width, height, 0);
    map->texels[y * width + x] = rgbe_encode((float[3]){0x1p18F, 0x1p18F, 0x1p18F});
    double polar = M_PI * (y + 0.5) / height;
    double irradiance = 0x1p18 * sin(polar) * 2 * M_PI * M_PI / (width * height);
    struct rig_scene scene = sphere();
    scene.env = rig_env(map);
    cr_assert(scene.env->sun.found);
    cr_expect_float_eq(scene.env->sun.share, 1, 1e-4);
    for (int per_splat = 0; per_splat < 2; per_splat++) {
        const char *query = per_splat ? VIEW "&shading=splat" : VIEW;
        struct image found = rig_draw(&scene, "%s&env_rotation=0.7&env_intensity=2", query);
        struct image expected =
            rig_draw(&scene, "%s&env_intensity=0&azimuth=%g&elevation=%g&intensity=%g", query,
                     0.7 + M_PI / width, M_PI / 2 - polar, 2 * irradiance);
        expect_picture(&found, &expected, 50, query);
    }
}

Test(environment, even_maps_of_any_size_and_brightness_light_alike_and_stay_finite)
{
    static const struct {
        uint32_t width, height;
        float radiance;
    } maps[] = {{1, 1, 1}, {3, 5, 0x1p-20F}, {300, 7, 0x1p30F}};
    struct rig_scene scene = sphere();
    struct image first = {0};
    for (size_t m = 0; m < COUNT_OF(maps); m++) {
        scene.env = rig_env(map_of(maps[m].width, maps[m].height, maps[m].radiance));
        cr_expect_not(scene.env->sun.found);
        struct image image = rig_draw(&scene, VIEW "&background=env&pitch=1.57&roughness=0.12");
        first = m == 0 ? image : first;
        cr_expect_float_eq(picture_at(&image, 0, 0, 1) / maps[m].radiance, 1, 1e-5);
        for (uint32_t i = 0; i < image.width * image.height; i++) {
            uint32_t x = i % image.width, y = i / image.width;
            cr_assert_float_eq(picture_at(&image, x, y, 0) / maps[m].radiance,
                               picture_at(&first, x, y, 0), 0.01);
        }
    }
    scene.env = rig_env(map_of(8, 4, 0));
    struct image black = rig_draw(&scene, VIEW);
    cr_expect_eq(picture_at(&black, 16, 16, 0), 0);
}

Test(environment, the_backdrop_shows_the_map_upright_and_unmirrored)
{
    struct env_map *map = map_of(64, 32, 0);
    for (uint32_t i = 0; i < 64 * 32; i++)
        map->texels[i] = rgbe_encode((float[3]){i % 64, i >> 6, 0});
    struct rig_scene scene = sphere();
    scene.env = rig_env(map);
    struct frame frame = rig_frame(&scene, VIEW "&yaw=0.5&pitch=0.4");
    struct image image = rig_draw(&scene, VIEW "&yaw=0.5&pitch=0.4&background=env");
    for (uint32_t corner = 0; corner < 4; corner++) {
        uint32_t x = corner % 2 * 32, y = corner / 2 * 32;
        struct v3 d = camera_ray(&frame, x + 0.5, y + 0.5);
        cr_expect_float_eq(picture_at(&image, x, y, 0), 31.5 + 32 * atan2(d.x, -d.z) / M_PI, 0.02);
        cr_expect_float_eq(picture_at(&image, x, y, 1), 32 * acos(d.y) / M_PI - 0.5, 0.02);
    }
}
