/* Scene files that stray from their format's usual layout, as real tools leave them. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "renderer/base/srgb.h"
#include "renderer/scene/scene.h"
#include "tests/support/fixture.h"
#include "tests/support/random.h"
#include "tests/support/requests.h"
#include "tests/support/scratch.h"
#include "tests/support/splat_reading.h"

static struct splat_list splats;
static struct reading reading;

static void set_up(void)
{
    splats = random_splats(1100, 0, 1);
}

static void tear_down(void)
{
    free(splats.items);
    reading_free(&reading);
}

TestSuite(variations, .init = set_up, .fini = tear_down, .timeout = 120);

static void read_recipe(struct ply_recipe recipe)
{
    reading_take(&reading, write_ply(&splats, &recipe), "a.ply");
}

static void assert_all_splats(void)
{
    assert_splats(&reading, splats.items, splats.count, 0, FLOAT_TOLERANCE);
}

Test(variations, a_header_may_have_loose_blanks_and_any_line_end)
{
    static const char *const ends[] = {" \n", "\t \r\n", "\r\r\n", "\r"};
    for (size_t i = 0; i < 2 * COUNT_OF(ends); i++) {
        read_recipe((struct ply_recipe){
            .properties = PLY_PLAIN, .line_end = ends[i / 2], .format = i % 2 ? "ascii" : NULL});
        assert_all_splats();
    }
}

Test(variations, one_scale_makes_a_ball)
{
    for (struct splat *splat = splats.items; splat < splats.items + splats.count; splat++)
        splat->scale[1] = splat->scale[2] = splat->scale[0];
    read_recipe((struct ply_recipe){.properties = "x y z f_dc_*3 opacity scale_0 rot_*4"});
    assert_all_splats();
    read_recipe((struct ply_recipe){.properties = "x y z f_dc_*3 opacity scale_0"});
    assert_all_splats();
    cr_expect_not(reading.header.surfels);
}

static void activate(const void *context, const struct splat *splat, const char *name,
                     double *value)
{
    (void)context;
    if (strcmp(name, "opacity") == 0)
        *value = splat->opacity;
    if (strncmp(name, "scale_", 6) == 0)
        *value = exp(*value);
}

Test(variations, activated_scales_and_opacities_are_read_so_and_told)
{
    read_recipe((struct ply_recipe){.properties = PLY_PLAIN, .adjust = activate});
    assert_all_splats();
    cr_expect_eq(reading.header.notices, notice_bit(NOTICE_ALREADY_ACTIVATED));
    read_recipe((struct ply_recipe){.properties = "x y z f_dc_*3 opacity=0.5 scale_*3=1 rot_*4"});
    cr_expect(!reading.header.notices && reading.splats[0].scale[0] == expf(1));
}

Test(variations, plainly_named_materials_are_logits_unless_all_lie_from_0_to_1)
{
    read_recipe((struct ply_recipe){.properties = PLY_PLAIN
                                    " nx=0 ny=0 nz=0 albedo_*3=0 roughness=2 metalness=-3"});
    const struct splat *splat = reading.splats;
    cr_expect(reading.header.has_materials && !reading.header.has_normals);
    cr_expect(strstr(reading.header.material_note, "logits"));
    cr_expect(splat->base_color[2] == 0.5 && fabs(splat->roughness - 0.8808) < 1e-4 &&
              fabs(splat->metallic - 0.0474) < 1e-4);
    read_recipe((struct ply_recipe){.properties = PLY_PLAIN
                                    " nx=0 ny=1 nz=0 base_color_*3=0.25 uchar:roughness=51"});
    splat = reading.splats;
    cr_expect(reading.header.has_normals && splat->normal[1] == 1);
    cr_expect(splat->base_color[0] == 0.25 && fabs(splat->roughness - 0.2) < 1e-6 &&
              splat->metallic == 0);
}

Test(variations, anchors_that_need_a_network_are_named)
{
    struct bytes file = write_ply(
        &splats,
        &(struct ply_recipe){.properties = "x y z f_offset_*6 f_anchor_feat_*4 " PLY_SHAPE});
    assert_refused(&file, "a.ply", "Scaffold-GS");
    bytes_free(&file);
}

Test(variations, splats_of_different_times_are_refused)
{
    static const char *const layouts[] = {PLY_PLAIN " trbf_center=0.5 trbf_scale=-1",
                                          PLY_PLAIN " t=0.5 t_scale=-1",
                                          PLY_PLAIN " t=0.5 scale_t=-1"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct bytes file = write_ply(&splats, &(struct ply_recipe){.properties = layouts[i]});
        assert_refused(&file, "a.ply", "animated");
        bytes_free(&file);
    }
}

Test(variations, a_file_that_was_given_its_size_before_its_rows_is_incomplete)
{
    uint64_t random = 1;
    for (int round = 0; round < 30; round++) {
        struct bytes file = round % 3 == 0
                                ? write_ply(&splats, &(struct ply_recipe){.properties = PLY_INRIA})
                            : round % 3 == 1 ? write_compressed_ply(&splats, true)
                                             : write_dot_splat(&splats);
        size_t start =
            (size_t)random_between(&random, 0.2 * (double)file.size, (double)file.size - 5000);
        memset(file.data + start, 0, round % 2 ? 4400 : file.size - start);
        cr_assert_not(reading_try(&reading, file, "a.splat"), "round %d", round);
        cr_expect(strstr(reading.err.message, "incomplete"), "%s", reading.err.message);
    }
}

static struct bytes ply_with_camera(float focal)
{
    struct bytes file = write_ply(&splats, &(struct ply_recipe){.properties = PLY_PLAIN});
    replace_text(
        &file, "end_header",
        "element extrinsic 16\nproperty float extrinsic\nelement intrinsic 9\n"
        "property float intrinsic\nelement image_size 2\nproperty uint image_size\nend_header");
    const float matrices[] = {1, 0, 0, 0,     0, 0,  -1, 0,  0,  1, 0, 5, 0,
                              0, 0, 1, focal, 0, 31, 0,  61, 24, 0, 0, 1};
    put_bytes(&file, matrices, sizeof matrices);
    put_bytes(&file, (const uint32_t[]){64, 48}, 8);
    return file;
}

Test(variations, a_camera_after_the_splats_is_read_and_a_bad_one_costs_only_itself)
{
    cr_assert(reading_try(&reading, ply_with_camera(60), "a.ply") && reading.header.has_camera);
    const struct camera *camera = &reading.header.camera;
    expect_vector(camera->eye, 0, -5, 0);
    expect_vector(reading.header.up, 0, 0, 1);
    expect_vector((double[]){camera->fx, camera->fy, camera->cx}, 60, 61, 31);
    cr_expect(camera->width == 64 && camera->height == 48);
    cr_expect(reading_try(&reading, ply_with_camera(NAN), "a.ply") && !reading.header.has_camera &&
              reading.header.notices == notice_bit(NOTICE_BAD_CAMERA));
}

static json_t *splat_extension(const struct gltf_file *gltf, size_t mesh)
{
    json_t *extension = NULL;
    json_unpack(json_array_get(json_object_get(gltf->root, "meshes"), mesh), "{s[{s{so}}]}",
                "primitives", "extensions", "KHR_gaussian_splatting", &extension);
    cr_assert_not_null(extension);
    return extension;
}

Test(variations, an_unknown_gltf_kernel_is_drawn_as_an_ellipse_unless_it_is_required)
{
    for (int required = 0; required < 2; required++) {
        struct gltf_file gltf = {0};
        gltf_add(&gltf, &splats, GLTF_FLOATS);
        json_object_set_new(splat_extension(&gltf, 0), "kernel", json_string("box"));
        json_object_set_new(splat_extension(&gltf, 0), "extensions", json_pack("{s{}}", "EXT_box"));
        if (required)
            json_object_set_new(gltf.root, "extensionsRequired", json_pack("[s]", "EXT_box"));
        cr_assert_eq(reading_try(&reading, write_glb(&gltf), "a.glb"), !required);
        cr_expect(required ? strstr(reading.err.message, "EXT_box") != NULL
                           : reading.header.notices == notice_bit(NOTICE_UNKNOWN_KERNEL));
    }
}

Test(variations, gltf_primitives_of_two_colour_spaces_keep_their_colours)
{
    struct gltf_file gltf = {0};
    gltf_add(&gltf, &splats, GLTF_FLOATS);
    gltf_add(&gltf, &splats, GLTF_FLOATS);
    json_object_set_new(splat_extension(&gltf, 0), "colorSpace", json_string("lin_rec709_display"));
    cr_assert(reading_try(&reading, write_glb(&gltf), "a.glb") && !reading.header.linear_color);
    for (uint32_t i = 0; i < splats.count; i++) {
        float stored = splats.items[i].dc[1];
        cr_assert_float_eq(srgb_decode(0.5F + SH_C0 * reading.splats[i].dc[1]),
                           0.5F + SH_C0 * stored, 1e-5);
        cr_assert_eq(reading.splats[splats.count + i].dc[1], stored);
    }
}

/* Moves a SOG scene into a folder of the set, and gives what it reads as alone. */
static struct reading add_folder(struct file_set *set, const char *folder, unsigned degree,
                                 uint64_t seed)
{
    struct splat_list part = random_splats(1500, degree, seed);
    struct file_set files = write_sog(&part, (struct sog_recipe){.version = 2});
    free(part.items);
    for (size_t i = 0; i < files.count; i++) {
        struct named_file *file = &set->files[set->count++];
        snprintf(file->name, sizeof file->name, "%s/%.30s", folder, files.files[i].name);
        file->content = files.files[i].content;
    }
    return read_set(&files);
}

static void write_index(struct file_set *set, int split, int end)
{
    set->files[0].content.size = 0;
    put_text(&set->files[0].content,
             "{\"lodLevels\":2,\"environment\":\"sky/meta.json\",\"filenames\":[\"absent/"
             "meta.json\",\"fine/meta.json\"],"
             "\"tree\":{\"children\":[{\"lods\":{\"0\":{\"file\":1,\"offset\":%d,\"count\":%d}}},"
             "{\"children\":[{\"lods\":{\"1\":{\"file\":0,\"offset\":0,\"count\":5},"
             "\"0\":{\"file\":1,\"offset\":0,\"count\":%d}}}]}]}}",
             split, end - split, split);
}

Test(variations, a_streamed_sog_is_its_finest_level_and_its_environment)
{
    struct file_set set = {.files = {{.name = "lod-meta.json"}}, .count = 1};
    struct reading fine = add_folder(&set, "fine", 1, 1), sky = add_folder(&set, "sky", 0, 2);
    struct splat *expected = fixture_alloc(3000 * sizeof *expected);
    uint64_t random = 1;
    for (int round = 0; round < 8; round++) {
        int split = random_below(&random, 1400), end = 1500 - random_below(&random, 100);
        write_index(&set, split, end);
        memcpy(expected, fine.splats, (size_t)end * sizeof *expected);
        memcpy(expected + end, sky.splats, 1500 * sizeof *expected);
        reading = read_set(&set);
        assert_splats(&reading, expected, (uint32_t)end + 1500, SH_DEGREE_LIMIT, FLOAT_TOLERANCE);
        reading_free(&reading);
    }
    write_index(&set, 10, 1501);
    assert_set_refused(&set, "does not fit");
    reading_free(&fine);
    reading_free(&sky);
    file_set_free(&set);
}

static bool refuse_load(void *context, const struct scene_cost *cost, struct error *err)
{
    *(struct scene_cost *)context = *cost;
    return error_set(err, ERROR_MEMORY, "too large");
}

Test(variations, a_load_is_admitted_before_anything_is_unpacked)
{
    struct bytes file = write_spz(&splats, (struct spz_recipe){.version = 3});
    file.size /= 2; /* unpacking would call it incomplete */
    struct scene_cost cost = {0};
    struct scene_file scene = {.fd = open(scratch_write("a.spz", file.data, file.size), O_RDONLY),
                               .name = "a.spz",
                               .context = &cost,
                               .admit = refuse_load};
    struct error err;
    cr_expect(!scene_load(&scene, NULL, &err) && err.kind == ERROR_MEMORY);
    cr_expect(cost.splats == splats.count && cost.gpu_bytes > 0 &&
              cost.host_bytes > 20 * splats.count);
    close(scene.fd);
    bytes_free(&file);
}

Test(variations, other_tools_fixtures_open)
{
    static const struct {
        const char *name;
        uint32_t count;
    } files[] = {{"data/more/bevy-matrix.glb", 15},
                 {"data/more/khr_conformance_matrix.gltf", 15},
                 {"data/more/khr_extensible_fallback.gltf", 1},
                 {"faults/streamed/lod-meta.json", 2}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        reading = read_path(fixture_shared(files[i].name));
        cr_expect(reading.ok && reading.header.count == files[i].count, "%s: %s", files[i].name,
                  reading.err.message);
        reading_free(&reading);
    }
}
