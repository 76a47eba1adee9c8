/* Real scans against gsplat's pictures of them. $RELIGHTD_TEST_SCENES names a folder that holds the
 * benchmark scenes; without it, `object` is made on the spot and the large ones are skipped. */
#include <criterion/criterion.h>
#include <glob.h>
#include <stdlib.h>

#include "renderer/image/png_read.h"
#include "tests/support/fixture.h"
#include "tests/support/pictures.h"
#include "tests/support/rig.h"
#include "tests/support/scratch.h"

TestSuite(trainer_images, .init = rig_open, .fini = rig_close, .timeout = 900);

static const char *scene_folder(const char *name)
{
    const char *scenes = getenv("RELIGHTD_TEST_SCENES");
    if (scenes)
        return scratch_text("%s/%s", scenes, name);
    if (strcmp(name, "object") != 0)
        cr_skip_test("RELIGHTD_TEST_SCENES is not set");
    char *bench = realpath(fixture_shared("bench"), NULL);
    cr_assert(scratch_run("/usr/bin/python3 -B '%s/make_scenes.py' '%s/scans' . object >/dev/null",
                          bench, bench));
    free(bench);
    return scratch_path(name);
}

/* The files are named like cam4_1920x1080.png. */
static void expect_image(const struct rig_scene *scene, const char *path)
{
    struct error err;
    struct image expected;
    cr_assert(png_decode_file(path, &expected, NULL, &err), "%s", err.message);
    long camera = strtol(basename(path) + strlen("cam"), NULL, 10);
    struct image found = rig_draw(scene, "camera=%ld&width=%u&height=%u&mode=captured", camera,
                                  expected.width, expected.height);
    expect_picture(&found, &expected, 55, path);
    bytes_free(&expected.data);
}

static void expect_scene(const char *name)
{
    const char *references = fixture_shared(scratch_text("bench/reference/%s", name));
    const char *folder = scene_folder(name);
    struct rig_scene scene = rig_load(scratch_text("%s/point_cloud.ply", folder));
    scene.cameras = rig_cameras(scratch_text("%s/cameras.json", folder));
    glob_t files;
    cr_assert_eq(glob(scratch_text("%s/cam*.png", references), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        expect_image(&scene, files.gl_pathv[i]);
    globfree(&files);
}

Test(trainer_images, object)
{
    expect_scene("object");
}

Test(trainer_images, yard)
{
    expect_scene("yard");
}

Test(trainer_images, city)
{
    expect_scene("city");
}
