#include "renderer/scene/formats/format.h"
#include "renderer/scene/formats/gltf.h"
#include "renderer/scene/formats/sog.h"

bool json_scene_read(const struct scene_input *input, struct error *err)
{
    json_t *root = document_read(&input->source, input->sink, err);
    if (!root)
        return false;
    bool done = false;
    if (json_object_get(root, "means"))
        done = sog_loose_read(input, root, err);
    else if (json_object_get(root, "lodLevels"))
        done = sog_stream_read(input, root, err);
    else if (json_object_get(root, "meshes") || json_object_get(root, "asset"))
        done = gltf_read(input, root, NULL, err);
    else
        done = unreadable(err, "this JSON file is neither glTF nor the meta.json of a SOG scene");
    json_decref(root);
    return done;
}
