/* A scene in host memory: packed, ordered into compact chunks, and ready to upload. */
#pragma once

#include "renderer/base/progress.h"
#include "renderer/scene/info.h"
#include "renderer/scene/reader.h"
#include "shaders/layout/scene.h"

struct scene;

/* The caller owns the results. `progress` may be NULL. */
struct scene *scene_load(const struct scene_file *file, struct progress *progress,
                         struct error *err);
struct scene *scene_from_splats(const struct splat_header *header, const struct splat *splats,
                                struct error *err);
struct scene *scene_builtin(enum scene_kind kind, struct error *err);
void scene_destroy(struct scene *scene);

const struct scene_info *scene_info(const struct scene *scene);

/* A chunk holds CHUNK_SPLATS splats in this many planes; see shaders/layout/scene.h. */
unsigned scene_plane_count(const struct scene_info *info);

/* Where a chunk's stored normals and materials start; 0 where it has none. */
static inline unsigned scene_normal_plane(const struct scene_info *info)
{
    return info->header.has_normals ? PLANE_HARMONICS + sh_rest_count(info->header.sh_degree) : 0;
}

static inline unsigned scene_material_plane(const struct scene_info *info)
{
    return info->header.has_materials ? scene_plane_count(info) - MATERIAL_PLANES : 0;
}

/* Writes one chunk's planes and all of `chunk` but its address. Safe from several threads. */
void scene_write_chunk(const struct scene *scene, uint32_t index, uint32_t *planes,
                       struct chunk *chunk);
