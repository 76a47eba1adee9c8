/* Joins every placed primitive of a glTF scene into one run of splats. */
#include "renderer/scene/formats/gltf.h"

#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/base/srgb.h"
#include "renderer/scene/formats/batch.h"
#include "renderer/scene/formats/decode.h"
#include "renderer/scene/formats/foreign.h"
#include "renderer/scene/formats/gltf_nodes.h"
#include "renderer/scene/formats/gltf_primitive.h"

enum { PART_LIMIT = 65536, MODE_POINTS = 0 };

/* A mesh's primitives of splats, opened once however often it is placed. */
struct mesh {
    bool opened;
    size_t first, count;
};

struct part {
    size_t primitive;
    uint64_t first;
    struct splat_transform transform;
};

struct assembly {
    struct gltf_buffers buffers;
    struct splat_header header;
    struct mesh *meshes;
    struct bytes primitives, parts; /* arrays */
    uint64_t count;
    bool saw_points, saw_triangles;
};

static struct gltf_primitive *primitive_at(const struct assembly *assembly, size_t index)
{
    return (struct gltf_primitive *)assembly->primitives.data + index;
}

static size_t primitive_count(const struct assembly *assembly)
{
    return assembly->primitives.size / sizeof(struct gltf_primitive);
}

static bool check_part_count(size_t count, struct error *err)
{
    return count < PART_LIMIT ||
           unreadable(err, "the glTF places more than the limit of %d primitives", PART_LIMIT);
}

static bool open_mesh(struct assembly *assembly, size_t index, struct error *err)
{
    const json_t *mesh = json_array_get(json_object_get(assembly->buffers.root, "meshes"), index);
    const json_t *descriptions = json_object_get(mesh, "primitives");
    size_t first = primitive_count(assembly);
    for (size_t i = 0; i < json_array_size(descriptions); i++) {
        const json_t *description = json_array_get(descriptions, i);
        if (!gltf_primitive_is_splats(description)) {
            const json_t *mode = json_object_get(description, "mode");
            bool points = mode && json_integer_value(mode) == MODE_POINTS;
            assembly->saw_points |= points;
            assembly->saw_triangles |= !points;
            assembly->header.notices |= notice_bit(NOTICE_MESHES);
            continue;
        }
        struct gltf_primitive primitive = {0};
        if (!check_part_count(primitive_count(assembly), err) ||
            !gltf_primitive_open(&primitive, &assembly->buffers, description, err) ||
            !bytes_append(&assembly->primitives, &primitive, sizeof primitive, err))
            return false;
    }
    assembly->meshes[index] = (struct mesh){true, first, primitive_count(assembly) - first};
    return true;
}

static bool add_part(struct assembly *assembly, size_t index, const struct affine *to_world,
                     struct error *err)
{
    const struct gltf_primitive *primitive = primitive_at(assembly, index);
    struct splat_header *header = &assembly->header;
    struct affine map = *to_world;
    for (int i = 0; i < 3; i++) {
        /* Map tiles are placed on the globe by their node, further out than floats resolve. */
        if (assembly->count == 0 && isfinite(map.rows[i][3]))
            header->origin[i] = map.rows[i][3];
        map.rows[i][3] -= header->origin[i];
    }
    header->linear_color =
        primitive->linear_color && (assembly->count == 0 || header->linear_color);
    header->notices |= primitive->notices;
    header->antialiased |= primitive->spz.flags & SPZ_ANTIALIASED;
    splat_header_set_degree(header, (unsigned)max_u64(header->sh_degree, primitive->stored_degree));
    struct part part = {.primitive = index, .first = assembly->count};
    splat_transform_init(&part.transform, &map);
    assembly->count += primitive->count;
    return splat_header_set_count(header, assembly->count, err) &&
           check_part_count(assembly->parts.size / sizeof part, err) &&
           bytes_append(&assembly->parts, &part, sizeof part, err);
}

static bool place_mesh(void *context, size_t index, const struct affine *to_world,
                       struct error *err)
{
    struct assembly *assembly = context;
    const struct mesh *mesh = &assembly->meshes[index];
    if (!mesh->opened && !open_mesh(assembly, index, err))
        return false;
    for (size_t i = 0; i < mesh->count; i++)
        if (!add_part(assembly, mesh->first + i, to_world, err))
            return false;
    return true;
}

static bool check_contents(const struct assembly *assembly, struct error *err)
{
    if (assembly->count == 0 && assembly->saw_triangles)
        return refuse_mesh(err);
    if (assembly->count == 0)
        return assembly->saw_points ? refuse_point_cloud(err)
                                    : unreadable(err, "the glTF scene holds no splats");
    /* Else a small file could have one stream inflated without end. */
    uint64_t stored = 0;
    for (size_t i = 0; i < primitive_count(assembly); i++)
        stored += primitive_at(assembly, i)->spz.source.size;
    return stored <= 16 * assembly->buffers.opened_size ||
           unreadable(
               err,
               "too many glTF primitives share one SPZ stream; place one mesh many times instead");
}

static uint64_t unpacked_size(const struct assembly *assembly)
{
    uint64_t size = 0;
    for (size_t i = 0; i < primitive_count(assembly); i++)
        if (primitive_at(assembly, i)->is_spz)
            size += spz_unpacked_size(&primitive_at(assembly, i)->spz);
    return size;
}

static bool unpack_primitive(void *context, size_t index, unsigned worker, struct error *err)
{
    (void)worker;
    struct gltf_primitive *primitive = primitive_at(context, index);
    return !primitive->is_spz || spz_unpack(&primitive->spz, err);
}

static const struct part *part_of_splat(const struct assembly *assembly, uint32_t splat)
{
    const struct part *parts = (const struct part *)assembly->parts.data;
    size_t low = 0;
    for (size_t high = assembly->parts.size / sizeof *parts; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(parts[middle].first <= splat ? &low : &high) = middle;
    }
    return &parts[low];
}

/* A scene is blended in one colour space. The higher bands follow the curve's slope. */
static void encode_for_display(struct splat *splat, unsigned sh_degree)
{
    const float step = 1e-3F;
    for (int i = 0; i < 3; i++) {
        float linear = color_of_dc(splat->dc[i]);
        float slope = (srgb_encode(linear + step) - srgb_encode(linear)) / step;
        splat->dc[i] = dc_of_color(srgb_encode(linear));
        for (unsigned k = 0; k < sh_rest_count(sh_degree); k++)
            splat->sh[k][i] *= slope;
    }
}

static bool decode(const void *context, struct batch *batch, struct error *err)
{
    const struct assembly *assembly = context;
    const struct part *part = part_of_splat(assembly, batch->first);
    for (uint32_t done = 0; done < batch->count; part++) {
        const struct gltf_primitive *primitive = primitive_at(assembly, part->primitive);
        uint32_t first = (uint32_t)(batch->first + done - part->first);
        uint32_t count = (uint32_t)min_u64(primitive->count - first, batch->count - done);
        struct splat *splats = batch->splats + done;
        for (uint32_t i = 0; primitive->sh_degree < assembly->header.sh_degree && i < count; i++)
            memset(splats[i].sh, 0, sizeof splats[i].sh);
        if (!gltf_primitive_decode(primitive, first, count, splats, &batch->input, err))
            return false;
        for (uint32_t i = 0; primitive->linear_color && !assembly->header.linear_color && i < count;
             i++)
            encode_for_display(&splats[i], primitive->sh_degree);
        splat_transform_apply(&part->transform, primitive->sh_degree, splats, count);
        done += count;
    }
    return true;
}

bool gltf_read(const struct scene_input *input, const json_t *root, const struct source *binary,
               struct error *err)
{
    struct assembly assembly = {
        .buffers = {.root = root, .input = input, .binary = binary},
        .header = splat_header_default(binary ? "glb" : "gltf", 1),
        .meshes =
            calloc(json_array_size(json_object_get(root, "meshes")) + 1, sizeof(struct mesh))};
    if (!assembly.meshes)
        return error_out_of_memory(err);
    bool done = gltf_visit_meshes(root, place_mesh, &assembly, err) &&
                check_contents(&assembly, err) &&
                gltf_buffers_check_ends(&assembly.buffers, &assembly.header, err) &&
                splat_sink_expect(input->sink, &assembly.header, unpacked_size(&assembly), err) &&
                parallel_for(primitive_count(&assembly), unpack_primitive, &assembly, err) &&
                batches_emit(&assembly.header, decode, &assembly, input->sink, err);
    for (size_t i = 0; i < primitive_count(&assembly); i++)
        spz_close(&primitive_at(&assembly, i)->spz);
    bytes_free(&assembly.primitives);
    bytes_free(&assembly.parts);
    free(assembly.meshes);
    gltf_buffers_close(&assembly.buffers);
    return done;
}
