/* What holds for every format: recognition, truncation, random damage and shrinking files. */
#include <criterion/criterion.h>
#include <dirent.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "renderer/scene/reader.h"
#include "tests/support/dialect_files.h"
#include "tests/support/random.h"
#include "tests/support/splat_reading.h"

static struct file_set samples[16];
static size_t sample_count;

static void add_file(const char *name, struct bytes content)
{
    samples[sample_count] = (struct file_set){{{"", content}}, 1};
    memcpy(samples[sample_count++].files[0].name, name, strlen(name));
}

static void set_up(void)
{
    struct splat_list splats = random_splats(20, 1, 4);
    struct ply_recipe recipe = {.properties = "x y z f_dc_*3 f_rest_*9 " PLY_SHAPE};
    add_file("plain.ply", write_ply(&splats, &recipe));
    recipe = (struct ply_recipe){"double:x y z list:a f_dc_*3 " PLY_SHAPE, "binary_big_endian",
                                 .faces_before = true};
    add_file("lists.ply", write_ply(&splats, &recipe));
    recipe.format = "ascii";
    add_file("text.ply", write_ply(&splats, &recipe));
    add_file("material.ply", write_dialect(&splats, &dialect_files[dialect_file_count - 1]));
    add_file("a.compressed.ply", write_compressed_ply(&splats, true));
    add_file("a.splat", write_dot_splat(&splats));
    add_file("bare.spz", write_spz(&splats, (struct spz_recipe){.version = 2, .bare = true}));
    add_file("gzip.spz", write_spz(&splats, (struct spz_recipe){.version = 3, .axes = 8}));
    add_file("zstd.spz", write_spz(&splats, (struct spz_recipe){.version = 4, .axes = 4}));
    samples[sample_count++] = write_sog(&splats, (struct sog_recipe){.version = 1});
    add_file("a.sog", zip_files(&samples[sample_count - 1], "", true));
    struct gltf_file gltf[3] = {0};
    for (int i = 0; i < 3; i++) {
        json_object_set_new(gltf_add(&gltf[i], &splats, GLTF_QUANTISED), "scale",
                            json_pack("[iii]", 1, 2, 3));
        gltf_add(&gltf[i], &splats, GLTF_SPZ);
    }
    add_file("a.glb", write_glb(&gltf[0]));
    samples[sample_count++] = write_gltf(&gltf[1], "a.bin", "a.bin");
    samples[sample_count++] = write_gltf(&gltf[2], NULL, NULL);
    free(splats.items);
}

static void tear_down(void)
{
    while (sample_count > 0)
        file_set_free(&samples[--sample_count]);
}

TestSuite(damage, .init = set_up, .fini = tear_down, .timeout = 120);

Test(damage, extensions_match_in_any_case)
{
    static const char *const scenes[] = {
        "a.ply", "A B.PLY", "a.compressed.Ply", "场景.Splat", "a.SPZ", "a.sog", "a.GLB", "a.gltf"};
    static const char *const others[] = {"ply", "a.ply.tmp", "cameras.json", "a.pth", "a.", ""};
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        cr_expect(scene_name_is_supported(scenes[i]), "%s", scenes[i]);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_expect_not(scene_name_is_supported(others[i]), "%s", others[i]);
}

Test(damage, content_wins_over_a_wrong_extension)
{
    for (size_t i = 0; i < sample_count; i++) {
        if (samples[i].count > 1 || strstr(samples[i].files[0].name, ".splat"))
            continue;
        struct reading reading = read_bytes(&samples[i].files[0].content, i % 2 ? "a.splat" : "a");
        cr_expect(reading.ok && reading.header.count % 20 == 0, "%s", samples[i].files[0].name);
        reading_free(&reading);
    }
}

Test(damage, foreign_files_are_told_what_they_are)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "git lfs pull"},
        {"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19", "PyTorch checkpoint"},
        {"\n\n<!DOCTYPE html><html>", "web page"},
        {"\x89PNG\r\n\x1a\n", "picture"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t s = 0; s < sample_count; s++)
            assert_refused(&(struct bytes){(uint8_t *)cases[i][0], strlen(cases[i][0]), 0},
                           samples[s].files[0].name, cases[i][1]);
    assert_refused(&(struct bytes){(uint8_t *)"Some notes.", 11, 0}, "a.ply",
                   "not a splat file of a known format");
    assert_refused(&(struct bytes){(uint8_t *)"[{\"id\": 0}]", 11, 0}, "cameras.json",
                   "neither glTF nor");
}

Test(damage, archives_of_other_things_are_told_what_they_are)
{
    struct file_set set = {{{"data.pkl", samples[0].files[0].content}}, 1};
    struct bytes files[3] = {zip_files(&set, "archive/", false), zip_files(&samples[0], "", true),
                             gzip_bytes(&set.files[0].content)};
    static const char *const phrases[] = {"PyTorch checkpoint", "unpack it and open the scene",
                                          "gunzip"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_refused(&files[i], "a.ply", phrases[i]);
        bytes_free(&files[i]);
    }
}

/* A .splat cut between rows, and a text PLY cut within its last number, are whole files. */
static bool cut_shows(const char *name, size_t size, size_t whole)
{
    if (strstr(name, ".splat"))
        return size % 32 != 0;
    return strcmp(name, "unused.bin") != 0 && (strcmp(name, "text.ply") != 0 || size + 20 < whole);
}

Test(damage, a_file_cut_anywhere_is_called_incomplete)
{
    for (struct file_set *set = samples; set < samples + sample_count; set++) {
        for (struct named_file *file = set->files; file < set->files + set->count; file++) {
            size_t whole = file->content.size;
            size_t last = whole - (file == set->files ? 1 : 4); /* parts may end in padding */
            for (size_t size = 0; size <= last; size += size < 40 || size + 40 > whole ? 1 : 23) {
                file->content.size = size;
                if (cut_shows(file->name, size, whole))
                    assert_set_refused(set, "incomplete");
            }
            file->content.size = whole;
        }
    }
}

static int open_descriptor_count(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

Test(damage, random_changes_give_a_scene_or_a_message_and_leave_nothing_open)
{
    static const char likely[] = "\x00\x01\x7f\x80\xff\n 0123456789-";
    int descriptors = open_descriptor_count();
    uint64_t seed = 1;
    unsigned refused = 0;
    for (size_t round = 0; round < 250 * sample_count; round++) {
        struct file_set *set = &samples[round % sample_count];
        struct bytes *file =
            &set->files[random_below(&seed, 2) ? 0 : random_below(&seed, set->count)].content;
        struct bytes good = *file;
        *file = (struct bytes){0};
        put_bytes(file, good.data, good.size);
        for (int changes = 1 + random_below(&seed, 3); changes > 0; changes--) {
            size_t reach = random_below(&seed, 2) ? file->size : min_u64(file->size, 64);
            file->data[random_below(&seed, reach)] =
                random_below(&seed, 2) ? random_below(&seed, 256)
                                       : likely[random_below(&seed, sizeof likely - 1)];
        }
        struct reading reading = read_set(set);
        cr_assert(reading.ok || (reading.err.kind == ERROR_UNREADABLE && reading.err.message[0]),
                  "round %zu: %s", round, reading.err.message);
        refused += !reading.ok;
        reading_free(&reading);
        bytes_free(file);
        *file = good;
    }
    cr_expect_gt(refused, 100 * sample_count);
    cr_expect_eq(open_descriptor_count(), descriptors);
}

static bool shrink_on_begin(void *context, const struct splat_header *header, struct error *err)
{
    (void)header, (void)err;
    return ftruncate(*(int *)context, 100) == 0;
}

static void never_put(void *context, uint32_t first, const struct splat *splats, uint32_t count)
{
    (void)context, (void)first, (void)splats, (void)count;
    abort();
}

Test(damage, a_file_that_shrinks_while_it_is_read_is_called_incomplete)
{
    for (size_t i = 0; i < sample_count; i++) {
        const struct named_file *file = &samples[i].files[0];
        if (!strstr(file->name, ".ply") && !strstr(file->name, ".splat") &&
            !strstr(file->name, ".glb"))
            continue; /* the others are in memory by then */
        int fd = memfd_create("scene", 0);
        cr_assert_eq(write(fd, file->content.data, file->content.size),
                     (ssize_t)file->content.size);
        struct error err = {0};
        cr_expect_not(scene_read(
            &(struct scene_file){.fd = fd, .name = file->name},
            &(struct splat_sink){.context = &fd, .begin = shrink_on_begin, .put = never_put},
            &err));
        cr_expect(strstr(err.message, "incomplete"), "%s: %s", file->name, err.message);
        close(fd);
    }
}
