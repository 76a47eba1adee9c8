#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/pictures.h"
#include "tests/support/rig.h"
#include "tests/support/scratch.h"

TestSuite(first_view, .init = rig_open, .fini = rig_close, .timeout = 300);

static struct rig_scene resized(struct cloud cloud, double factor, double offset)
{
    cloud.header.sh_degree = 1;
    for (int axis = 0; axis < 3; axis++) {
        cloud.header.origin[axis] = offset * (axis - 0.7);
        for (uint32_t i = 0; i < cloud.header.count; i++) {
            cloud.splats[i].position[axis] *= (float)factor;
            cloud.splats[i].scale[axis] *= (float)factor;
        }
    }
    return rig_upload(&cloud);
}

static struct cloud thicket(void)
{
    return cloud_random(3000, 0.1, 1);
}

static struct cloud ball(void)
{
    return cloud_sphere(3000);
}

/* As a trainer leaves a surface: its splats' shapes do not tell its normal. */
static struct cloud captured_ball(void)
{
    struct cloud cloud = cloud_random(12000, 0.06, 1);
    for (struct splat *s = cloud.splats; s < cloud.splats + cloud.header.count; s++) {
        struct v3 place = v3_unit(v3_of_floats(s->position));
        s->position[0] = (float)place.x;
        s->position[1] = (float)place.y;
        s->position[2] = (float)place.z;
    }
    return cloud;
}

static void expect_same_at_any_size(struct cloud (*make)(void), const char *look, double least_psnr)
{
    static const struct {
        double factor, offset;
    } copies[] = {{0.01, 0}, {1000, 0}, {1, 6.4e6}, {1e-5, 100}, {1e6, 1e12}};
    struct rig_scene original = resized(make(), 1, 0);
    struct image expected = rig_draw(&original, "width=120&height=90&%s", look);
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        struct rig_scene copy = resized(make(), copies[i].factor, copies[i].offset);
        struct image found = rig_draw(&copy, "width=120&height=90&%s", look);
        expect_picture(
            &found, &expected, least_psnr,
            scratch_text("%g times, %g away, %s", copies[i].factor, copies[i].offset, look));
    }
}

Test(first_view, is_the_same_at_any_size_and_far_from_the_origin)
{
    expect_same_at_any_size(thicket, "", 55);
    expect_same_at_any_size(thicket, "time=0.3&scale=1,0.7,1", 55);
    /* In a thicket, rounding moves splats between voxels, and between the pixels of depth maps. */
    expect_same_at_any_size(captured_ball, "azimuth=1&shadows=false", 50);
    expect_same_at_any_size(ball, "shadows=true&ground=true&background=ffffff&pitch=0.5", 50);
}

/* The share of the middle row or column that is covered. */
static double covered_share(const struct image *alpha, bool along_row)
{
    uint32_t length = along_row ? alpha->width : alpha->height;
    double sum = 0;
    for (uint32_t i = 0; i < length; i++)
        sum += along_row ? picture_at(alpha, i, alpha->height / 2, 0)
                         : picture_at(alpha, alpha->width / 2, i, 0);
    return sum / length;
}

Test(first_view, fits_the_subject_to_any_aspect_whatever_floats_far_away)
{
    struct cloud cloud = cloud_sphere(4000);
    for (uint32_t i = 0; i < cloud.header.count; i += 200)
        for (int axis = 0; axis < 3; axis++)
            cloud.splats[i].position[axis] *= 500;
    struct rig_scene scene = rig_upload(&cloud);
    static const int sizes[][2] = {{160, 90}, {90, 90}, {60, 200}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct image alpha =
            rig_draw(&scene, "mode=alpha&format=npy&width=%d&height=%d", sizes[i][0], sizes[i][1]);
        double share = covered_share(&alpha, sizes[i][0] < sizes[i][1]);
        cr_expect(share > 0.6 && share < 0.99, "%dx%d: %g", sizes[i][0], sizes[i][1], share);
    }
}

Test(first_view, has_up_at_the_top)
{
    static const struct v3 ups[] = {{0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {-1, 0, 0}, {0.6, -0.8, 0}};
    for (size_t i = 0; i < COUNT_OF(ups); i++) {
        struct cloud cloud = cloud_blank(2);
        v3_store(cloud.header.up, ups[i]);
        splat_place(&cloud.splats[0], ups[i], 0.3);
        splat_paint(&cloud.splats[0], 1, 0, 0);
        splat_place(&cloud.splats[1], v3_scale(ups[i], -1), 0.3);
        splat_paint(&cloud.splats[1], 0, 0, 1);
        struct rig_scene scene = rig_upload(&cloud);
        struct image image = rig_draw(&scene, "width=41&height=41&target=0,0,0&distance=4&fx=40");
        cr_expect_gt(picture_at(&image, 20, 10, 0), 200, "up %zu", i);
        cr_expect_gt(picture_at(&image, 20, 29, 2), 200, "up %zu", i);
    }
}
