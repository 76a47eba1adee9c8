/* The quantised formats: .splat, SPZ and SOG. */
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "tests/support/splat_reading.h"

/* Half a step of each quantisation. Version 2 of SPZ derives w from coarse x, y and z. */
#define SPZ_TOLERANCE(version)                                                                     \
    ((struct splat_tolerance){0x1p-13, (version) == 2 ? 0.3 : 0.075, 0.002, 0.0131, 0x1p-8})
#define SOG_TOLERANCE ((struct splat_tolerance){1e-4, 0.1, 0.005, 0.016, 0.002})

static struct splat_list splats;
static struct reading reading;

static void set_up(void)
{
    splats = random_splats(1100, 3, 2);
}

static void tear_down(void)
{
    free(splats.items);
    reading_free(&reading);
}

TestSuite(packed, .init = set_up, .fini = tear_down, .timeout = 120);

static void refuse_file(struct bytes file, const char *name, const char *phrase)
{
    assert_refused(&file, name, phrase);
    bytes_free(&file);
}

Test(packed, dot_splat_is_read_whatever_its_first_bytes)
{
    static const char *const starts[] = {"{\"a>", "\x1f\x8b\x01>", "PK\x01>"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        memcpy(splats.items[0].position, starts[i], 4);
        reading_take(&reading, write_dot_splat(&splats), "Ünï code.SPLAT");
        assert_splats(&reading, splats.items, splats.count, 0,
                      (struct splat_tolerance){0, 0.03, 0.002, 0.007, 0});
    }
}

Test(packed, a_dot_splat_that_ends_with_a_disk_block_may_be_cut_and_says_so)
{
    struct bytes cut = write_dot_splat(&splats);
    cut.size = 8 * KIB;
    reading_take(&reading, cut, "a.splat");
    cr_expect(reading.header.count == 256 &&
              reading.header.notices == notice_bit(NOTICE_MAY_BE_CUT_SHORT));
    reading_take(&reading, write_dot_splat(&splats), "a.splat");
    cr_expect(reading.ok && !reading.header.notices);
}

Test(packed, other_data_named_dot_splat_is_refused)
{
    for (uint32_t i = 0; i < splats.count; i++)
        memcpy(splats.items[i].scale, splats.items[i].dc, sizeof splats.items[i].scale);
    refuse_file(write_dot_splat(&splats), "a.splat", "not a .splat file");
}

Test(packed, spz_of_every_version_and_degree)
{
    for (unsigned version = 2; version <= 4; version++) {
        for (splats.degree = 0; splats.degree <= 4; splats.degree++) {
            bool odd = splats.degree % 2;
            reading_take(
                &reading,
                write_spz(&splats,
                          (struct spz_recipe){.version = version, .bare = odd, .flags = odd}),
                "a.spz");
            assert_splats(&reading, splats.items, splats.count, min_u64(splats.degree, 3),
                          SPZ_TOLERANCE(version));
            cr_expect_eq(reading.header.antialiased, odd);
            cr_expect_eq(reading.header.notices == notice_bit(NOTICE_FOURTH_BAND),
                         splats.degree == 4);
            cr_expect_eq(reading.header.up[1], 1);
        }
    }
}

Test(packed, spz_axes_give_up_and_left_handed_ones_are_mirrored)
{
    static const struct {
        uint32_t code;
        int up_axis, up_sign, x_sign;
    } cases[] = {{4, 1, 1, 1} /* RUB */,   {6, 1, -1, 1} /* RDF */, {12, 2, 1, 1} /* RFU */,
                 {14, 2, -1, 1} /* RBD */, {8, 1, 1, -1} /* RUF */, {10, 2, -1, -1} /* RFD */};
    splats.count = 1;
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        reading_take(
            &reading,
            write_spz(&splats, (struct spz_recipe){.version = i < COUNT_OF(cases) ? 3 : 4,
                                                   .axes = cases[i % COUNT_OF(cases)].code}),
            "a.spz");
        const double *up = reading.header.up;
        cr_expect(up[cases[i % COUNT_OF(cases)].up_axis] == cases[i % COUNT_OF(cases)].up_sign &&
                  up[3 - cases[i % COUNT_OF(cases)].up_axis] == 0);
        cr_expect_float_eq(reading.splats[0].position[0],
                           cases[i % COUNT_OF(cases)].x_sign * splats.items[0].position[0], 1e-3);
    }
}

Test(packed, only_the_leaves_of_an_spz_detail_tree_are_seen)
{
    splats.count = 2;
    splats.items[1].opacity = 0.2F;
    struct bytes file =
        write_spz(&splats, (struct spz_recipe){.version = 3, .bare = true, .flags = 0x80});
    put_bytes(&file, (const uint16_t[]){1, 0}, 4);
    put_bytes(&file, (const uint32_t[]){1, 0}, 8);
    reading_take(&reading, file, "a.spz");
    cr_expect_eq(reading.splats[0].opacity, 0);
    cr_expect_float_eq(reading.splats[1].opacity, 0.4, 1e-6);
}

Test(packed, spz_headers_are_checked_before_inflating)
{
    static const struct {
        unsigned version, offset;
        uint32_t value;
        const char *phrase;
    } cases[] = {
        {3, 8, 50000001, "limit is 50 million"},
        {3, 8, 49999999, "incomplete"},
        {3, 8, 1101, "incomplete"},
        {3, 8, 0, "no splats"},
        {3, 4, 9, "version 9"},
        {3, 12, 0x0C05, "degree 5"},
        {4, 8, 49999999, "does not match the splat count"},
        {4, 12, 0x02000C03, "only 2 streams"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes file =
            write_spz(&splats, (struct spz_recipe){.version = cases[i].version, .bare = true});
        memcpy(file.data + cases[i].offset, &cases[i].value, 4);
        if (cases[i].version == 3)
            refuse_file(gzip_bytes(&file), "a.spz", cases[i].phrase);
        refuse_file(file, "a.spz", cases[i].phrase);
    }
}

Test(packed, spz_that_inflates_far_past_its_count_is_refused)
{
    splats.count = 1;
    struct bytes plain = write_spz(&splats, (struct spz_recipe){.version = 3, .bare = true});
    for (int i = 0; i < 1000; i++)
        put_bytes(&plain, (const uint8_t[4096]){0}, 4096);
    refuse_file(gzip_bytes(&plain), "a.spz", "does not give the splats that it declares");
    bytes_free(&plain);
}

Test(packed, sog_of_every_version_loose_and_zipped)
{
    static const struct sog_recipe recipes[] = {{.version = 1},
                                                {.version = 2},
                                                {.version = 3},
                                                {.version = 3, .rotations_in_alpha = true},
                                                {.version = 3}};
    static const char *const folders[] = {"", "my scene/", "my scene\\"};
    for (unsigned i = 0; i < COUNT_OF(recipes); i++) {
        splats.degree = (i + 3) % 5;
        struct file_set set = write_sog(&splats, recipes[i]);
        reading_free(&reading);
        reading = read_set(&set);
        assert_splats(&reading, splats.items, splats.count, min_u64(splats.degree, 3),
                      SOG_TOLERANCE);
        cr_expect_eq(reading.header.notices == notice_bit(NOTICE_FOURTH_BAND), splats.degree == 4);
        reading_take(&reading, zip_files(&set, folders[i % COUNT_OF(folders)], i % 2), "a.sog");
        assert_splats(&reading, splats.items, splats.count, min_u64(splats.degree, 3),
                      SOG_TOLERANCE);
        file_set_free(&set);
    }
}

Test(packed, sog_model_and_old_writers_quirks)
{
    for (int flat = 0; flat < 2; flat++) {
        struct file_set set = write_sog(
            &splats, (struct sog_recipe){.version = 2, .model = flat ? "2dgs" : "antialiased"});
        replace_text(&set.files[0].content, "{", "\xEF\xBB\xBF\r\n{");
        replace_text(&set.files[0].content, "\"codebook\":[-0.5,", "\"codebook\":[null,");
        reading_free(&reading);
        reading = read_set(&set);
        cr_assert(reading.ok, "%s", reading.err.message);
        cr_expect(reading.header.surfels == flat && reading.header.antialiased == !flat);
        if (!flat)
            assert_splats(&reading, splats.items, splats.count, 3, SOG_TOLERANCE);
        file_set_free(&set);
    }
}

Test(packed, sog_faults_are_named)
{
    static const char *const cases[][3] = {
        {"\"count\":1100", "\"count\":60000000", "limit is 50 million"},
        {"\"count\":1100", "\"count\":40000000", "does not fit the splat count"},
        {"\"count\":1100", "\"count\":1.5", "does not give the splat count"},
        {"\"version\":2", "\"version\":4", "unknown version"},
        {"2 scales.webp", "gone.webp", "incomplete: its file \"gone.webp\" is missing"},
        {"2 scales.webp", "meta.json", "not a lossless WebP"},
        {"6 centroids.webp", "2 scales.webp", "fits no degree"},
        {"\"codebook\":[-10.0,", "\"codebook\":[", "256 numbers"},
        {"\"mins\":[-3.0,", "\"mins\":[", "must have 3 numbers"},
    };
    struct file_set set = write_sog(&splats, (struct sog_recipe){.version = 2});
    struct bytes good = set.files[0].content;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes *meta = &set.files[0].content;
        *meta = (struct bytes){0};
        put_bytes(meta, good.data, good.size);
        replace_text(meta, cases[i][0], cases[i][1]);
        assert_set_refused(&set, cases[i][2]);
        bytes_free(meta);
    }
    set.files[0].content = good;
    assert_refused(&good, "meta.json", "self-contained");
    /* A lossless WebP's size is 14 bits each way, from byte 21. */
    memcpy(set.files[1].content.data + 21, "\xFE\xFF\xFE", 3);
    set.files[1].content.data[24] |= 0x0F;
    assert_set_refused(&set, "does not fit the splat count");
    file_set_free(&set);
}

Test(packed, sog_labels_past_the_palette_are_refused)
{
    struct file_set set = write_sog(&splats, (struct sog_recipe){.version = 2});
    replace_text(&set.files[0].content, "5 labels.webp", "0 low.webp");
    reading = read_set(&set);
    cr_expect(!reading.ok && strstr(reading.err.message, "smaller palette"));
    file_set_free(&set);
}

Test(packed, a_changed_byte_in_a_sog_archive_fails_its_checksum)
{
    struct file_set set = write_sog(&splats, (struct sog_recipe){.version = 2});
    struct bytes file = zip_files(&set, "", false);
    replace_text(&file, "-10.0", "-11.0");
    refuse_file(file, "a.sog", "checksum");
    file_set_free(&set);
}

Test(packed, an_archive_of_several_sog_scenes_is_not_taken_for_its_first)
{
    splats.degree = 0;
    struct file_set set = write_sog(&splats, (struct sog_recipe){.version = 2});
    struct named_file *other = &set.files[set.count++];
    *other = (struct named_file){.name = "1_0/meta.json"};
    put_text(&other->content, "{}");
    refuse_file(zip_files(&set, "levels/", false), "a.sog", "several scenes");
    reading_take(&reading, zip_files(&set, "", false),
                 "a.sog"); /* one at the root is the archive's own */
    file_set_free(&set);
}
