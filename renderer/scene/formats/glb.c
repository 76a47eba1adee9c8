/* glTF's binary container: a chunk of JSON, then one of data. */
#include "renderer/scene/formats/decode.h"
#include "renderer/scene/formats/gltf.h"

enum { FILE_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

static bool find_chunk(const struct source *file, uint64_t offset, const char type[4],
                       struct source *chunk, struct error *err)
{
    uint8_t header[CHUNK_HEADER_SIZE];
    if (!source_read(file, offset, sizeof header, header, err))
        return false;
    if (memcmp(header + 4, type, 4) != 0)
        return unreadable(err, "the GLB file lacks its %s chunk", type);
    return source_slice(file, offset + sizeof header, load_u32(header), chunk, err);
}

bool glb_read(const struct scene_input *input, struct error *err)
{
    const struct source *file = &input->source;
    uint8_t header[FILE_HEADER_SIZE];
    if (!source_read(file, 0, sizeof header, header, err))
        return false;
    if (load_u32(header + 4) != 2)
        return unreadable(err, "this is GLB version %u, and only version 2 can be read",
                          load_u32(header + 4));
    uint32_t length = load_u32(header + 8);
    struct source text = {0};
    struct source binary = {0};
    if (!source_check(file, 0, length, err) || !find_chunk(file, sizeof header, "JSON", &text, err))
        return false;
    uint64_t text_end = text.start + text.size;
    bool has_binary = text_end < length;
    if (has_binary && !find_chunk(file, text_end, "BIN", &binary, err))
        return false;
    json_t *root = document_read(&text, input->sink, err);
    bool done = root && gltf_read(input, root, has_binary ? &binary : NULL, err);
    json_decref(root);
    return done;
}
