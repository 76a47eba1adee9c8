/* One reader for each row of the table in reader.c. */
#pragma once

#include "renderer/base/source.h"
#include "renderer/scene/reader.h"

struct scene_input {
    const struct scene_file *file;
    struct source source; /* the whole file */
    const struct splat_sink *sink;
};

bool ply_read(const struct scene_input *input, struct error *err);
bool dot_splat_read(const struct scene_input *input, struct error *err);
bool spz_read(const struct scene_input *input, struct error *err);
bool sog_zip_read(const struct scene_input *input, struct error *err);
bool glb_read(const struct scene_input *input, struct error *err);
/* A .gltf file or the meta.json or lod-meta.json of a SOG, whichever the text proves to be. */
bool json_scene_read(const struct scene_input *input, struct error *err);
