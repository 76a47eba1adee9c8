/* A frame that is drawn in several modes at once. */
#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/pacing.h"
#include "tests/support/rig.h"

/* An odd number of pixels, all in one tile. */
#define VIEW "width=15&height=9&format=npy&shadows=false&mode=%s"

TestSuite(layers, .init = rig_open, .fini = rig_close, .timeout = 300);

static bool is_never_abandoned(void *context)
{
    (void)context;
    return false;
}

static bool count_job(void *context, struct job_outline job, struct error *err)
{
    (void)job, (void)err;
    ++*(unsigned *)context;
    return true;
}

static void expect_like_single_frames(const struct cloud *cloud, const char *third_mode,
                                      unsigned expected_jobs)
{
    const char *const words[] = {"captured", "depth", third_mode};
    struct rig_scene scene = rig_upload(cloud);
    struct frame frames[COUNT_OF(words)];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        frames[i] = rig_frame(&scene, VIEW, words[i]);
    unsigned jobs = 0;
    struct pacing pacing = pacing_alone(is_never_abandoned, &jobs);
    pacing.enter = count_job;
    struct draw_request request = {.frame = frames, .scene = scene.gpu, .pacing = &pacing};
    struct image images[COUNT_OF(words)];
    struct job_timing timing;
    struct error err;
    cr_assert(renderer_draw_modes(rig_renderer(), &request, COUNT_OF(words), images, &timing, &err),
              "%s", err.message);
    cr_expect_eq(jobs, expected_jobs);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        struct image alone = rig_draw(&scene, VIEW, words[i]);
        cr_assert_eq(images[i].data.size, alone.data.size);
        cr_expect_arr_eq(images[i].data.data, alone.data.data, alone.data.size, "%s", words[i]);
        image_free(&images[i]);
    }
}

Test(layers, captured_colours_are_splatted_with_the_geometry_where_that_changes_no_byte)
{
    /* Enough that a CPU device blends in rounds. */
    struct cloud cloud = cloud_random(20000, 0.01, 1);
    cloud.header.sh_degree = 3;
    cloud.header.has_normals = true;
    expect_like_single_frames(&cloud, "alpha", 1);
    cloud.header.count = 500;
    expect_like_single_frames(&cloud, "base_color", 2);
    cloud.header.facing = FACING_CULLED;
    expect_like_single_frames(&cloud, "alpha", 2);
}
