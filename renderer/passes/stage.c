#include "renderer/passes/stage.h"

#include <stddef.h>
#include <string.h>

#include "renderer/passes/captured_light.h"
#include "renderer/passes/gpu_vectors.h"
#include "renderer/passes/items.h"
#include "shaders/layout/staging.h"

extern const struct spirv spirv_staging_materials, spirv_staging_patches;

#define PASS(step)                                                                                 \
    {                                                                                              \
        .name = "staging." #step, .spirv = &spirv_staging_##step,                                  \
        .args_size = sizeof(struct staging_args)                                                   \
    }

static const struct gpu_pass estimate_materials = PASS(materials);
static const struct gpu_pass move_patches = PASS(patches);

enum { MATERIAL_BYTES = 2 * WORD };

static struct casting_scene casting_object(const struct bound_plan *bound, unsigned index)
{
    const struct instance *instance = &bound->plan->instances[index];
    const struct bound_instance *own = &bound->instances[index];
    const struct derived *materials = own->derived[DERIVED_MATERIALS];
    double per_unit = 1 / v3_largest(v3_load(bound->plan->frame->stretch));
    struct casting_scene casting = casting_scene_alone(own->scene, own->derived, &instance->key);
    casting.shape = m3_scale(instance->shape, per_unit);
    casting.offset = v3_scale(instance->offset, per_unit);
    casting.range = instance->casting_range;
    casting.is_remote = instance->is_remote;
    if (instance->crop)
        memcpy(casting.crop, instance->crop, sizeof casting.crop);
    if (materials) {
        casting.materials = materials_address(materials);
        casting.serials[1] = materials->serial;
        casting.delight = instance->material.delight;
    }
    return casting;
}

size_t stage_make_key(const struct bound_plan *bound, struct stage_key *key)
{
    const struct bound_instance *main = &bound->instances[0];
    const struct derived *alone = main->derived[DERIVED_TRANSPORT];
    key->main = bound->plan->instances[0].key;
    key->voxels_per_unit =
        alone ? ((const struct prepared_transport *)alone->layout)->voxels_per_unit : 0;
    key->count = bound->plan->instance_count;
    key->scenes[0] = casting_scene_alone(main->scene, main->derived, &key->main);
    for (unsigned i = 1; i < key->count; i++)
        key->scenes[i] = casting_object(bound, i);
    return offsetof(struct stage_key, scenes) + key->count * sizeof *key->scenes;
}

static struct staging_args describe_capture(const struct build *build)
{
    const struct prepared_transport *transport = build->earlier[DERIVED_TRANSPORT]->layout;
    const struct prepared_capture *capture = build->earlier[DERIVED_CAPTURED_LIGHT]->layout;
    struct staging_args args = {.transport = transport->layout, .light = capture->layout};
    args.light.strength = 1;
    return args;
}

static uint64_t memory_of_materials(const struct scene_info *info, const void *key)
{
    (void)key;
    return (uint64_t)info->chunk_count * CHUNK_SPLATS * MATERIAL_BYTES;
}

static bool build_materials(struct build *build, struct error *err)
{
    uint64_t size = memory_of_materials(&build->scene->info, build->key);
    struct gpu_buffer *words = build_keep(build, size, err);
    if (!words)
        return false;
    ((struct estimated_materials *)build->layout)->words = words->address;
    struct casting_scene casting = casting_scene_alone(build->scene, build->earlier, build->key);
    struct staging_args args = describe_capture(build);
    args.casters = casters_describe(&casting, 0, build->earlier[DERIVED_TRANSPORT]->layout);
    args.materials = words->address;
    return items_record(&build->job, ITEMS(&estimate_materials, &args), size / MATERIAL_BYTES, 4000,
                        err);
}

const struct derived_builder materials_builder = {.name = "light",
                                                  .layout_size = sizeof(struct estimated_materials),
                                                  .memory = memory_of_materials,
                                                  .build = build_materials};

static uint64_t memory_of_stage(const struct scene_info *info, const void *key)
{
    (void)info;
    const struct stage_key *stage = key;
    uint64_t splats = 0;
    for (unsigned i = 0; i < stage->count; i++)
        splats += stage->scenes[i].scene->info.count;
    return transport_build_memory(splats);
}

static bool build_stage(struct build *build, struct error *err)
{
    const struct stage_key *key = build->key;
    return transport_build_of(build, &key->main, key->scenes, key->count, key->voxels_per_unit,
                              err);
}

const struct derived_builder stage_builder = {.name = "light",
                                              .layout_size = sizeof(struct prepared_transport),
                                              .memory = memory_of_stage,
                                              .build = build_stage};

/* A patch keeps far more than this in the transport. */
static uint64_t memory_of_staged_light(const struct scene_info *info, const void *key)
{
    return memory_of_stage(info, key) / 16;
}

static bool build_staged_light(struct build *build, struct error *err)
{
    const struct prepared_transport *alone = build->earlier[DERIVED_TRANSPORT]->layout;
    const struct prepared_transport *stage = build->earlier[DERIVED_STAGE]->layout;
    uint32_t count = transport_patch_count(&stage->layout);
    struct gpu_buffer *patches = build_keep(build, count * sizeof(GPU_VEC4), err);
    if (!patches)
        return false;
    struct staging_args args = describe_capture(build);
    struct captured_light *light = build->layout;
    *light = args.light;
    light->patches = args.patches = patches->address;
    args.cells = stage->layout.cells;
    args.cell_count = stage->layout.cell_count;
    double ratio = alone->voxels_per_unit / stage->voxels_per_unit;
    args.ratio = (float)ratio;
    gpu_store_vector(args.offset, v3_sub(alone->subject, v3_scale(stage->subject, ratio)));
    return items_record(&build->job, ITEMS(&move_patches, &args), count, 1500, err);
}

const struct derived_builder staged_light_builder = {.name = "light",
                                                     .layout_size = sizeof(struct captured_light),
                                                     .memory = memory_of_staged_light,
                                                     .build = build_staged_light};
