#include "renderer/scene/scene.h"

#include <pthread.h>
#include <stdlib.h>

#include "renderer/base/hash.h"
#include "renderer/base/numbers.h"
#include "renderer/scene/box.h"
#include "renderer/scene/builtin.h"
#include "renderer/scene/ceiling.h"
#include "renderer/scene/framing.h"
#include "renderer/scene/pages.h"
#include "renderer/scene/sky.h"
#include "renderer/scene/up.h"

/* Splats gathered at a time: a cache line of each plane. */
enum { GATHER_SPLATS = 16 };

/* The records stay in file order, and are gathered on their way to the GPU. A sorted copy would
 * double the memory. */
struct scene {
    struct scene_info info;
    struct records records;
    struct order order;
};

struct loading {
    struct scene *scene;
    const struct scene_file *unasked; /* the file, until it has admitted the splats; or NULL */
    uint64_t text_bytes;              /* that the reader holds for its JSON */
    struct progress *progress;
    pthread_mutex_t lock; /* for the box and the scene's count and digest */
    struct box box;
};

static size_t records_size(const struct records *records)
{
    return (size_t)records->count * records->stride * sizeof *records->words;
}

static bool expect_text(void *context, uint64_t bytes, struct error *err)
{
    struct loading *loading = context;
    const struct scene_file *file = loading->unasked;
    loading->text_bytes = bytes;
    return !file || !file->admit ||
           file->admit(file->context, &(struct scene_cost){.host_bytes = bytes}, err);
}

static bool expect(void *context, const struct splat_header *header, uint64_t unpacked_bytes,
                   struct error *err)
{
    struct loading *loading = context;
    const struct scene_file *file = loading->unasked;
    loading->unasked = NULL;
    if (!file || !file->admit)
        return true;
    uint64_t record_size = record_stride(header) * sizeof(uint32_t);
    /* The reader has let go of its own before the splats are ordered. */
    uint64_t beside = max_u64(loading->text_bytes + unpacked_bytes,
                              (uint64_t)header->count * ORDER_BYTES_A_SPLAT);
    struct scene_cost cost = {.splats = header->count,
                              .host_bytes = header->count * record_size + beside,
                              .gpu_bytes = round_up(header->count, CHUNK_SPLATS) * record_size};
    return file->admit(file->context, &cost, err);
}

static bool begin(void *context, const struct splat_header *header, struct error *err)
{
    struct loading *loading = context;
    struct records *records = &loading->scene->records;
    if (header->count == 0)
        return error_set(err, ERROR_UNREADABLE, "the file holds no splats");
    if (!expect(loading, header, 0, err))
        return false;
    loading->scene->info.header = *header;
    records->count = header->count;
    records->stride = record_stride(header);
    records->words = pages_create(records_size(records), err);
    if (loading->progress)
        loading->progress->total = header->count;
    return records->words != NULL;
}

static uint64_t hash_record(const uint32_t *record, unsigned stride, uint32_t index)
{
    uint64_t hash = hash_word(0, (uint64_t)index << 32 | record[stride - 1]);
    for (unsigned i = 0; i + 1 < stride; i += 2)
        hash = hash_word(hash, (uint64_t)record[i + 1] << 32 | record[i]);
    return hash_word(hash, 0);
}

static void put(void *context, uint32_t first, const struct splat *splats, uint32_t count)
{
    struct loading *loading = context;
    struct scene *scene = loading->scene;
    struct box box = box_empty();
    uint32_t kept = 0;
    uint64_t digest = 0; /* a sum, so that the order of the calls does not matter */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *record = record_at(&scene->records, first + i);
        if (!record_pack(&scene->info.header, &splats[i], record))
            continue;
        kept++;
        box_add(&box, splats[i].position);
        digest += hash_record(record, scene->records.stride, first + i);
    }
    pthread_mutex_lock(&loading->lock);
    scene->info.count += kept;
    scene->info.digest += digest;
    if (kept > 0) {
        box_add(&loading->box, box.low);
        box_add(&loading->box, box.high);
    }
    pthread_mutex_unlock(&loading->lock);
    if (loading->progress)
        loading->progress->done += count;
}

static uint64_t hash_header(uint64_t hash, const struct splat_header *header)
{
    const double values[] = {
        header->count,       header->sh_degree,     header->origin[0],   header->origin[1],
        header->origin[2],   header->up[0],         header->up[1],       header->up[2],
        header->surfels,     header->linear_color,  header->antialiased, header->antialias_variance,
        header->has_normals, header->has_materials, header->facing,      header->from_nerfstudio,
        header->up_is_stated};
    hash = hash_numbers(hash, values, COUNT_OF(values));
    return header->has_camera ? camera_hash(hash, &header->camera) : hash;
}

static bool stand_upright(struct scene *scene, bool is_file, struct error *err)
{
    struct scene_info *info = &scene->info;
    struct surface *surface = malloc(sizeof *surface);
    if (!surface)
        return error_out_of_memory(err);
    surface_sample(&scene->records, &scene->order, info, surface);
    bool ok = (!is_file || up_judge(surface, &info->header, err)) &&
              framing_find_bases(&scene->records, &scene->order, surface, info, err);
    free(surface);
    return ok;
}

static bool finish(struct loading *loading, bool is_file, struct error *err)
{
    struct scene *scene = loading->scene;
    struct scene_info *info = &scene->info;
    info->dropped = info->header.count - info->count;
    if (info->count == 0)
        return error_set(err, ERROR_UNREADABLE,
                         "none of its %u splats can be drawn: each has a NaN, an infinity or a "
                         "zero rotation, as after a training run that diverged",
                         info->dropped);
    if (info->dropped > info->header.count / 100)
        info->header.notices |= notice_bit(NOTICE_MANY_DROPPED);
    info->digest = hash_header(info->digest, &info->header);
    for (int axis = 0; axis < 3; axis++) {
        info->bounds_min[axis] = info->header.origin[axis] + loading->box.low[axis];
        info->bounds_max[axis] = info->header.origin[axis] + loading->box.high[axis];
    }
    if (!order_create(&scene->records, &scene->order, err))
        return false;
    info->chunk_count = scene->order.chunk_count;
    if (!framing_find(&scene->records, &scene->order, info, err) ||
        !stand_upright(scene, is_file, err))
        return false;
    ceiling_find(&scene->records, &scene->order, info);
    return sky_find(&scene->records, &scene->order, info, err);
}

typedef bool splat_source(const void *source, const struct splat_sink *sink, struct error *err);

static struct scene *build(splat_source *read, const void *source, const struct scene_file *file,
                           struct progress *progress, struct error *err)
{
    struct loading loading = {.scene = calloc(1, sizeof(struct scene)),
                              .unasked = file,
                              .progress = progress,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .box = box_empty()};
    struct splat_sink sink = {.context = &loading,
                              .begin = begin,
                              .put = put,
                              .expect = expect,
                              .expect_text = expect_text};
    if (!loading.scene)
        error_out_of_memory(err);
    else if (read(source, &sink, err) && finish(&loading, file != NULL, err))
        return loading.scene;
    scene_destroy(loading.scene);
    return NULL;
}

static bool read_file(const void *file, const struct splat_sink *sink, struct error *err)
{
    return scene_read(file, sink, err);
}

struct scene *scene_load(const struct scene_file *file, struct progress *progress,
                         struct error *err)
{
    return build(read_file, file, file, progress, err);
}

struct splat_array {
    const struct splat_header *header;
    const struct splat *splats;
};

static bool read_array(const void *source, const struct splat_sink *sink, struct error *err)
{
    const struct splat_array *array = source;
    if (!sink->begin(sink->context, array->header, err))
        return false;
    sink->put(sink->context, 0, array->splats, array->header->count);
    return true;
}

struct scene *scene_from_splats(const struct splat_header *header, const struct splat *splats,
                                struct error *err)
{
    return build(read_array, &(struct splat_array){header, splats}, NULL, NULL, err);
}

static bool read_builtin(const void *kind, const struct splat_sink *sink, struct error *err)
{
    return builtin_read(*(const enum scene_kind *)kind, sink, err);
}

struct scene *scene_builtin(enum scene_kind kind, struct error *err)
{
    struct scene *scene = build(read_builtin, &kind, NULL, NULL, err);
    if (scene) {
        scene->info.kind = kind;
        builtin_frame(&scene->info);
    }
    return scene;
}

void scene_destroy(struct scene *scene)
{
    if (!scene)
        return;
    order_destroy(&scene->order);
    pages_destroy(scene->records.words, records_size(&scene->records));
    free(scene);
}

const struct scene_info *scene_info(const struct scene *scene)
{
    return &scene->info;
}

unsigned scene_plane_count(const struct scene_info *info)
{
    return record_stride(&info->header);
}

static void prefetch(const uint32_t *const *records, unsigned stride)
{
    for (unsigned i = 0; i < GATHER_SPLATS; i++) {
        __builtin_prefetch(records[i]);
        __builtin_prefetch(records[i] + stride - 1);
    }
}

static void gather(const uint32_t *const *records, unsigned stride, uint32_t *planes)
{
    prefetch(records, stride);
    for (unsigned first = 0; first < CHUNK_SPLATS; first += GATHER_SPLATS) {
        if (first + GATHER_SPLATS < CHUNK_SPLATS)
            prefetch(records + first + GATHER_SPLATS, stride);
        for (unsigned plane = 0; plane < stride; plane++)
#pragma GCC unroll 16
            for (unsigned i = 0; i < GATHER_SPLATS; i++)
                planes[plane * CHUNK_SPLATS + first + i] = records[first + i][plane];
    }
}

void scene_write_chunk(const struct scene *scene, uint32_t index, uint32_t *planes,
                       struct chunk *chunk)
{
    const uint32_t *indices = scene->order.indices + (size_t)index * CHUNK_SPLATS;
    const uint32_t *records[CHUNK_SPLATS];
    uint32_t count = 0;
    for (unsigned i = 0; i < CHUNK_SPLATS; i++) {
        count += indices[i] != ORDER_FILLING;
        records[i] = record_at(&scene->records, indices[count - 1]);
    }
    gather(records, scene->records.stride, planes);
    for (unsigned i = count; i < CHUNK_SPLATS; i++)
        planes[(PLANE_SCALE + 1) * CHUNK_SPLATS + i] &= UINT16_MAX;

    struct box box = box_empty();
    uint64_t size_code = 0;
    for (unsigned i = 0; i < count; i++) {
        float position[3];
        record_position(records[i], position);
        box_add(&box, position);
        size_code = max_u64(size_code, record_size_code(records[i]));
    }
    memcpy(chunk->low, box.low, sizeof box.low);
    memcpy(chunk->high, box.high, sizeof box.high);
    /* One step more covers the error of any device's exp2. */
    chunk->largest_scale = (float)deviation_from_code((double)size_code + 1);
    chunk->count = count;
}
