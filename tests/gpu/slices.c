/* Frames whose lists outgrow the memory for them are drawn region by region. */
#include <criterion/criterion.h>
#include <libdeflate.h>

#include "renderer/base/numbers.h"
#include "renderer/image/encode.h"
#include "tests/support/pacing.h"
#include "tests/support/rig.h"

#define TIGHT_BUDGET (24 * MIB)
#define VIEW "width=400&height=300&distance=3&"

TestSuite(slices, .fini = rig_close, .timeout = 600);

struct pauses {
    unsigned count, allowed;
};

static bool count_pause(void *context)
{
    struct pauses *pauses = context;
    return ++pauses->count > pauses->allowed;
}

/* Each splat covers most of the view, which makes about a million entries. */
static struct rig_scene upload_large_splats(void)
{
    struct cloud cloud = cloud_random(12000, 1, 1);
    cloud.header.has_normals = true;
    return rig_upload(&cloud);
}

static bool draw(const struct rig_scene *scene, const char *query, struct pauses *pauses,
                 uint32_t *checksum, struct error *err)
{
    struct frame frame = rig_frame(scene, "%s", query);
    struct pacing pacing = pacing_alone(count_pause, pauses);
    struct draw_request request = {.frame = &frame, .scene = scene->gpu, .pacing = &pacing};
    struct job_timing timing;
    struct image image;
    struct image_file file;
    if (!renderer_draw(rig_renderer(), &request, &image, &timing, err) ||
        !image_encode(&image, &frame.params, NULL, &file, err))
        return false;
    /* Adler's sum, since a PNG's own CRCs would cancel out of another. */
    *checksum = libdeflate_adler32(1, file.data, file.size);
    image_file_free(&file);
    return true;
}

Test(slices, give_the_bytes_of_a_frame_drawn_whole)
{
    static const char *const queries[] = {VIEW "mode=captured", VIEW "shadows=false"};
    uint32_t checksums[2][COUNT_OF(queries)];
    uint64_t most_memory[2];
    for (int tight = 0; tight < 2; tight++) {
        rig_close();
        rig_open_within(tight ? TIGHT_BUDGET : 0);
        struct rig_scene scene = upload_large_splats();
        for (size_t i = 0; i < COUNT_OF(queries); i++) {
            struct pauses pauses = {.allowed = 1000};
            struct error err;
            cr_assert(draw(&scene, queries[i], &pauses, &checksums[tight][i], &err), "%s",
                      err.message);
            if (i == 0)
                most_memory[tight] = renderer_status(rig_renderer()).memory_used;
        }
    }
    cr_expect_lt(most_memory[1], most_memory[0] / 2, "the lists must not have been whole");
    cr_expect_arr_eq(checksums[0], checksums[1], sizeof checksums[0]);
}

Test(slices, a_frame_that_is_cancelled_after_any_of_them_leaves_nothing_behind)
{
    rig_open_within(TIGHT_BUDGET);
    struct rig_scene scene = upload_large_splats(), other = rig_builtin(SCENE_ELLIPSOID);
    uint32_t before, after;
    struct error err;
    cr_assert(draw(&other, "width=64&height=64&mode=captured", &(struct pauses){.allowed = 1000},
                   &before, &err));
    for (unsigned allowed = 0; allowed < 10; allowed++) {
        cr_assert_not(
            draw(&scene, VIEW "mode=depth", &(struct pauses){.allowed = allowed}, &after, &err));
        cr_expect_eq(err.kind, ERROR_CANCELLED);
        cr_expect_eq(renderer_status(rig_renderer()).cache_bytes, 0);
        cr_assert(draw(&other, "width=64&height=64&mode=captured",
                       &(struct pauses){.allowed = 1000}, &after, &err));
        cr_expect_eq(before, after);
    }
}

Test(slices, a_frame_that_cannot_fit_is_refused_and_the_next_one_drawn)
{
    rig_open_within(TIGHT_BUDGET);
    struct rig_scene scene = rig_builtin(SCENE_ELLIPSOID);
    struct pauses pauses = {.allowed = 1000};
    uint32_t before, after;
    struct error err;
    cr_assert(draw(&scene, "width=64&height=64", &pauses, &before, &err));
    cr_assert_not(draw(&scene, "width=2000&height=2000", &pauses, &after, &err));
    cr_expect_eq(err.kind, ERROR_MEMORY);
    cr_assert(draw(&scene, "width=64&height=64", &pauses, &after, &err), "%s", err.message);
    cr_expect_eq(before, after);
}
