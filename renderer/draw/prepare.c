#include "renderer/draw/prepare.h"

#include <string.h>

#include "renderer/passes/captured_light.h"
#include "renderer/passes/normals.h"
#include "renderer/passes/stage.h"

static const struct derived_builder *const builders[DERIVED_KIND_COUNT] = {
    [DERIVED_NORMALS] = &normals_builder,
    [DERIVED_TRANSPORT] = &transport_builder,
    [DERIVED_CAPTURED_LIGHT] = &captured_light_builder,
    [DERIVED_CAPTURED_MAP] = &captured_map_builder,
    [DERIVED_MATERIALS] = &materials_builder,
    [DERIVED_STAGE] = &stage_builder,
    [DERIVED_STAGED_LIGHT] = &staged_light_builder,
};

/* About how long each takes, beside the others of its builder's name. */
static const unsigned durations[DERIVED_KIND_COUNT] = {
    [DERIVED_NORMALS] = 1,      [DERIVED_TRANSPORT] = 40, [DERIVED_CAPTURED_LIGHT] = 10,
    [DERIVED_CAPTURED_MAP] = 1, [DERIVED_MATERIALS] = 1,  [DERIVED_STAGE] = 40,
    [DERIVED_STAGED_LIGHT] = 1,
};

struct preparation {
    struct derived_store *store;
    const struct gpu_job *job;
    struct bound_plan *bound;
};

/* Of a scene that is placed many times, the first copy to be prepared does the work. */
static bool repeats_an_object(const struct bound_plan *bound, unsigned index)
{
    for (unsigned other = index + 1; index > 0 && other < bound->plan->instance_count; other++)
        if (bound->instances[other].scene == bound->instances[index].scene)
            return true;
    return false;
}

static bool may_build(const struct instance *instance, int kind)
{
    bool leads_to_materials = kind == DERIVED_TRANSPORT || kind == DERIVED_CAPTURED_LIGHT;
    return instance->needs[kind] || (leads_to_materials && instance->needs[DERIVED_MATERIALS]);
}

/* Its place among all the frame's builds of its name, in the order of prepare_acquire(). */
static struct task_part part_of_task(const struct bound_plan *bound, unsigned index, int kind)
{
    double before = 0, own = 0, total = 0;
    for (unsigned i = bound->plan->instance_count; i-- > 0;) {
        bool counts = !repeats_an_object(bound, i);
        for (int k = 0; k < DERIVED_KIND_COUNT; k++) {
            bool is_part = counts && may_build(&bound->plan->instances[i], k) &&
                           strcmp(builders[k]->name, builders[kind]->name) == 0;
            double duration = is_part ? durations[k] : 0;
            if (i == index && k == kind) {
                before = total;
                own = duration;
            }
            total += duration;
        }
    }
    return (struct task_part){before / fmax(total, 1), own / fmax(total, 1)};
}

static struct derived_request request_for(const struct preparation *work, unsigned index, int kind)
{
    const struct bound_instance *instance = &work->bound->instances[index];
    return (struct derived_request){.builder = builders[kind],
                                    .scene = instance->scene,
                                    .key = &work->bound->plan->instances[index].key,
                                    .key_size =
                                        kind == DERIVED_NORMALS ? 0 : sizeof(struct transport_key),
                                    .earlier = instance->derived,
                                    .pacing = work->job->pacing,
                                    .time_passes = work->job->time_passes,
                                    .timing = work->job->timing};
}

/* A light is kept patch by patch, and a transport that is built again numbers those anew. */
static uint64_t basis_of(const struct bound_instance *instance, int kind)
{
    if (kind == DERIVED_CAPTURED_LIGHT)
        return instance->derived[DERIVED_TRANSPORT]->serial;
    return kind == DERIVED_STAGED_LIGHT ? instance->derived[DERIVED_STAGE]->serial : 0;
}

static bool acquire(const struct preparation *work, unsigned index, int kind, struct error *err)
{
    struct derived_request request = request_for(work, index, kind);
    request.basis = basis_of(&work->bound->instances[index], kind);
    struct stage_key key;
    if (kind == DERIVED_STAGE || kind == DERIVED_STAGED_LIGHT) {
        request.key = &key;
        request.key_size = stage_make_key(work->bound, &key);
    }
    const struct derived **derived = &work->bound->instances[index].derived[kind];
    *derived = derived_find(work->store, &request);
    if (*derived)
        return true;
    request.part = part_of_task(work->bound, index, kind);
    *derived = derived_acquire(work->store, &request, err);
    return *derived != NULL;
}

static void release(struct derived_store *store, struct bound_instance *instance, int kind)
{
    derived_release(store, instance->derived[kind]);
    instance->derived[kind] = NULL;
}

/* What materials are made from is many times their size, so it is held only meanwhile. */
static bool acquire_materials(const struct preparation *work, unsigned index, struct error *err)
{
    struct bound_instance *instance = &work->bound->instances[index];
    struct derived_request request = request_for(work, index, DERIVED_MATERIALS);
    instance->derived[DERIVED_MATERIALS] = derived_find(work->store, &request);
    bool is_held = instance->derived[DERIVED_MATERIALS] ||
                   (acquire(work, index, DERIVED_TRANSPORT, err) &&
                    acquire(work, index, DERIVED_CAPTURED_LIGHT, err) &&
                    acquire(work, index, DERIVED_MATERIALS, err));
    release(work->store, instance, DERIVED_TRANSPORT);
    release(work->store, instance, DERIVED_CAPTURED_LIGHT);
    return is_held;
}

/* The main scene comes last, since its stage needs the objects' data. */
bool prepare_acquire(struct derived_store *store, const struct gpu_job *job,
                     struct bound_plan *bound, struct error *err)
{
    const struct preparation work = {store, job, bound};
    for (unsigned index = bound->plan->instance_count; index-- > 0;)
        for (int kind = 0; kind < DERIVED_KIND_COUNT; kind++)
            if (bound->plan->instances[index].needs[kind] &&
                !(kind == DERIVED_MATERIALS ? acquire_materials(&work, index, err)
                                            : acquire(&work, index, kind, err)))
                return false;
    return true;
}

void prepare_release(struct derived_store *store, struct bound_plan *bound)
{
    for (unsigned i = 0; i < bound->plan->instance_count; i++)
        for (int kind = 0; kind < DERIVED_KIND_COUNT; kind++)
            release(store, &bound->instances[i], kind);
}

static const struct bound_instance *first_of_scene(const struct bound_plan *bound,
                                                   const struct gpu_scene *scene)
{
    const struct bound_instance *instance = bound->instances;
    while (instance->scene != scene)
        instance++;
    return instance;
}

uint64_t prepare_memory_held(const struct bound_plan *bound)
{
    uint64_t size = 0;
    for (unsigned i = 0; i < bound->plan->instance_count; i++) {
        const struct bound_instance *instance = &bound->instances[i];
        if (first_of_scene(bound, instance->scene) != instance)
            continue;
        size += memory_of_splats(&instance->scene->info);
        for (int kind = 0; kind < DERIVED_KIND_COUNT; kind++)
            size += instance->derived[kind] ? instance->derived[kind]->size : 0;
    }
    return size;
}
