#include <criterion/criterion.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/image/encode.h"
#include "tests/support/rig.h"

TestSuite(loans, .init = rig_open, .fini = rig_close, .timeout = 300);

static struct error err;

static struct image draw(const struct rig_scene *scene, const struct frame *frame, bool may_borrow)
{
    struct draw_request request = {.frame = frame, .scene = scene->gpu, .may_borrow = may_borrow};
    struct image image;
    struct job_timing timing;
    cr_assert(renderer_draw(rig_renderer(), &request, &image, &timing, &err), "%s", err.message);
    return image;
}

Test(loans, unreturned_images_keep_their_pixels_and_later_ones_are_copies)
{
    enum { HELD = 60 };
    struct rig_scene scene = rig_builtin(SCENE_ELLIPSOID);
    struct frame frames[HELD];
    struct image held[HELD];
    for (int i = 0; i < HELD; i++) {
        frames[i] = rig_frame(&scene, "width=100&height=100&format=npy&azimuth=%ddeg", i);
        held[i] = draw(&scene, &frames[i], true);
    }
    cr_expect_not_null(held[0].loan.end);
    cr_expect_null(held[HELD - 1].loan.end);
    renderer_trim(rig_renderer(), 0);
    for (int i = 0; i < HELD; i++) {
        struct image copy = draw(&scene, &frames[i], false);
        cr_assert_null(copy.loan.end);
        cr_expect_eq(memcmp(held[i].data.data, copy.data.data, copy.data.size), 0, "image %d", i);
        image_free(&copy);
        image_free(&held[i]);
    }
}

Test(loans, a_returned_buffer_serves_the_next_frame)
{
    struct rig_scene scene = rig_builtin(SCENE_ELLIPSOID);
    struct frame frame = rig_frame(&scene, "width=100&height=100&format=npy");
    for (int i = 0; i < 100; i++) {
        struct image image = draw(&scene, &frame, true);
        cr_assert_not_null(image.loan.end, "frame %d", i);
        image_free(&image);
    }
}

static struct image_file draw_file(const struct rig_scene *scene, const struct frame *frame,
                                   const char *query, bool borrow)
{
    struct image image = draw(scene, frame, borrow);
    cr_assert_eq(image.loan.end != NULL, borrow, "%zu bytes", image.data.size);
    struct image_file file;
    cr_assert(image_encode(&image, &frame->params, query, &file, &err), "%s", err.message);
    return file;
}

Test(loans, every_format_has_the_same_bytes_borrowed_or_copied)
{
    static char long_query[5000];
    memset(long_query, 'q', sizeof long_query - 1);
    const struct {
        const char *parameters, *query;
    } cases[] = {
        {"width=700&height=700&mode=normals&distance=2.5", "a=1"},
        {"width=700&height=700&mode=normals&distance=2.5", long_query},
        {"width=400&height=400&bits=16&distance=2.5", "a=1"},
        {"width=1600&height=1600&format=jpeg&quality=100&distance=2.5", NULL},
        {"width=100&height=100&format=exr", "a=1"},
        {"width=2&height=8192&fx=200&fy=9000&format=exr", long_query},
        {"width=100&height=100&format=exr&compression=small", "a=1"},
        {"width=100&height=100&format=npy", NULL},
    };
    struct rig_scene scene = rig_builtin(SCENE_ELLIPSOID);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct frame frame = rig_frame(&scene, "%s", cases[i].parameters);
        struct image_file borrowed = draw_file(&scene, &frame, cases[i].query, true);
        struct image_file copied = draw_file(&scene, &frame, cases[i].query, false);
        cr_assert_eq(borrowed.size, copied.size);
        cr_expect_eq(memcmp(borrowed.data, copied.data, copied.size), 0, "%s", cases[i].parameters);
        image_file_free(&borrowed);
        image_file_free(&copied);
    }
}
