/* Where a glTF scene puts its meshes. */
#pragma once

#include "renderer/scene/formats/document.h"
#include "renderer/scene/formats/transform.h"

/* `mesh` is the index of an existing mesh. */
typedef bool gltf_mesh_visitor(void *context, size_t mesh, const struct affine *to_world,
                               struct error *err);

/* Visits each use of a mesh in the default scene. A file with no scenes shows all that it has. */
bool gltf_visit_meshes(const json_t *root, gltf_mesh_visitor *visit, void *context,
                       struct error *err);
