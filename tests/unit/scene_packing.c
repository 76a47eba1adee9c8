/* Decodes chunks as the shaders do, and compares them with the splats that went in. */
#include <criterion/criterion.h>
#include <math.h>

#include "renderer/base/numbers.h"
#include "renderer/scene/scene.h"

TestSuite(scene_packing, .timeout = 60);

enum { PLANE_LIMIT = 28 };

static const struct splat plain = {
    .scale = {1, 1, 1}, .rotation = {1}, .opacity = 1, .normal = {0, 0, 1}};
static const struct splat_header full = {
    .format = "test", .count = 1, .sh_degree = 3, .has_normals = true, .has_materials = true};

static double from_half(uint32_t code)
{
    int exponent = (int)(code >> 10 & 31);
    cr_assert_neq(exponent, 31, "a half is not finite");
    double size = ldexp((code & 1023) + (exponent ? 1024 : 0), (exponent ? exponent : 1) - 25);
    return code & 0x8000 ? -size : size;
}

static double from_signed(uint32_t word, int first_bit, int bits)
{
    return (double)((int32_t)(word << (32 - first_bit - bits)) >> (32 - bits)) /
           ((1 << (bits - 1)) - 1);
}

/* A negative field borrows from the one above it; adding half of its span pays that back. */
static double from_harmonic(uint32_t word, int channel)
{
    static const uint32_t halves[] = {0, 1U << 10, 1U << 10 | 1U << 21};
    return from_signed(word + halves[channel], 11 * channel, channel < 2 ? 11 : 10);
}

static void decode_surface(const uint32_t *words, struct splat *out)
{
    double x = from_signed(words[0], 0, 16), y = from_signed(words[0], 16, 16);
    double z = 1 - fabs(x) - fabs(y);
    x -= copysign(fmax(-z, 0), x);
    y -= copysign(fmax(-z, 0), y);
    double length = sqrt(x * x + y * y + z * z);
    memcpy(out->normal, (float[]){x / length, y / length, z / length}, sizeof out->normal);
    for (int c = 0; c < 3; c++)
        out->base_color[c] = from_half(words[1 + c / 2] >> 16 * (c % 2));
    out->roughness = (words[3] & 0xffff) / 65535.0;
    out->metallic = (words[3] >> 16) / 65535.0;
}

static struct splat round_trip(const struct splat_header *header, const struct splat *splat)
{
    struct error err = {0};
    struct scene *scene = scene_from_splats(header, splat, &err);
    cr_assert_not_null(scene, "%s", err.message);
    static uint32_t planes[PLANE_LIMIT][CHUNK_SPLATS];
    struct chunk chunk;
    scene_write_chunk(scene, 0, planes[0], &chunk);
    scene_destroy(scene);
    uint32_t words[PLANE_LIMIT];
    for (int plane = 0; plane < PLANE_LIMIT; plane++)
        words[plane] = planes[plane][0];

    struct splat out = {.opacity = (words[PLANE_SCALE + 1] >> 16) / 65535.0};
    memcpy(out.position, words, sizeof out.position);
    for (int i = 0; i < 4; i++)
        out.rotation[i] = from_signed(words[PLANE_ROTATION + i / 2], 16 * (i % 2), 16);
    double range = from_half(words[PLANE_COLOR + 1] >> 16);
    unsigned harmonics = sh_rest_count(header->sh_degree);
    for (int c = 0; c < 3; c++) {
        uint32_t code = words[PLANE_SCALE + c / 2] >> 16 * (c % 2) & 0xffff;
        out.scale[c] = exp2(code / LOG16_STEPS + LOG16_FLOOR);
        cr_expect_geq(chunk.largest_scale, out.scale[c]);
        out.dc[c] = (from_half(words[PLANE_COLOR + c / 2] >> 16 * (c % 2)) - 0.5) / SH_C0;
        for (unsigned k = 0; k < harmonics; k++)
            out.sh[k][c] = range * from_harmonic(words[PLANE_HARMONICS + k], c);
    }
    decode_surface(words + PLANE_HARMONICS + harmonics, &out);
    return out;
}

static void fill(float *values, size_t count, double low, double high)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(low + (high - low) * drand48());
}

static void expect_near(const float *got, const float *wanted, size_t count, double tolerance)
{
    for (size_t i = 0; i < count; i++)
        cr_assert_float_eq(got[i], wanted[i], tolerance, "%g for %g", got[i], wanted[i]);
}

static void normalise(float *values, size_t count)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (double)values[i] * values[i];
    for (size_t i = 0; i < count; i++)
        values[i] /= (float)sqrt(squares);
}

Test(scene_packing, every_value_survives_within_its_step)
{
    srand48(1);
    for (unsigned round = 0; round < 400; round++) {
        struct splat_header header = full;
        header.sh_degree = round % 4;
        size_t harmonics = 3 * sh_rest_count(header.sh_degree);
        double size = pow(10, 12 * drand48() - 8), range = pow(10, 4 * drand48() - 3);
        struct splat in;
        memset(&in, 0xff, sizeof in); /* NaN in the harmonics that are not set */
        fill(in.position, 3, -100, 100);
        fill(in.scale, 3, size / 10, size);
        fill(in.rotation, 4, -size, size);
        fill(in.dc, 3, -5, 5);
        fill((float *)in.sh, harmonics, -range, range);
        fill(in.normal, 3, -size, size);
        fill(in.base_color, 3, 0, 1);
        in.opacity = drand48(), in.roughness = drand48(), in.metallic = drand48();

        struct splat out = round_trip(&header, &in);
        normalise(in.rotation, 4);
        normalise(in.normal, 3);
        expect_near(out.position, in.position, 3, 0);
        expect_near(out.scale, in.scale, 3, 3.5e-4 * size);
        expect_near(out.rotation, in.rotation, 4, 1.6e-5);
        expect_near(out.dc, in.dc, 3, 0x1p-11 / SH_C0 + 1e-6);
        expect_near((float *)out.sh, (float *)in.sh, harmonics, range * 1e-3);
        expect_near(out.normal, in.normal, 3, 1e-4);
        expect_near(out.base_color, in.base_color, 3, 0x1p-12);
        expect_near((float[]){out.opacity, out.roughness, out.metallic},
                    (float[]){in.opacity, in.roughness, in.metallic}, 3, 8e-6);
    }
}

Test(scene_packing, what_the_layout_cannot_hold_is_clamped)
{
    struct splat in = {.scale = {0, -2, 1e30F},
                       .rotation = {0, 1e-30F},
                       .opacity = 1.5F,
                       .dc = {1e30F, -1e30F},
                       .sh = {{3e38F, -3e38F}},
                       .base_color = {-1, 1e9F},
                       .roughness = 7,
                       .metallic = -1};
    struct splat out = round_trip(&full, &in);
    expect_near(out.scale, (float[]){0x1p-40F, 2}, 2, 0);
    cr_expect(out.scale[2] > 1.6e7 && out.rotation[1] == 1 && out.opacity == 1);
    cr_expect(out.dc[0] > 2e5 && out.dc[1] < -2e5);
    expect_near(out.sh[0], (float[]){65504, -65504, 0}, 3, 0);
    expect_near(out.base_color, (float[]){0, 65504}, 2, 0);
    cr_expect(out.roughness == 1 && out.metallic == 0 && out.normal[2] == 1);
}

Test(scene_packing, a_bad_number_anywhere_drops_that_splat_alone)
{
    enum { FIELDS = sizeof(struct splat) / sizeof(float) };
    static const float bad[] = {NAN, INFINITY, -INFINITY};
    static struct splat splats[3 * FIELDS + 2];
    for (size_t i = 0; i < COUNT_OF(splats); i++) {
        splats[i] = plain;
        splats[i].position[0] = i == 0 ? 5 : 100;
        if (i >= 2)
            memcpy((char *)&splats[i] + i % FIELDS * sizeof(float), &bad[(i - 2) / FIELDS],
                   sizeof(float));
    }
    splats[1].rotation[0] = 0;
    struct splat_header header = full;
    header.count = COUNT_OF(splats);
    struct error err = {0};
    struct scene *scene = scene_from_splats(&header, splats, &err);
    cr_assert_not_null(scene, "%s", err.message);
    const struct scene_info *info = scene_info(scene);
    cr_expect(info->count == 1 && info->dropped == header.count - 1);
    cr_expect_eq(info->header.notices, notice_bit(NOTICE_MANY_DROPPED));
    cr_expect(info->bounds_min[0] == 5 && info->bounds_max[0] == 5);
    scene_destroy(scene);

    header.count--;
    cr_expect_null(scene_from_splats(&header, splats + 1, &err));
    cr_expect(err.kind == ERROR_UNREADABLE && strstr(err.message, "NaN"));
}

static uint64_t digest_of(const struct splat_header *header, const struct splat *splats)
{
    struct error err = {0};
    struct scene *scene = scene_from_splats(header, splats, &err);
    cr_assert_not_null(scene, "%s", err.message);
    uint64_t digest = scene_info(scene)->digest;
    scene_destroy(scene);
    return digest;
}

Test(scene_packing, the_digest_follows_every_value)
{
    struct splat base = plain;
    base.rotation[1] = base.normal[0] = 0.5F;
    uint64_t digest = digest_of(&full, &base);
    for (size_t at = 0; at < sizeof base; at += sizeof(float)) {
        struct splat changed = base;
        memcpy((char *)&changed + at, &(float){0.25F}, sizeof(float));
        cr_expect_neq(digest_of(&full, &changed), digest, "byte %zu", at);
    }
    struct splat_header antialiased = full;
    antialiased.antialiased = true;
    cr_expect_neq(digest_of(&antialiased, &base), digest);
}

Test(scene_packing, a_splat_of_degree_three_takes_96_bytes)
{
    cr_expect_eq(scene_plane_count(&(struct scene_info){.header.sh_degree = 3}) * 4, 96);
}
