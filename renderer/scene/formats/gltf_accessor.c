#include "renderer/scene/formats/gltf_accessor.h"

#include "renderer/base/numbers.h"
#include "renderer/scene/formats/decode.h"

enum { GLTF_BYTE = 5120, GLTF_UNSIGNED_BYTE, GLTF_SHORT, GLTF_UNSIGNED_SHORT, GLTF_FLOAT = 5126 };

static bool read_type(struct gltf_accessor *accessor, const json_t *description)
{
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    for (unsigned i = 0; i < COUNT_OF(shapes); i++)
        if (document_string_is(json_object_get(description, "type"), shapes[i]))
            accessor->components = i + 1;
    json_int_t type = json_integer_value(json_object_get(description, "componentType"));
    if (type == GLTF_FLOAT)
        accessor->component_size = 4;
    else if (type >= GLTF_BYTE && type <= GLTF_UNSIGNED_SHORT)
        accessor->component_size = type < GLTF_SHORT ? 1 : 2;
    accessor->is_signed = type == GLTF_BYTE || type == GLTF_SHORT;
    accessor->normalized = json_is_true(json_object_get(description, "normalized"));
    return accessor->components > 0 && accessor->component_size > 0;
}

bool gltf_accessor_open(struct gltf_accessor *accessor, struct gltf_buffers *buffers,
                        const json_t *index, struct error *err)
{
    const json_t *description = gltf_item(buffers->root, "accessors", index, err);
    if (!description)
        return false;
    const json_t *view = json_object_get(description, "bufferView");
    if (!view || json_object_get(description, "sparse"))
        return unreadable(err, "its data is sparse, or compressed other than with SPZ");
    *accessor = (struct gltf_accessor){0};
    if (!read_type(accessor, description) ||
        !document_count(json_object_get(description, "byteOffset"), true, &accessor->offset) ||
        !document_count(json_object_get(description, "count"), false, &accessor->count) ||
        accessor->count == 0)
        return unreadable(err, "its accessor has a wrong type, offset or count");
    if (!gltf_view(buffers, view, &accessor->view, &accessor->stride, err))
        return false;
    accessor->view_index = 1 + (size_t)json_number_value(view);
    uint64_t item_size = (uint64_t)accessor->components * accessor->component_size;
    if (accessor->stride == 0)
        accessor->stride = item_size;
    if (accessor->stride < item_size ||
        accessor->offset + (accessor->count - 1) * accessor->stride + item_size >
            accessor->view.size)
        return unreadable(err, "its accessor does not fit in its buffer view");
    return true;
}

/* Returns the first item. Whole rows are loaded, so that the next attribute may find its own. */
static const uint8_t *load_items(const struct gltf_accessor *accessor, uint64_t first,
                                 uint32_t count, struct gltf_window *window, struct error *err)
{
    const struct source *view = &accessor->view;
    uint64_t start = accessor->offset + first * accessor->stride;
    uint64_t row_start = start - accessor->offset % accessor->stride;
    uint64_t size = min_u64((count + 1) * accessor->stride, view->size - row_start);
    bool loaded = window->view_index == accessor->view_index && window->offset == row_start &&
                  window->bytes->size == size;
    if (!loaded && !source_load(view, row_start, size, window->bytes, err))
        return NULL;
    window->view_index = accessor->view_index;
    window->offset = row_start;
    return window->bytes->data + (start - row_start);
}

static float integer_component(const struct gltf_accessor *accessor, const uint8_t *bytes)
{
    int range = accessor->component_size == 1 ? 256 : 65536;
    int value = accessor->component_size == 1 ? bytes[0] : load_u16(bytes);
    int largest = (accessor->is_signed ? range / 2 : range) - 1;
    if (value > largest)
        value -= range;
    if (!accessor->normalized)
        return (float)value;
    return value < -largest ? -1 : (float)value / (float)largest;
}

bool gltf_accessor_read(const struct gltf_accessor *accessor, uint64_t first, uint32_t count,
                        float *out, size_t out_stride, struct gltf_window *window,
                        struct error *err)
{
    const uint8_t *item = load_items(accessor, first, count, window, err);
    if (!item)
        return false;
    const struct gltf_accessor own = *accessor; /* which the stores cannot alias */
    for (uint32_t i = 0; i < count; i++, item += own.stride, out += out_stride / sizeof *out) {
        if (own.component_size != sizeof *out)
            for (size_t c = 0; c < own.components; c++)
                out[c] = integer_component(&own, item + c * own.component_size);
        else if (own.components == 3) /* a known size is copied without a call */
            memcpy(out, item, 3 * sizeof *out);
        else
            memcpy(out, item, own.components * sizeof *out);
    }
    return true;
}
