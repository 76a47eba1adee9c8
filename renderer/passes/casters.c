#include "renderer/passes/casters.h"

#include <float.h>
#include <string.h>

#include "renderer/passes/gpu_vectors.h"
#include "renderer/passes/normals.h"

/* How far a splat reaches in deviations, and at most as a share of the range. */
#define SPLAT_REACH 2.2
#define REACH_LIMIT 0.25

struct casting_scene casting_scene_alone(const struct gpu_scene *scene,
                                         const struct derived *const *derived,
                                         const struct transport_key *key)
{
    struct casting_scene casting = {.scene = scene,
                                    .normals = normals_address(derived[DERIVED_NORMALS]),
                                    .serials = {scene->serial},
                                    .shape = m3_diagonal(v3_load(key->stretch)),
                                    .range = key->range,
                                    .headroom = key->headroom};
    memcpy(casting.crop, key->crop, sizeof casting.crop);
    return casting;
}

static void add_chunk(const struct casting_scene *casting, const struct chunk *chunk,
                      struct caster_bounds *bounds)
{
    const struct scene_info *info = &casting->scene->info;
    double range = casting->range, low[3], high[3], gap2 = 0;
    double reach = fmin(SPLAT_REACH * chunk->largest_scale, REACH_LIMIT * range);
    for (int i = 0; i < 3; i++) {
        double origin = info->header.origin[i], centre = info->centre[i];
        low[i] = fmax(fmax(chunk->low[i] + origin, casting->crop[i]) - centre, -range);
        high[i] = fmin(fmin(chunk->high[i] + origin, casting->crop[3 + i]) - centre, range);
        gap2 += low[i] > high[i] ? INFINITY : pow(fmax(fmax(low[i], -high[i]), 0), 2);
    }
    double shape[3][3], offset[3];
    m3_store(shape, casting->shape);
    v3_store(offset, casting->offset);
    for (int i = 0; i < 3 && gap2 <= range * range; i++) {
        double least = offset[i], greatest = offset[i];
        for (int j = 0; j < 3; j++) {
            least += shape[i][j] * (shape[i][j] < 0 ? high[j] + reach : low[j] - reach);
            greatest += shape[i][j] * (shape[i][j] < 0 ? low[j] - reach : high[j] + reach);
        }
        bounds->low[i] = fmin(bounds->low[i], least);
        bounds->high[i] = fmax(bounds->high[i], greatest);
    }
}

struct caster_bounds casters_bounds(const struct casting_scene *scenes, unsigned count)
{
    struct caster_bounds bounds = {{INFINITY, INFINITY, INFINITY},
                                   {-INFINITY, -INFINITY, -INFINITY}};
    for (const struct casting_scene *casting = scenes; casting < scenes + count; casting++)
        for (uint32_t i = 0; !casting->is_remote && i < casting->scene->chunk_count; i++)
            add_chunk(casting, &casting->scene->host_chunks[i], &bounds);
    double radius = scenes[0].scene->info.radius;
    if (bounds.low[0] > bounds.high[0])
        return (struct caster_bounds){{-radius, -radius, -radius}, {radius, radius, radius}};
    return bounds;
}

struct casters casters_describe(const struct casting_scene *casting, unsigned owner,
                                const struct prepared_transport *transport)
{
    const struct scene_info *info = &casting->scene->info;
    const struct splat_header *header = &info->header;
    struct casters casters = {
        .chunks = casting->scene->chunks->address,
        .estimated_normals = casting->normals,
        .estimated_materials = casting->materials,
        .ceiling = {[3] = -casting->headroom},
        .range = casting->range,
        .delight = casting->delight,
        .normal_plane = scene_normal_plane(info),
        .material_plane = scene_material_plane(info),
        .linear_color = header->linear_color,
        .surfels = header->surfels,
        .sh_degree = header->sh_degree,
        .owner = owner,
    };
    double scale = transport->voxels_per_unit;
    gpu_store_vector(casters.place, v3_add(transport->subject, v3_scale(casting->offset, scale)));
    gpu_store_matrix(casters.to_grid, m3_scale(casting->shape, scale));
    gpu_store_matrix(casters.normal_to_grid, m3_for_normals(casting->shape));
    for (int i = 0; i < 3; i++) {
        casters.centre[i] = info->centre[i] - header->origin[i];
        casters.ceiling[i] = casting->headroom > 0 ? header->up[i] : 0;
        casters.crop_low[i] = fmax(casting->crop[i] - header->origin[i], -FLT_MAX);
        casters.crop_high[i] = fmin(casting->crop[3 + i] - header->origin[i], FLT_MAX);
    }
    return casters;
}
