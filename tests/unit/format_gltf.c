#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "tests/support/splat_reading.h"

static struct splat_list splats;
static struct gltf_file gltf;
static struct reading reading;

static void set_up(void)
{
    splats = random_splats(1100, 3, 3);
}

static void tear_down(void)
{
    free(splats.items);
    reading_free(&reading);
}

TestSuite(gltf, .init = set_up, .fini = tear_down, .timeout = 120);

static void read_glb(void)
{
    reading_take(&reading, write_glb(&gltf), "a.glb");
    gltf = (struct gltf_file){0};
}

static struct file_set take_text(const char *uri, const char *data_name)
{
    struct file_set set = write_gltf(&gltf, uri, data_name);
    gltf = (struct gltf_file){0};
    return set;
}

static void update(json_t *object, const char *text)
{
    cr_assert_eq(json_object_update_new(object, json_loads(text, 0, NULL)), 0, "%s", text);
}

Test(gltf, every_storage_of_attributes)
{
    static const struct {
        enum gltf_storage storage;
        unsigned degree;
        struct splat_tolerance tolerance;
    } cases[] = {
        {GLTF_FLOATS, 3, {0, 0, 0, 0, 0}},
        {GLTF_INTERLEAVED, 2, {0, 0, 0, 0, 0}},
        {GLTF_QUANTISED, 1, {0, 2e-4, 0.002, 0, 0}},
        {GLTF_EARLY_DRAFT, 0, {0, 1e-5, 0.002, 0.007, 0}},
        {GLTF_SPZ, 3, {0x1p-13, 0.075, 0.002, 0.0131, 0x1p-8}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        splats.degree = cases[i].degree;
        gltf_add(&gltf, &splats, cases[i].storage);
        read_glb();
        assert_splats(&reading, splats.items, splats.count, splats.degree, cases[i].tolerance);
        cr_expect(reading.header.up[1] == 1 && !reading.header.linear_color);
    }
}

Test(gltf, text_files_with_embedded_and_separate_buffers)
{
    for (int i = 0; i < 4; i++, splats.count--) { /* each length of base64's last group */
        gltf_add(&gltf, &splats, GLTF_FLOATS);
        struct file_set set =
            i < 3 ? take_text(NULL, NULL) : take_text("my%20d%C3%A4ta%.bin", "my däta%.bin");
        replace_text(&set.files[0].content, "srgb_rec709", "lin_rec709");
        if (i == 2) /* as some JSON writers escape it */
            replace_text(&set.files[0].content, "/A", "\\/A");
        reading_free(&reading);
        reading = read_set(&set);
        assert_splats(&reading, splats.items, splats.count, 3, FLOAT_TOLERANCE);
        cr_expect(reading.header.linear_color);
        if (i == 3)
            assert_refused(&set.files[0].content, "a.gltf", "self-contained");
        file_set_free(&set);
    }
}

Test(gltf, a_stray_character_in_embedded_data_is_refused)
{
    gltf_add(&gltf, &splats, GLTF_FLOATS);
    struct file_set set = take_text(NULL, NULL);
    replace_text(&set.files[0].content, "base64,", "base64,!");
    reading = read_set(&set);
    cr_expect(!reading.ok && strstr(reading.err.message, "not valid base64"));
    file_set_free(&set);
}

Test(gltf, primitives_of_mixed_degree_are_joined_and_triangles_are_passed_over)
{
    gltf_add(&gltf, &(struct splat_list){splats.items, 1030, 3}, GLTF_FLOATS);
    gltf_add(&gltf, &(struct splat_list){splats.items + 1030, 1, 0}, GLTF_FLOATS);
    gltf_add(&gltf, &(struct splat_list){splats.items + 1031, 69, 1}, GLTF_INTERLEAVED);
    json_t *mesh = json_array_get(json_object_get(gltf.root, "meshes"), 0);
    json_array_append_new(json_object_get(mesh, "primitives"),
                          json_pack("{s{si}}", "attributes", "POSITION", 0));
    for (uint32_t i = 1030; i < splats.count; i++)
        for (size_t k = i == 1030 ? 0 : 3; k < SH_REST_LIMIT; k++)
            memset(splats.items[i].sh[k], 0, sizeof splats.items[i].sh[k]);
    read_glb();
    assert_splats(&reading, splats.items, splats.count, 3, FLOAT_TOLERANCE);
    cr_expect_eq(reading.header.notices, notice_bit(NOTICE_MESHES));
}

static void expect_still_zeros(void)
{
    cr_expect(!reading_try(&reading, write_glb(&gltf), "a.glb") &&
              strstr(reading.err.message, "still zeros"));
    gltf = (struct gltf_file){0};
}

Test(gltf, a_file_that_was_given_its_size_before_its_rotations_is_incomplete)
{
    for (enum gltf_storage storage = GLTF_FLOATS; storage <= GLTF_INTERLEAVED; storage++) {
        gltf_add(&gltf, &splats, storage);
        memset(gltf.data.data + 4 * KIB, 0, gltf.data.size - 4 * KIB);
        expect_still_zeros();
    }
}

Test(gltf, zeros_are_refused_as_scales_and_noticed_at_the_end)
{
    for (uint32_t i = splats.count - 200; i < splats.count; i++)
        memset(splats.items[i].sh, 0, sizeof splats.items[i].sh);
    gltf_add(&gltf, &splats, GLTF_FLOATS);
    read_glb();
    cr_expect(reading.ok && reading.header.notices == notice_bit(NOTICE_MAY_BE_UNFILLED));

    for (uint32_t i = 200; i < 400; i++)
        memset(splats.items[i].scale, 0, sizeof splats.items[i].scale);
    gltf_add(&gltf, &splats, GLTF_FLOATS);
    expect_still_zeros();
}

/* The trainers' real harmonics from their definition, by the recurrence for Legendre functions. */
static double harmonic(int band, int order, const double direction[3])
{
    int m = abs(order);
    double z = direction[2];
    double previous = 0;
    double legendre = pow(-sqrt(1 - z * z), m) * tgamma(2 * m + 1) / (pow(2, m) * tgamma(m + 1));
    for (int l = m + 1; l <= band; l++) {
        double next = ((2 * l - 1) * z * legendre - (l + m - 1) * previous) / (l - m);
        previous = legendre;
        legendre = next;
    }
    double angle = m * atan2(direction[1], direction[0]);
    double norm = sqrt((2 * band + 1) / (4 * M_PI) * tgamma(band - m + 1) / tgamma(band + m + 1));
    return norm * legendre * (order == 0 ? 1 : M_SQRT2 * (order < 0 ? sin(angle) : cos(angle)));
}

static double red_towards(const struct splat *splat, const double direction[3])
{
    double sum = 0;
    for (int band = 1, k = 0; band <= 3; band++)
        for (int order = -band; order <= band; order++)
            sum += splat->sh[k++][0] * harmonic(band, order, direction);
    return sum;
}

/* The map is turn * diag(scale), so directions go through `turn` and the scale's signs. */
static void expect_mapped(const struct splat *before, const struct splat *after, double turn[3][3],
                          const double scale[3])
{
    static const double direction[3] = {0.36, -0.48, 0.8};
    double shapes[2][3][3];
    splat_covariance(before, shapes[0]);
    splat_covariance(after, shapes[1]);
    double size = shapes[1][0][0] + shapes[1][1][1] + shapes[1][2][2];
    double turned[3] = {0};
    for (int row = 0; row < 3; row++) {
        double position = 0;
        for (int column = 0; column < 3; column++) {
            position += turn[row][column] * scale[column] * before->position[column];
            turned[row] += turn[row][column] * copysign(1, scale[column]) * direction[column];
            double shape = 0;
            for (int k = 0; k < 9; k++)
                shape += turn[row][k / 3] * scale[k / 3] * shapes[0][k / 3][k % 3] * scale[k % 3] *
                         turn[column][k % 3];
            cr_assert_float_eq(shapes[1][row][column], shape, 2e-5 * size);
        }
        cr_assert_float_eq(after->position[row], position, 1e-5);
    }
    cr_assert_float_eq(red_towards(after, turned), red_towards(before, direction), 1e-5);
}

Test(gltf, nodes_turn_stretch_and_mirror_centres_shapes_and_harmonics)
{
    static const double scales[][3] = {
        {1, 1, 1}, {2.5, 2.5, 2.5}, {-2, 2, 2}, {0.5, 3, 1}, {4, -0.25, 1}};
    splats.count = 40;
    splats.items[0].scale[2] = 0;
    splats.items[1].scale[0] = splats.items[1].scale[1] = 0;
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        const float *q = splats.items[i].rotation;
        double turn[3][3];
        splat_rotation_matrix(&splats.items[i], turn);
        json_object_set_new(gltf_add(&gltf, &splats, GLTF_FLOATS), "scale",
                            json_pack("[fff]", scales[i][0], scales[i][1], scales[i][2]));
        json_array_append_new(
            json_object_get(gltf.root, "nodes"),
            json_pack("{s[i]s[ffff]}", "children", 0, "rotation", q[1], q[2], q[3], q[0]));
        if (i % 2)
            update(gltf.root, "{\"scenes\": [{}, {\"nodes\": [1]}], \"scene\": 1}");
        else
            json_object_del(gltf.root, "scenes");
        read_glb();
        cr_assert_eq(reading.header.count, splats.count);
        for (uint32_t s = 0; s < splats.count; s++)
            expect_mapped(&splats.items[s], &reading.splats[s], turn, scales[i]);
    }
}

Test(gltf, instances_placed_on_the_globe_keep_their_precision)
{
    splats.count = 1;
    gltf_add(&gltf, &splats, GLTF_FLOATS);
    update(gltf.root,
           "{\"scenes\": [{\"nodes\": [0, 1]}], \"nodes\": [{\"mesh\": 0, \"translation\": "
           "[6378137.125, 0, 0]},"
           "{\"mesh\": 0, \"matrix\": [0,1,0,0, -1,0,0,0, 0,0,1,0, 6378140.001,5,0,1]}]}");
    read_glb();
    const float *p = splats.items[0].position;
    cr_assert_eq(reading.header.count, 2);
    cr_expect(fabs(reading.header.origin[0] + reading.splats[0].position[0] -
                   (6378137.125 + p[0])) < 1e-6);
    cr_expect(fabs(reading.header.origin[0] + reading.splats[1].position[0] -
                   (6378140.001 - p[1])) < 1e-6);
    cr_expect_float_eq(reading.header.origin[1] + reading.splats[1].position[1], 5 + p[0], 1e-6);
}

Test(gltf, a_turn_above_a_far_node_keeps_its_place)
{
    gltf_add(&gltf, &splats, GLTF_FLOATS);
    update(gltf.root, "{\"nodes\": [{\"rotation\": [0, 0, 0.6, 0.8], \"children\": [1]},"
                      "{\"mesh\": 0, \"translation\": [6000000, 0, 0]}]}");
    read_glb();
    cr_expect_float_eq(reading.header.origin[0], 0.28 * 6e6, 1e-6);
    cr_expect_float_eq(reading.header.origin[1], 0.96 * 6e6, 1e-6);
}

Test(gltf, faults_are_named)
{
    static const char *const cases[][3] = {
        {"[{\"mesh\":0}]", "[{\"mesh\":0,\"children\":[0]}]", "its own ancestor"},
        {"[{\"mesh\":0}]", "[{\"mesh\":7}]", "\"meshes\" lack"},
        {"[{\"mesh\":0}]", "[{\"mesh\":0,\"matrix\":[1]}]", "16 numbers"},
        {"[{\"mesh\":0}]", "[{\"mesh\":0,\"extensions\":{\"EXT_mesh_gpu_instancing\":{}}}]",
         "a node for each copy"},
        {"[{\"mesh\":0}]", "[{}]", "holds no splats"},
        {"\"primitives\":", "\"primitives\":[{\"attributes\":{}}],\"x\":", "this is a mesh"},
        {"\"primitives\":", "\"primitives\":[{\"mode\":0}],\"x\":", "plain point cloud"},
        {"\"count\":1100", "\"count\":49999999", "does not fit in its buffer view"},
        {"\"count\":1100", "\"count\":1099", "wrong type or count"},
        {"\"count\":1100", "\"sparse\":{},\"count\":1100", "sparse"},
        {"\"byteLength\":13200", "\"byteLength\":1320000", "incomplete"},
        {"{\"buffer\":0", "{\"extensions\":{\"EXT_meshopt_compression\":{}},\"buffer\":0",
         "meshopt"},
        {":OPACITY", ":ALPHA", "lack the attribute OPACITY"},
        {"DEGREE_2_COEF_3", "other", "lack the attribute SH_DEGREE_2_COEF_3"},
        {"data.bin", "https://example.invalid/data.bin", "not a file beside"},
        {"data.bin", "data.bin%00.png", "not a file beside"},
        {"data.bin", "other.bin", "\"other.bin\" is missing"},
        {"data.bin", "data:,abc", "not in base64"},
        {"\"scene\":0", "\"scene\":NaN", "not valid at line 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gltf_add(&gltf, &splats, GLTF_FLOATS);
        struct file_set set = take_text("data.bin", "data.bin");
        replace_text(&set.files[0].content, cases[i][0], cases[i][1]);
        assert_set_refused(&set, cases[i][2]);
        file_set_free(&set);
    }
}

Test(gltf, instances_count_towards_the_limit)
{
    gltf_add(&gltf, &splats, GLTF_SPZ);
    json_object_del(gltf.root, "scenes");
    for (int i = 0; i < 46000; i++)
        json_array_append_new(json_object_get(gltf.root, "nodes"), json_pack("{si}", "mesh", 0));
    struct bytes file = write_glb(&gltf);
    assert_refused(&file, "a.glb", "limit is 50 million");
    bytes_free(&file);
}
