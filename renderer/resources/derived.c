#include "renderer/resources/derived.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "renderer/base/clock.h"
#include "renderer/resources/serial.h"

enum {
    VARIANT_LIMIT = 4, /* keys that a scene keeps of one kind */
    HANG_UP_CHECK_MS = 50,
};

struct entry {
    struct derived public;
    const struct derived_builder *builder;
    const struct gpu_scene *scene;
    struct bytes key;
    uint64_t basis;
    enum { ENTRY_BUILDING, ENTRY_READY, ENTRY_FAILED } state;
    unsigned holders; /* the builder and those who wait count too */
    struct progress progress;
    struct task_part part;
    struct bytes buffers;
    TAILQ_ENTRY(entry) link;
};

struct derived_store {
    struct gpu *gpu;
    struct memory_ledger *ledger;
    pthread_mutex_t lock;
    pthread_cond_t built;
    TAILQ_HEAD(entry_list, entry) entries; /* the least recently used first */
    struct entry_list dropped;             /* until the lock is let go */
};

static bool add_to_list(struct bytes *list, struct gpu_buffer *buffer, struct error *err)
{
    if (bytes_append(list, &buffer, sizeof(struct gpu_buffer *), err))
        return true;
    gpu_buffer_destroy(buffer);
    return false;
}

static struct gpu_buffer *add_buffer(struct build *build, struct bytes *list,
                                     enum gpu_memory memory, uint64_t size, struct error *err)
{
    struct gpu_buffer *buffer = gpu_buffer_create(build->job.gpu, memory, size, err);
    return buffer && add_to_list(list, buffer, err) ? buffer : NULL;
}

bool build_adopt(struct build *build, struct gpu_buffer *buffer, struct error *err)
{
    return add_to_list(&build->kept, buffer, err);
}

struct gpu_buffer *build_keep(struct build *build, uint64_t size, struct error *err)
{
    return add_buffer(build, &build->kept, GPU_MEMORY_DEVICE, size, err);
}

struct gpu_buffer *build_scratch(struct build *build, enum gpu_memory memory, uint64_t size,
                                 struct error *err)
{
    return add_buffer(build, &build->scratch, memory, size, err);
}

void build_free(struct build *build, struct gpu_buffer *scratch)
{
    struct gpu_buffer **buffers = (struct gpu_buffer **)build->scratch.data;
    for (size_t i = 0; i < build->scratch.size / sizeof(struct gpu_buffer *); i++)
        if (buffers[i] == scratch)
            buffers[i] = NULL;
    gpu_buffer_destroy(scratch);
}

static void free_buffers(struct bytes *list)
{
    for (size_t i = 0; i < list->size / sizeof(struct gpu_buffer *); i++)
        gpu_buffer_destroy(((struct gpu_buffer **)list->data)[i]);
    bytes_free(list);
}

struct derived_store *derived_store_create(struct gpu *gpu, struct memory_ledger *ledger,
                                           struct error *err)
{
    struct derived_store *store = malloc(sizeof *store);
    if (!store) {
        error_out_of_memory(err);
        return NULL;
    }
    *store = (struct derived_store){.gpu = gpu,
                                    .ledger = ledger,
                                    .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .built = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&store->entries);
    TAILQ_INIT(&store->dropped);
    return store;
}

void derived_store_destroy(struct derived_store *store)
{
    while (store && derived_evict(store, false))
        continue;
    free(store);
}

static void drop(struct derived_store *store, struct entry *entry)
{
    TAILQ_REMOVE(&store->entries, entry, link);
    TAILQ_INSERT_TAIL(&store->dropped, entry, link);
}

/* Freeing device memory can take milliseconds, for which no other frame should wait. */
static void unlock(struct derived_store *store)
{
    struct entry *entry = TAILQ_FIRST(&store->dropped);
    TAILQ_INIT(&store->dropped);
    pthread_mutex_unlock(&store->lock);
    for (struct entry *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        free_buffers(&entry->buffers);
        bytes_free(&entry->key);
        free(entry->public.layout);
        free(entry);
    }
}

static unsigned later_variants(const struct entry *entry)
{
    unsigned count = 0;
    for (struct entry *other = TAILQ_NEXT(entry, link); other; other = TAILQ_NEXT(other, link))
        count += other->scene == entry->scene && other->builder == entry->builder;
    return count;
}

/* Drops the first idle entry that has at least so many later variants. */
static bool drop_outdated(struct derived_store *store, unsigned variants)
{
    for (struct entry *entry = TAILQ_FIRST(&store->entries); entry; entry = TAILQ_NEXT(entry, link))
        if (entry->holders == 0 && later_variants(entry) >= variants) {
            drop(store, entry);
            return true;
        }
    return false;
}

static bool matches(const struct entry *entry, const struct derived_request *request)
{
    return entry->scene == request->scene && entry->builder == request->builder &&
           entry->basis == request->basis && entry->state != ENTRY_FAILED &&
           entry->key.size == request->key_size &&
           (request->key_size == 0 ||
            memcmp(entry->key.data, request->key, request->key_size) == 0);
}

static struct entry *hold_existing(struct derived_store *store,
                                   const struct derived_request *request)
{
    for (struct entry *entry = TAILQ_FIRST(&store->entries); entry; entry = TAILQ_NEXT(entry, link))
        if (matches(entry, request)) {
            entry->holders++;
            TAILQ_REMOVE(&store->entries, entry, link);
            TAILQ_INSERT_TAIL(&store->entries, entry, link);
            return entry;
        }
    return NULL;
}

static struct entry *hold_new(struct derived_store *store, const struct derived_request *request,
                              struct error *err)
{
    struct entry *entry = malloc(sizeof *entry);
    void *layout = calloc(1, request->builder->layout_size);
    struct bytes key = {0};
    if (!entry || !layout || !bytes_append(&key, request->key, request->key_size, err)) {
        free(entry);
        free(layout);
        error_out_of_memory(err);
        return NULL;
    }
    *entry = (struct entry){.public = {.serial = serial_next(), .layout = layout},
                            .builder = request->builder,
                            .scene = request->scene,
                            .key = key,
                            .basis = request->basis,
                            .part = request->part,
                            .state = ENTRY_BUILDING,
                            .holders = 1};
    TAILQ_INSERT_TAIL(&store->entries, entry, link);
    drop_outdated(store, VARIANT_LIMIT);
    return entry;
}

static void let_go(struct derived_store *store, struct entry *entry)
{
    if (--entry->holders == 0 && entry->state == ENTRY_FAILED)
        drop(store, entry);
}

/* The building request's pacing, but abandoned only when nobody else waits. */
struct shared_pacing {
    struct derived_store *store;
    const struct entry *entry;
    const struct pacing *own;
};

static bool yield_shared(void *context, double gpu_ms, struct error *err)
{
    const struct pacing *own = ((struct shared_pacing *)context)->own;
    return own->yield(own->context, gpu_ms, err);
}

static bool is_abandoned_by_all(void *context)
{
    const struct shared_pacing *shared = context;
    pthread_mutex_lock(&shared->store->lock);
    bool is_alone = shared->entry->holders == 1;
    pthread_mutex_unlock(&shared->store->lock);
    return is_alone && shared->own->is_abandoned(shared->own->context);
}

static bool run_builder(struct derived_store *store, struct entry *entry,
                        const struct derived_request *request, double *unpaced_ms,
                        struct error *err)
{
    struct shared_pacing shared = {store, entry, request->pacing};
    struct pacing pacing = {
        .yield = yield_shared, .is_abandoned = is_abandoned_by_all, .context = &shared};
    struct gpu *gpu = store->gpu;
    struct build build = {
        .job = {.gpu = gpu,
                .commands = gpu_commands_create(gpu, gpu_info(gpu)->queue_count - 1, err),
                .pacing = request->pacing ? &pacing : NULL,
                .time_passes = request->time_passes,
                .timing = request->timing,
                .phase = PHASE_PREPARE},
        .scene = request->scene,
        .key = request->key,
        .earlier = request->earlier,
        .layout = entry->public.layout,
        .progress = &entry->progress,
    };
    if (!build.job.commands)
        return false;
    job_begin(&build.job);
    bool is_built = request->builder->build(&build, err) && job_finish(&build.job, err);
    gpu_commands_destroy(build.job.commands);
    free_buffers(&build.scratch);
    if (!is_built)
        free_buffers(&build.kept);
    entry->buffers = build.kept;
    for (size_t i = 0; i < build.kept.size / sizeof(struct gpu_buffer *); i++)
        entry->public.size += ((struct gpu_buffer **)build.kept.data)[i]->size;
    *unpaced_ms = build.job.unpaced_ms;
    return is_built;
}

struct acquisition {
    struct derived_store *store;
    const struct derived_request *request;
    struct entry *entry; /* held, unless NULL */
    double unpaced_ms;
};

/* The entry is made only once the job has begun, or others would wait in this request's queue. */
static bool build_unless_begun(void *context, struct error *err)
{
    struct acquisition *own = context;
    struct derived_store *store = own->store;
    pthread_mutex_lock(&store->lock);
    own->entry = hold_existing(store, own->request);
    struct entry *entry = own->entry ? NULL : hold_new(store, own->request, err);
    unlock(store);
    if (!entry)
        return own->entry != NULL;

    bool is_built = run_builder(store, entry, own->request, &own->unpaced_ms, err);
    pthread_mutex_lock(&store->lock);
    entry->state = is_built ? ENTRY_READY : ENTRY_FAILED;
    if (is_built)
        own->entry = entry;
    else
        let_go(store, entry);
    pthread_cond_broadcast(&store->built);
    unlock(store);
    return is_built;
}

static bool hold_entry(struct acquisition *own, struct error *err)
{
    struct derived_store *store = own->store;
    const struct derived_request *request = own->request;
    pthread_mutex_lock(&store->lock);
    own->entry = hold_existing(store, request);
    unlock(store);
    if (own->entry)
        return true;
    const struct scene_info *info = &request->scene->info;
    struct job_outline job = {.memory = request->builder->memory(info, request->key)};
    if (!gpu_memory_could_hold(store->gpu, memory_of_splats(info) + job.memory, err))
        return error_prefix(err, "the scene with its %s", request->builder->name);
    return memory_run_job(store->ledger, request->pacing, job, &own->unpaced_ms, build_unless_begun,
                          own, err);
}

const struct derived *derived_acquire(struct derived_store *store,
                                      const struct derived_request *request, struct error *err)
{
    struct acquisition own = {.store = store, .request = request};
    /* If another's build fails, this request tries for itself. */
    for (bool is_wanted = true; is_wanted && hold_entry(&own, err);) {
        pthread_mutex_lock(&store->lock);
        while (own.entry->state == ENTRY_BUILDING &&
               (is_wanted = pacing_is_wanted(request->pacing, err)))
            clock_wait(&store->built, &store->lock, HANG_UP_CHECK_MS);
        bool is_ready = own.entry->state == ENTRY_READY;
        if (!is_ready)
            let_go(store, own.entry);
        unlock(store);
        if (is_ready)
            return &own.entry->public;
    }
    return NULL;
}

const struct derived *derived_find(struct derived_store *store,
                                   const struct derived_request *request)
{
    pthread_mutex_lock(&store->lock);
    struct entry *entry = hold_existing(store, request);
    bool is_ready = entry && entry->state == ENTRY_READY;
    if (entry && !is_ready)
        let_go(store, entry);
    unlock(store);
    return is_ready ? &entry->public : NULL;
}

void derived_release(struct derived_store *store, const struct derived *derived)
{
    if (!derived)
        return;
    pthread_mutex_lock(&store->lock);
    let_go(store, (struct entry *)derived);
    unlock(store);
}

const char *derived_progress(struct derived_store *store, const struct gpu_scene *scene,
                             double *share)
{
    const struct entry *oldest = NULL;
    pthread_mutex_lock(&store->lock);
    for (struct entry *entry = TAILQ_FIRST(&store->entries); entry; entry = TAILQ_NEXT(entry, link))
        if (entry->scene == scene && entry->state == ENTRY_BUILDING &&
            (!oldest || entry->public.serial < oldest->public.serial))
            oldest = entry;
    const char *name = oldest ? oldest->builder->name : NULL;
    if (oldest)
        *share = oldest->part.start + oldest->part.length * progress_share(&oldest->progress);
    unlock(store);
    return name;
}

bool derived_copy_layout(struct derived_store *store, const struct gpu_scene *scene,
                         const struct derived_builder *builder, void *layout)
{
    const struct entry *latest = NULL;
    pthread_mutex_lock(&store->lock);
    for (struct entry *entry = TAILQ_FIRST(&store->entries); entry; entry = TAILQ_NEXT(entry, link))
        if (entry->scene == scene && entry->builder == builder && entry->state == ENTRY_READY)
            latest = entry;
    if (latest)
        memcpy(layout, latest->public.layout, builder->layout_size);
    unlock(store);
    return latest != NULL;
}

bool derived_evict(struct derived_store *store, bool spares_only)
{
    pthread_mutex_lock(&store->lock);
    bool dropped = drop_outdated(store, spares_only ? 1 : 0);
    unlock(store);
    return dropped;
}

void derived_drop_scene(struct derived_store *store, const struct gpu_scene *scene)
{
    pthread_mutex_lock(&store->lock);
    for (struct entry *entry = TAILQ_FIRST(&store->entries), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        if (entry->scene == scene)
            drop(store, entry);
    }
    unlock(store);
}
