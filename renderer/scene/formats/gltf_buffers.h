/* The bytes of a glTF file: its buffers, wherever they are, and its views of them. */
#pragma once

#include "renderer/scene/formats/document.h"
#include "renderer/scene/formats/format.h"

enum { GLTF_BUFFER_LIMIT = 256 };

/* Set the first three fields and zero the rest. A buffer is opened when a view first needs it. */
struct gltf_buffers {
    const json_t *root;
    const struct scene_input *input;
    const struct source *binary;
    uint64_t opened_size;
    struct gltf_buffer {
        enum { BUFFER_UNOPENED, BUFFER_BORROWED, BUFFER_FILE } state;
        struct source source;
    } buffers[GLTF_BUFFER_LIMIT];
};

static inline bool gltf_may_be_unfilled(const struct source *data)
{
    return !data->is_whole && !data->base64;
}

/* Adds a notice if one that was opened ends in zeros. Harmonics may truly be so. */
bool gltf_buffers_check_ends(const struct gltf_buffers *buffers, struct splat_header *header,
                             struct error *err);

void gltf_buffers_close(struct gltf_buffers *buffers);

/* The object at `index` in one of the document's top-level arrays, or NULL. */
const json_t *gltf_item(const json_t *root, const char *array, const json_t *index,
                        struct error *err);

/* `stride` is 0 for a tightly packed view. */
bool gltf_view(struct gltf_buffers *buffers, const json_t *index, struct source *view,
               uint64_t *stride, struct error *err);
