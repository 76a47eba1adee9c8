#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/pictures.h"
#include "tests/support/random.h"
#include "tests/support/rig.h"
#include "tests/support/scratch.h"

TestSuite(lenses, .init = rig_open, .fini = rig_close, .timeout = 300);

#define AT_ORIGIN "pose=1,0,0,0,0,1,0,0,0,0,1,0&"

enum { WIDTH = 400, HEIGHT = 200 };

struct optics {
    int kind;
    double fx, fy, k[8];
    double widest; /* angle from the axis that a test may use */
};

static const struct optics all_optics[] = {
    {LENS_OPENCV, 220, 200, {-0.28, 0.07, 0.004, -0.003}, 0.95},
    {LENS_OPENCV, 200, 200, {0.3, -0.1, 0, 0.01, 0.02, 0.2, 0.02, 0.005}, 1},
    {LENS_FISHEYE, 70, 72, {0.05, -0.01, 0.002, -0.0002}, 2.2},
    {LENS_EQUIRECT, WIDTH / (2 * M_PI), HEIGHT / M_PI, {0}, M_PI},
    {LENS_ORTHOGRAPHIC, 50, 45, {0}, 1},
};

static const char *query_of(const struct optics *optics)
{
    const double *k = optics->k;
    return scratch_text("width=%d&height=%d&lens=%s&fx=%.17g&fy=%.17g&distortion=%g,%g,%g,%g,%g,%g,"
                        "%g,%g&format=npy&",
                        WIDTH, HEIGHT, lens_names[optics->kind], optics->fx, optics->fy, k[0], k[1],
                        k[2], k[3], k[4], k[5], k[6], k[7]);
}

/* OpenCV's formulas, and the manual's for the last two. z is the depth. */
static struct v3 pixel_of(const struct optics *optics, struct v3 p)
{
    const double *k = optics->k;
    struct v3 place = p;
    if (optics->kind == LENS_OPENCV) {
        double x = p.x / p.z, y = p.y / p.z, s = x * x + y * y;
        double radial =
            (1 + s * (k[0] + s * (k[1] + s * k[4]))) / (1 + s * (k[5] + s * (k[6] + s * k[7])));
        place.x = x * radial + 2 * k[2] * x * y + k[3] * (s + 2 * x * x);
        place.y = y * radial + k[2] * (s + 2 * y * y) + 2 * k[3] * x * y;
    } else if (optics->kind == LENS_FISHEYE) {
        double aside = hypot(p.x, p.y), angle = atan2(aside, p.z), s = angle * angle;
        place = v3_scale(p, angle * (1 + s * (k[0] + s * (k[1] + s * (k[2] + s * k[3])))) / aside);
        place.z = v3_length(p);
    } else if (optics->kind == LENS_EQUIRECT) {
        place = (struct v3){atan2(p.x, p.z), asin(p.y / v3_length(p)), v3_length(p)};
    }
    return (struct v3){optics->fx * place.x + WIDTH / 2.0, optics->fy * place.y + HEIGHT / 2.0,
                       place.z};
}

static bool is_inside(struct v3 pixel, double margin)
{
    return pixel.x > margin && pixel.x < WIDTH - margin && pixel.y > margin &&
           pixel.y < HEIGHT - margin;
}

enum { MARKS = 60, REACH = 6 };

/* Returns how many it placed: each in view, and clear of the others. */
static uint32_t scatter(const struct optics *optics, double deviation, struct splat *splats,
                        struct v3 *pixels)
{
    uint64_t random = 1;
    uint32_t count = 0;
    for (int tries = 0; tries < 4000 && count < MARKS; tries++) {
        struct v3 way = v3_from_angles(random_between(&random, -M_PI, M_PI),
                                       random_between(&random, -1.1, 1.1));
        struct v3 at = v3_scale(way, random_between(&random, 3, 5));
        pixels[count] = pixel_of(optics, at);
        bool fits = acos(way.z) < optics->widest && is_inside(pixels[count], REACH + 1);
        for (uint32_t i = 0; i < count; i++)
            fits = fits &&
                   hypot(pixels[i].x - pixels[count].x, pixels[i].y - pixels[count].y) > 3 * REACH;
        if (!fits)
            continue;
        const float facing_eye[4] = {1 + way.z, -way.y, way.x, 0};
        memcpy(splats[count].rotation, facing_eye, sizeof facing_eye);
        splat_place(&splats[count++], at, deviation);
    }
    return count;
}

/* The mean of the pixels round `near` by their coverage; z is the sum of that. */
static struct v3 centroid(const struct image *alpha, struct v3 near)
{
    struct v3 sum = {0};
    for (int y = (int)near.y - REACH; y <= (int)near.y + REACH; y++)
        for (int x = (int)near.x - REACH; x <= (int)near.x + REACH; x++)
            sum =
                v3_add(sum, v3_scale((struct v3){x + 0.5, y + 0.5, 1}, picture_at(alpha, x, y, 0)));
    return (struct v3){sum.x / sum.z, sum.y / sum.z, sum.z};
}

Test(lenses, small_splats_land_where_each_formula_says_at_its_depth)
{
    for (size_t i = 0; i < 2 * COUNT_OF(all_optics); i++) {
        const struct optics *optics = &all_optics[i / 2];
        struct cloud cloud = cloud_blank(MARKS);
        struct v3 pixels[MARKS];
        cloud.header.surfels = i % 2;
        cloud.header.count = scatter(optics, 0.008, cloud.splats, pixels);
        cr_assert_gt(cloud.header.count, 30);
        struct rig_scene scene = rig_upload(&cloud);
        struct image alpha = rig_draw(&scene, AT_ORIGIN "%smode=alpha", query_of(optics));
        struct image depth = rig_draw(&scene, AT_ORIGIN "%smode=depth", query_of(optics));
        for (const struct v3 *pixel = pixels; pixel < pixels + cloud.header.count; pixel++) {
            struct v3 found = centroid(&alpha, *pixel);
            cr_assert_lt(hypot(found.x - pixel->x, found.y - pixel->y), 0.1,
                         "case %zu: %f, %f for %f, %f", i, found.x, found.y, pixel->x, pixel->y);
            cr_assert_float_eq(picture_at(&depth, pixel->x, pixel->y, 0), pixel->z, 0.03,
                               "case %zu", i);
        }
    }
}

/* A ball's image has the area that the lens's own Jacobian gives it. */
Test(lenses, splats_are_stretched_as_the_lens_stretches_them)
{
    for (size_t i = 0; i < COUNT_OF(all_optics); i++) {
        const struct optics *optics = &all_optics[i];
        const double deviation = optics->kind == LENS_OPENCV ? 0.012 : 0.025, step = 1e-5;
        struct cloud cloud = cloud_blank(MARKS);
        struct v3 pixels[MARKS];
        cloud.header.count = scatter(optics, deviation, cloud.splats, pixels);
        struct rig_scene scene = rig_upload(&cloud);
        struct image alpha = rig_draw(&scene, AT_ORIGIN "%smode=alpha", query_of(optics));
        for (uint32_t k = 0; k < cloud.header.count; k++) {
            struct v3 centre = v3_of_floats(cloud.splats[k].position);
            struct m3 jacobian = m3_diagonal((struct v3){step, step, step});
            for (int axis = 0; axis < 3; axis++)
                jacobian.rows[axis] =
                    v3_scale(v3_sub(pixel_of(optics, v3_add(centre, jacobian.rows[axis])),
                                    pixel_of(optics, centre)),
                             deviation / step);
            const struct m3 by_row = m3_transpose(jacobian);
            const struct v3 x = by_row.rows[0], y = by_row.rows[1];
            double area =
                2 * M_PI * sqrt((v3_dot(x, x) + 0.3) * (v3_dot(y, y) + 0.3) - pow(v3_dot(x, y), 2));
            cr_assert_float_eq(centroid(&alpha, pixels[k]).z / area, 1, 0.04, "case %zu, splat %u",
                               i, k);
        }
    }
}

static double between_pixels(const struct image *image, struct v3 at, unsigned channel)
{
    double x = at.x - 0.5, y = at.y - 0.5, sum = 0;
    for (int i = 0; i < 4; i++) {
        double column = floor(x) + (i & 1), row = floor(y) + (i >> 1);
        sum +=
            (1 - fabs(x - column)) * (1 - fabs(y - row)) * picture_at(image, column, row, channel);
    }
    return sum;
}

/* The sphere is well off the axis. A lamp close to it shows any error in a sample's position, a
 * highlight any in the line of sight, and the map any in a pixel's ray. Lenses that sort by
 * distance blend the normals in another order, which matters less the finer the splats and samples.
 */
Test(lenses, light_and_the_backdrop_are_those_that_a_pinhole_sees)
{
    static const char look[] =
        "samples=3&env=sky&background=env&roughness=0.6&shadows=false&"
        "lights=[{\"type\":\"point\",\"position\":[0,0,-2],\"intensity\":1}]";
    struct cloud cloud = cloud_sphere(80000);
    struct rig_scene scene = rig_upload(&cloud);
    scene.env = rig_builtin_env("sky");
    for (size_t i = 0; i < COUNT_OF(all_optics); i++) {
        const struct optics *optics = &all_optics[i];
        /* From far enough, a pinhole is orthographic. */
        double back = optics->kind == LENS_ORTHOGRAPHIC ? 500 : 0,
               focal = back ? 50 * (back + 3) : 150;
        const struct optics pinhole = {LENS_OPENCV, focal, focal, {0}, 1};
        const char *place = "pose=1,0,0,-1.4,0,1,0,0.2,0,0,1,";
        struct image found = rig_draw(&scene, "%s-3&%s%s", place, query_of(optics), look);
        struct image expected =
            rig_draw(&scene, "%s%g&%s%s", place, -3 - back, query_of(&pinhole), look);
        uint64_t random = 1;
        int compared[2] = {0};
        for (int k = 0; k < 600; k++) {
            struct v3 at = {random_between(&random, -3, 3), random_between(&random, -1.5, 1.5), 3};
            struct v3 sight = back ? (struct v3){0, 0, 1} : v3_unit(at);
            struct v3 to_sphere = v3_sub((struct v3){1.4, -0.2, 3}, at);
            double miss = v3_length(v3_cross(to_sphere, sight));
            struct v3 own = pixel_of(optics, at),
                      plain = pixel_of(&pinhole, v3_add(at, (struct v3){0, 0, back}));
            bool near_horizon = miss > 1 && fabs(sight.y) < 0.15;
            if (!is_inside(own, 1) || !is_inside(plain, 1) || fabs(miss - 1) < 0.25 || near_horizon)
                continue;
            compared[miss > 1]++;
            for (unsigned c = 0; c < 3; c++)
                cr_assert_float_eq(
                    between_pixels(&found, own, c) / between_pixels(&expected, plain, c), 1, 0.04,
                    "case %zu at %g, %g: %g", i, own.x, own.y,
                    between_pixels(&found, own, c) / between_pixels(&expected, plain, c));
        }
        cr_expect(compared[0] > 30 && (back || compared[1] > 30));
    }
}

Test(lenses, an_orthographic_frame_has_the_shadows_of_a_distant_pinhole)
{
    struct cloud cloud = cloud_sphere(4000);
    struct rig_scene scene = rig_upload(&cloud);
    const char *view = "width=160&height=120&pitch=0.6&shadows=true&ground=true&background=ffffff";
    struct image found = rig_draw(&scene, "%s&lens=orthographic&fx=30&distance=5", view);
    struct image expected = rig_draw(&scene, "%s&fx=60000&distance=2000", view);
    expect_picture(&found, &expected, 40, "orthographic");
}

Test(lenses, a_panorama_turned_by_half_is_the_same_picture_shifted)
{
    for (int surfels = 0; surfels < 2; surfels++) {
        struct cloud cloud = cloud_random(1500, 0.1, 1);
        cloud.header.surfels = surfels;
        struct rig_scene scene = rig_upload(&cloud);
        const char *view = "mode=captured&lens=equirect&width=200&near=0.3&pose=";
        struct image ahead = rig_draw(&scene, "%s1,0,0,0,0,1,0,0,0,0,1,0", view);
        struct image behind = rig_draw(&scene, "%s-1,0,0,0,0,1,0,0,0,0,-1,0", view);
        cr_assert(ahead.height == 100 && !picture_is_flat(&ahead));
        for (uint32_t i = 0; i < 200 * 100; i++)
            cr_assert_float_eq(picture_at(&ahead, i % 200, i / 200, 1),
                               picture_at(&behind, (i + 100) % 200, i / 200, 1), 2, "at %u, %u",
                               i % 200, i / 200);
    }
}

Test(lenses, a_panorama_inside_a_shell_has_no_hole_at_its_poles)
{
    struct cloud cloud = cloud_sphere(2000);
    struct rig_scene scene = rig_upload(&cloud);
    struct image alpha =
        rig_draw(&scene, AT_ORIGIN "lens=equirect&width=256&mode=alpha&format=npy");
    for (uint32_t i = 0; i < 256 * 128; i++)
        cr_assert_gt(picture_at(&alpha, i % 256, i / 256, 0), 0.9, "at %u, %u", i % 256, i / 256);
}

Test(lenses, distortion_that_folds_back_draws_nothing_from_outside_the_view)
{
    struct cloud cloud = cloud_blank(1);
    splat_place(cloud.splats, (struct v3){7, 0, 4},
                0.05); /* the polynomial takes it to the middle */
    struct rig_scene scene = rig_upload(&cloud);
    struct image alpha = rig_draw(
        &scene, AT_ORIGIN "width=100&height=100&fx=100&distortion=-0.3&mode=alpha&format=npy");
    cr_expect(picture_is_flat(&alpha));
}
