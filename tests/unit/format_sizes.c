/* One scene of any size in every format. $RELIGHTD_TEST_SPLATS sets its count, and the files stay
 * in the folder $RELIGHTD_TEST_FILES, if that is set, so that they can be timed. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

#include "renderer/scene/scene.h"
#include "tests/support/scratch.h"
#include "tests/support/splat_reading.h"

enum { USUAL_COUNT = 5000 };

static void expect_whole(struct bytes content, const char *name, uint32_t count)
{
    const char *folder = getenv("RELIGHTD_TEST_FILES");
    const char *path = folder ? scratch_text("%s/%s", folder, name) : scratch_path(name);
    FILE *out = fopen(path, "wb");
    cr_assert_not_null(out, "%s", path);
    cr_assert(fwrite(content.data, content.size, 1, out) == 1 && fclose(out) == 0, "%s", path);
    bytes_free(&content);

    struct scene *scene = load_path(path);
    const struct scene_info *info = scene_info(scene);
    cr_expect_eq(info->count, count, "%s", name);
    for (int axis = 0; axis < 3; axis++) {
        cr_expect_float_eq(info->bounds_min[axis], -1, 0.02, "%s", name);
        cr_expect_float_eq(info->bounds_max[axis], 1, 0.02, "%s", name);
    }
    scene_destroy(scene);
}

Test(sizes, every_format_loads_into_a_whole_scene)
{
    const char *setting = getenv("RELIGHTD_TEST_SPLATS");
    uint32_t count = setting ? (uint32_t)strtoul(setting, NULL, 10) : USUAL_COUNT;
    struct splat_list splats = random_splats(count, 3, 1);
    struct ply_recipe ply = {.properties = PLY_INRIA};
    expect_whole(write_ply(&splats, &ply), "binary.ply", count);
    ply.format = "ascii";
    expect_whole(write_ply(&splats, &ply), "text.ply", count);
    expect_whole(write_compressed_ply(&splats, true), "compressed.ply", count);
    expect_whole(write_dot_splat(&splats), "scene.splat", count);
    expect_whole(write_spz(&splats, (struct spz_recipe){.version = 3}), "gzip.spz", count);
    expect_whole(write_spz(&splats, (struct spz_recipe){.version = 4}), "zstd.spz", count);

    struct file_set sog = write_sog(&splats, (struct sog_recipe){.version = 2});
    expect_whole(zip_files(&sog, "", false), "scene.sog", count);
    file_set_free(&sog);
    struct gltf_file gltf = {0};
    gltf_add(&gltf, &splats, GLTF_FLOATS);
    expect_whole(write_glb(&gltf), "scene.glb", count);
    free(splats.items);
}
