/* glTF with KHR_gaussian_splatting, as text or as GLB. */
#pragma once

#include "renderer/scene/formats/document.h"
#include "renderer/scene/formats/format.h"

/* `binary` is a GLB's own buffer, or NULL. */
bool gltf_read(const struct scene_input *input, const json_t *root, const struct source *binary,
               struct error *err);
