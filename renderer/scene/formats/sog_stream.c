/* Streamed SOG: lod-meta.json has a tree whose leaves name, for each level of detail, a run of
 * splats in one of many loose SOG folders. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "renderer/scene/formats/batch.h"
#include "renderer/scene/formats/sibling.h"
#include "renderer/scene/formats/sog.h"

enum {
    PART_LIMIT = 4096,
    PART_META_LIMIT_MIB = 1, /* so that reading one takes no memory worth reserving */
};

struct run {
    uint64_t level, part, offset, count;
    uint32_t first; /* in the whole scene */
};

/* One folder. */
struct part {
    struct stream *stream;
    const char *name; /* of its meta.json */
    const struct run *runs;
    size_t run_count; /* 0 if it is not needed */
    struct splat_header header;
};

struct stream {
    const struct scene_input *input;
    struct splat_header header;
    struct bytes runs;
    struct part *parts; /* those of `filenames`, then the environment */
    size_t part_count;
};

static bool add_run(struct stream *stream, const char *level, const json_t *entry,
                    struct error *err)
{
    struct run run = {.level = strtoull(level, NULL, 10)};
    if (!document_count(json_object_get(entry, "count"), false, &run.count) ||
        (run.count > 0 && (!document_count(json_object_get(entry, "file"), false, &run.part) ||
                           !document_count(json_object_get(entry, "offset"), true, &run.offset) ||
                           run.part >= stream->part_count - 1)))
        return unreadable(err, "each of \"lods\" needs a listed file, an offset and a count");
    return run.count == 0 || bytes_append(&stream->runs, &run, sizeof run, err);
}

static bool collect_runs(struct stream *stream, json_t *tree, struct error *err)
{
    json_t *nodes = json_pack("[O?]", tree);
    bool done = nodes || error_out_of_memory(err);
    for (size_t i = 0; done && i < json_array_size(nodes); i++) {
        json_t *children = json_object_get(json_array_get(nodes, i), "children");
        done = !json_is_array(children) || json_array_extend(nodes, children) == 0 ||
               error_out_of_memory(err);
        json_t *levels = json_object_get(json_array_get(nodes, i), "lods");
        const char *level = NULL;
        const json_t *entry = NULL;
        json_object_foreach(levels, level, entry)
        {
            done = done && add_run(stream, level, entry, err);
        }
    }
    json_decref(nodes);
    return done &&
           (stream->runs.size > 0 || unreadable(err, "the index of detail levels lists no splats"));
}

static int compare_runs(const void *a, const void *b)
{
    const struct run *first = a, *second = b;
    if (first->level != second->level)
        return first->level < second->level ? -1 : 1;
    if (first->part != second->part)
        return first->part < second->part ? -1 : 1;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

static json_t *read_meta(const struct part *part, struct error *err)
{
    struct source source;
    if (!part->name) {
        error_set(err, ERROR_UNREADABLE, "\"filenames\" must be a list of names");
        return NULL;
    }
    if (!sibling_open(part->stream->input->file, part->name, &source, err))
        return NULL;
    json_t *meta = NULL;
    if (source.size > PART_META_LIMIT_MIB * MIB)
        error_set(err, ERROR_UNREADABLE, "it is longer than the limit of %d MiB",
                  PART_META_LIMIT_MIB);
    else
        meta = document_read(&source, NULL, err);
    close(source.fd);
    if (!meta)
        error_prefix(err, "its file \"%.200s\"", part->name);
    return meta;
}

static bool open_part(struct part *part, struct error *err)
{
    json_t *meta = read_meta(part, err);
    if (!meta)
        return false;
    bool done = sog_read_header(meta, &part->header, err) ||
                error_prefix(err, "its file \"%.200s\"", part->name);
    json_decref(meta);
    return done;
}

/* Keeps the finest level's runs, in the order of their files. */
static bool choose_runs(struct stream *stream, struct error *err)
{
    struct run *runs = (struct run *)stream->runs.data;
    size_t count = stream->runs.size / sizeof *runs, kept = 0;
    qsort(runs, count, sizeof *runs, compare_runs);
    while (kept < count && runs[kept].level == runs[0].level)
        kept++;
    stream->runs.size = kept * sizeof *runs;
    struct part *environment = &stream->parts[stream->part_count - 1];
    if (!environment->name)
        return true;
    if (!open_part(environment, err))
        return false;
    struct run whole = {.part = stream->part_count - 1, .count = environment->header.count};
    return bytes_append(&stream->runs, &whole, sizeof whole, err);
}

/* Gives each run its place in the scene, and the scene its header. */
static bool place_runs(struct stream *stream, uint32_t *largest_part, struct error *err)
{
    struct run *runs = (struct run *)stream->runs.data;
    struct splat_header *header = &stream->header;
    uint64_t stored = 0;
    for (struct run *run = runs; run < runs + stream->runs.size / sizeof *runs; run++) {
        struct part *part = &stream->parts[run->part];
        if (part->run_count++ == 0) {
            part->runs = run;
            if (!open_part(part, err))
                return false;
            stored += part->header.count;
            if (!splat_header_set_count(&(struct splat_header){0}, stored, err))
                return false;
        }
        if (run->offset + run->count > part->header.count ||
            (run > part->runs && run->offset < run[-1].offset + run[-1].count))
            return unreadable(err, "the index does not fit its file \"%.200s\"; " COPY_ADVICE,
                              part->name);
        if (run == runs) {
            *header = part->header;
            header->count = 0;
        }
        run->first = header->count;
        header->notices |= part->header.notices;
        header->count += (uint32_t)run->count;
        header->sh_degree = (unsigned)max_u64(header->sh_degree, part->header.sh_degree);
        *largest_part = (uint32_t)max_u64(*largest_part, part->header.count);
    }
    header->has_normals = header->surfels;
    return true;
}

static bool begin_part(void *context, const struct splat_header *header, struct error *err)
{
    struct part *part = context;
    part->header.sh_degree = header->sh_degree;
    return header->count == part->header.count ||
           incomplete(err, "elsewhere than it did a moment ago");
}

/* Splats of a lower degree than the scene's need their other bands cleared. */
static void put_widened(const struct part *part, uint32_t first, const struct splat *splats,
                        uint32_t count)
{
    enum { STEP = 64 };
    const struct splat_sink *sink = part->stream->input->sink;
    unsigned stored = sh_rest_count(part->header.sh_degree);
    for (uint32_t done = 0; done < count; done += STEP) {
        struct splat copies[STEP];
        uint32_t taken = (uint32_t)min_u64(count - done, STEP);
        memcpy(copies, splats + done, taken * sizeof *copies);
        for (uint32_t i = 0; i < taken; i++)
            memset(copies[i].sh + stored, 0, (SH_REST_LIMIT - stored) * sizeof *copies[i].sh);
        sink->put(sink->context, first + done, copies, taken);
    }
}

static void put_runs(void *context, uint32_t first, const struct splat *splats, uint32_t count)
{
    const struct part *part = context;
    const struct splat_sink *sink = part->stream->input->sink;
    for (const struct run *run = part->runs; run < part->runs + part->run_count; run++) {
        uint64_t start = max_u64(run->offset, first);
        uint64_t end = min_u64(run->offset + run->count, (uint64_t)first + count);
        if (start >= end)
            continue;
        uint32_t place = (uint32_t)(run->first + start - run->offset);
        if (part->header.sh_degree < part->stream->header.sh_degree)
            put_widened(part, place, splats + (start - first), (uint32_t)(end - start));
        else
            sink->put(sink->context, place, splats + (start - first), (uint32_t)(end - start));
    }
}

static int open_in_part(void *context, const char *name, struct error *err)
{
    const struct part *part = context;
    const struct scene_file *file = part->stream->input->file;
    const char *slash = strrchr(part->name, '/');
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - part->name) : 0, part->name,
             name);
    return file->open_sibling(file->context, path, err);
}

static bool read_part(struct part *part, struct error *err)
{
    json_t *meta = read_meta(part, err);
    if (!meta)
        return false;
    const struct scene_file folder = {.open_sibling = open_in_part, .context = part};
    const struct splat_sink sink = {.context = part, .begin = begin_part, .put = put_runs};
    bool done = sog_loose_read(&(struct scene_input){.file = &folder, .sink = &sink}, meta, err) ||
                error_prefix(err, "\"%.200s\"", part->name);
    json_decref(meta);
    return done;
}

bool sog_stream_read(const struct scene_input *input, const json_t *index, struct error *err)
{
    const json_t *names = json_object_get(index, "filenames");
    if (json_array_size(names) > PART_LIMIT)
        return unreadable(err, "the index lists more than the limit of %d files", PART_LIMIT);
    struct stream stream = {.input = input, .part_count = json_array_size(names) + 1};
    stream.parts = calloc(stream.part_count, sizeof *stream.parts);
    if (!stream.parts)
        return error_out_of_memory(err);
    for (size_t i = 0; i < stream.part_count; i++) {
        const json_t *name = i < json_array_size(names) ? json_array_get(names, i)
                                                        : json_object_get(index, "environment");
        stream.parts[i] = (struct part){.stream = &stream, .name = json_string_value(name)};
    }
    uint32_t largest_part = 0;
    const struct splat_sink *sink = input->sink;
    bool done = collect_runs(&stream, json_object_get(index, "tree"), err) &&
                choose_runs(&stream, err) && place_runs(&stream, &largest_part, err) &&
                splat_sink_expect(sink, &stream.header, sog_images_size(largest_part), err) &&
                sink->begin(sink->context, &stream.header, err);
    for (size_t i = 0; done && i < stream.part_count; i++)
        done = stream.parts[i].run_count == 0 || read_part(&stream.parts[i], err);
    free(stream.parts);
    bytes_free(&stream.runs);
    return done;
}
