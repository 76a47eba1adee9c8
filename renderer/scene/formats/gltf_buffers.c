#include "renderer/scene/formats/gltf_buffers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/percent.h"
#include "renderer/scene/formats/batch.h"
#include "renderer/scene/formats/sibling.h"

enum { STRIDE_LIMIT = 1024 };

const json_t *gltf_item(const json_t *root, const char *array, const json_t *index,
                        struct error *err)
{
    uint64_t position = 0;
    const json_t *item = document_count(index, false, &position)
                             ? json_array_get(json_object_get(root, array), position)
                             : NULL;
    if (json_is_object(item))
        return item;
    error_set(err, ERROR_UNREADABLE, "the glTF refers to an entry that its \"%s\" lack", array);
    return NULL;
}

static bool decode_file_uri(const char *uri, char name[PATH_MAX], struct error *err)
{
    if (strlen(uri) >= PATH_MAX || strstr(uri, "://") || strstr(uri, "%00"))
        return unreadable(err, "the buffer \"%.200s\" is not a file beside the glTF", uri);
    size_t size = (size_t)snprintf(name, PATH_MAX, "%s", uri);
    name[percent_decode(name, size, '+')] = '\0';
    return true;
}

static bool open_buffer(const struct gltf_buffers *buffers, const json_t *description,
                        struct gltf_buffer *buffer, struct error *err)
{
    const char *uri = json_string_value(json_object_get(description, "uri"));
    if (!uri) {
        if (buffer != buffers->buffers || !buffers->binary)
            return unreadable(err, "a glTF buffer has no data");
        *buffer = (struct gltf_buffer){.state = BUFFER_BORROWED, .source = *buffers->binary};
        return true;
    }
    if (strncmp(uri, "data:", 5) == 0) {
        buffer->state = BUFFER_BORROWED;
        return document_data_uri(&buffers->input->source, uri, &buffer->source, err);
    }
    char name[PATH_MAX];
    if (!decode_file_uri(uri, name, err) ||
        !sibling_open(buffers->input->file, name, &buffer->source, err))
        return false;
    buffer->state = BUFFER_FILE;
    return true;
}

static const struct source *find_buffer(struct gltf_buffers *buffers, const json_t *index,
                                        struct error *err)
{
    const json_t *description = gltf_item(buffers->root, "buffers", index, err);
    if (!description)
        return NULL;
    if (json_number_value(index) >= GLTF_BUFFER_LIMIT) {
        error_set(err, ERROR_UNREADABLE, "the glTF has more than the limit of %d buffers",
                  GLTF_BUFFER_LIMIT);
        return NULL;
    }
    struct gltf_buffer *buffer = &buffers->buffers[(size_t)json_number_value(index)];
    if (buffer->state == BUFFER_UNOPENED) {
        if (!open_buffer(buffers, description, buffer, err))
            return NULL;
        buffers->opened_size += buffer->source.size;
    }
    return &buffer->source;
}

bool gltf_view(struct gltf_buffers *buffers, const json_t *index, struct source *view,
               uint64_t *stride, struct error *err)
{
    const json_t *description = gltf_item(buffers->root, "bufferViews", index, err);
    if (!description)
        return false;
    const json_t *extensions = json_object_get(description, "extensions");
    if (json_object_get(extensions, "EXT_meshopt_compression") ||
        json_object_get(extensions, "KHR_meshopt_compression"))
        return unreadable(err,
                          "the glTF is compressed with meshopt; export it without, or with SPZ");
    uint64_t offset = 0;
    uint64_t size = 0;
    *stride = 0;
    if (!document_count(json_object_get(description, "byteOffset"), true, &offset) ||
        !document_count(json_object_get(description, "byteLength"), false, &size) ||
        !document_count(json_object_get(description, "byteStride"), true, stride) ||
        *stride > STRIDE_LIMIT)
        return unreadable(err, "a glTF buffer view has a wrong offset, length or stride");
    const struct source *buffer = find_buffer(buffers, json_object_get(description, "buffer"), err);
    return buffer && source_slice(buffer, offset, size, view, err);
}

bool gltf_buffers_check_ends(const struct gltf_buffers *buffers, struct splat_header *header,
                             struct error *err)
{
    static const uint8_t zeros[HOLE_SIZE];
    for (size_t i = 0; i < GLTF_BUFFER_LIMIT; i++) {
        const struct source *data = &buffers->buffers[i].source;
        if (data->size < HOLE_SIZE || !gltf_may_be_unfilled(data))
            continue;
        uint8_t end[HOLE_SIZE];
        if (!source_read(data, data->size - HOLE_SIZE, HOLE_SIZE, end, err))
            return false;
        if (memcmp(end, zeros, HOLE_SIZE) == 0)
            header->notices |= notice_bit(NOTICE_MAY_BE_UNFILLED);
    }
    return true;
}

void gltf_buffers_close(struct gltf_buffers *buffers)
{
    for (struct gltf_buffer *buffer = buffers->buffers;
         buffer < buffers->buffers + GLTF_BUFFER_LIMIT; buffer++) {
        if (buffer->state == BUFFER_FILE)
            close(buffer->source.fd);
    }
}
