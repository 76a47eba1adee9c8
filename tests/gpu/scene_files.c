/* Files that hold the same scene must show the same picture. */
#include <criterion/criterion.h>
#include <math.h>

#include "tests/support/dialect_files.h"
#include "tests/support/fixture.h"
#include "tests/support/pictures.h"
#include "tests/support/random.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"
#include "tests/support/scratch.h"
#include "tests/support/splat_reading.h"

/* Two pictures of splats that differ only by rounding are at least this close. */
#define SAME_PSNR 55
/* Every pixel off by one level, as values that were stored in bytes may leave it. */
#define ONE_LEVEL_PSNR 48.13

TestSuite(scene_files, .init = rig_open, .fini = rig_close, .timeout = 300);

static struct rig_scene upload_reading(struct reading reading)
{
    cr_assert(reading.ok, "%s", reading.err.message);
    struct rig_scene scene = rig_upload(&(struct cloud){reading.header, reading.splats});
    reading_free(&reading);
    return scene;
}

/* Trainers draw a rim in their own ways: as surfels or not, with back faces turned or not. So the
 * picture is of the ball's near side alone, from close up. */
static void expect_ball_pictures(bool metal)
{
    const char *view =
        "width=96&height=96&up=y&target=0,0,0&distance=3&yaw=0&pitch=0&fov=0.35&shadows=false";
    struct splat_list ball = material_ball(4000, metal);
    ball.count /= 5;
    struct cloud direct = {cloud_blank(ball.count).header, ball.items};
    direct.header.has_materials = direct.header.has_normals = true;
    struct rig_scene scene = rig_upload(&direct);
    struct image expected = rig_draw(&scene, "%s", view);
    for (size_t i = 0; i < dialect_file_count; i++) {
        const struct dialect_file *dialect = &dialect_files[i];
        if (metal && !dialect->has_metal)
            continue;
        struct bytes file = write_dialect(&ball, dialect);
        scene = rig_load(scratch_write("ball.ply", file.data, file.size));
        bytes_free(&file);
        struct image found = rig_draw(&scene, "%s", view);
        expect_picture(&found, &expected, dialect->bytes ? ONE_LEVEL_PSNR : SAME_PSNR,
                       dialect->name);
    }
    free(ball.items);
}

Test(scene_files, a_dielectric_looks_the_same_in_each_dialect)
{
    expect_ball_pictures(false);
}

Test(scene_files, a_metal_looks_the_same_in_each_dialect_that_has_metals)
{
    expect_ball_pictures(true);
}

/* The master's view, in a file whose axes are the master's times `signs`. */
static const char *skull_view(const json_t *signs)
{
    static const double pose[3][4] = {{-0.8, 0, -0.6, 1.2}, {0, 1, 0, -0.5}, {0.6, 0, -0.8, 1.6}};
    const char *text = "";
    for (size_t i = 0; i < 12; i++) {
        double sign = signs ? json_number_value(json_array_get(signs, i / 4)) : 1;
        text = scratch_text("%s,%g", text, sign * pose[i / 4][i % 4]);
    }
    return scratch_text("mode=captured&antialias=false&width=160&height=160&near=0.1&pose=%s",
                        text + 1);
}

static float noise(const json_t *rms, const char *key, uint64_t *seed)
{
    return json_number_value(json_object_get(rms, key)) * random_between(seed, -sqrt(3), sqrt(3));
}

/* Adds errors as large as those that were measured in a file's values. */
static void disturb(struct reading *master, const json_t *rms)
{
    uint64_t seed = 1;
    for (struct splat *splat = master->splats; splat < master->splats + master->header.count;
         splat++) {
        splat->opacity = fminf(fmaxf(splat->opacity + noise(rms, "opacity", &seed), 0), 1);
        for (int i = 0; i < 4; i++) /* three of them turn it, each by twice its size */
            splat->rotation[i] += noise(rms, "rotation_deg", &seed) * M_PI / 180 / (2 * sqrt(3));
        for (int c = 0; c < 3; c++) {
            splat->position[c] += noise(rms, "position", &seed);
            splat->scale[c] *= expf(noise(rms, "log_scale", &seed));
            splat->dc[c] += noise(rms, "f_dc", &seed);
            for (int k = 0; k < SH_REST_LIMIT; k++)
                splat->sh[k][c] += noise(rms, "sh_rest", &seed);
        }
    }
}

/* The master, cut to the file's rows and harmonics, as the reference draws it. */
static struct image draw_master(const struct rig_scene *file, const json_t *rms)
{
    struct reading master = read_path(fixture_shared("data/same-scene/skull20k.ply"));
    master.header.count = file->info.header.count;
    master.header.sh_degree = file->info.header.sh_degree;
    disturb(&master, rms);
    struct frame frame = rig_frame(file, "%s", skull_view(NULL));
    struct image image = reference_draw(&(struct cloud){master.header, master.splats}, &frame);
    reading_free(&master);
    return image;
}

Test(scene_files, every_format_shows_the_master_as_closely_as_its_errors_allow)
{
    json_t *root = json_load_file(fixture_shared("data/same-scene/expected.json"), 0, NULL);
    json_t *files = json_object_get(root, "files");
    cr_assert_gt(json_object_size(files), 10);
    for (void *entry = json_object_iter(files); entry;
         entry = json_object_iter_next(files, entry)) {
        const char *name = json_object_iter_key(entry);
        const json_t *against =
            json_object_get(json_object_iter_value(entry), "against_skull20k_ply");
        struct rig_scene scene =
            upload_reading(read_path(fixture_shared(scratch_text("data/same-scene/%s", name))));
        struct image found =
            rig_draw(&scene, "%s", skull_view(json_object_get(against, "axis_signs_to_ply_frame")));
        struct image master = draw_master(&scene, NULL);
        struct image disturbed = draw_master(&scene, json_object_get(against, "rms"));
        /* Neighbours' real errors are alike, and so average out less than noise: allow 3 dB. */
        expect_picture(&found, &master, fmin(picture_psnr(&disturbed, &master) - 3, SAME_PSNR),
                       name);
    }
    json_decref(root);
}
