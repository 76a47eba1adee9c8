#include "renderer/scene/formats/ply_walk.h"

#include "renderer/base/numbers.h"
#include "renderer/scene/formats/ply_value.h"

enum { WINDOW_SIZE = 256 * 1024, LOOKAHEAD = 256, STRETCH = 128 };

/* Returns the bytes at the walk's offset: at least LOOKAHEAD of them, or all that are left. */
static const uint8_t *look(struct ply_walk *walk, size_t *available, struct error *err)
{
    uint64_t left = walk->source->size - walk->offset;
    uint64_t window_end = walk->window_offset + walk->window.size;
    if (!walk->window.data || walk->offset + min_u64(left, LOOKAHEAD) > window_end) {
        walk->window_offset = walk->offset;
        if (!source_load(walk->source, walk->offset, min_u64(left, WINDOW_SIZE), &walk->window,
                         err))
            return NULL;
    }
    size_t used = walk->offset - walk->window_offset;
    *available = walk->window.size - used;
    return walk->window.data + used;
}

static bool skip_bytes(struct ply_walk *walk, uint64_t count, uint64_t size, struct error *err)
{
    uint64_t total = 0;
    if (__builtin_mul_overflow(count, size, &total))
        total = UINT64_MAX;
    if (!source_check(walk->source, walk->offset, total, err))
        return false;
    walk->offset += total;
    return true;
}

/* Counts the words that end within a stretch whose fixed length lets compilers use vectors. */
static unsigned count_word_ends(const uint8_t text[STRETCH + 1])
{
    uint8_t count = 0;
    for (size_t i = 0; i < STRETCH; i++)
        count += ply_is_space(text[i]) < ply_is_space(text[i + 1]);
    return count;
}

/* Stops at the end of the last word. */
static bool skip_words(struct ply_walk *walk, uint64_t count, struct error *err)
{
    while (count > 0) {
        size_t available = 0;
        const uint8_t *text = look(walk, &available, err);
        if (!text)
            return false;
        if (available == 0)
            return incomplete(err, "before its last row");
        /* The zero after a window ends a word only where the file ends too. */
        size_t end = available - (walk->offset + available < walk->source->size);
        size_t i = 0;
        for (; count > STRETCH / 2 && i + STRETCH <= end; i += STRETCH)
            count -= count_word_ends(text + i);
        for (; count > 0 && i < end; i++)
            count -= !ply_is_space(text[i]) && ply_is_space(text[i + 1]);
        walk->offset += i;
    }
    return true;
}

static bool skip_values(struct ply_walk *walk, uint64_t count, enum ply_type type,
                        struct error *err)
{
    return walk->encoding == PLY_ASCII ? skip_words(walk, count, err)
                                       : skip_bytes(walk, count, ply_type_size(type), err);
}

bool ply_list_length(double value, uint64_t *length, struct error *err)
{
    if (!(value >= 0 && value <= UINT32_MAX))
        return unreadable(err, "a PLY list has the length %g", value);
    *length = (uint64_t)value;
    return true;
}

static bool read_list_length(struct ply_walk *walk, enum ply_type type, uint64_t *length,
                             struct error *err)
{
    size_t available = 0;
    const uint8_t *bytes = look(walk, &available, err);
    uint8_t stored[LOOKAHEAD + 1] = {0};
    if (!bytes)
        return false;
    memcpy(stored, bytes, min_u64(available, walk->encoding == PLY_ASCII ? LOOKAHEAD : 8));
    if (!skip_values(walk, 1, type, err))
        return false;
    double value = ply_binary_value(stored, type, walk->encoding == PLY_BIG_ENDIAN);
    if (walk->encoding == PLY_ASCII && !ply_text_value(stored, &value, err))
        return false;
    return ply_list_length(value, length, err);
}

static bool skip_row_with_lists(struct ply_walk *walk, const struct ply_element *element,
                                struct error *err)
{
    for (uint32_t i = 0; i < element->property_count; i++) {
        const struct ply_property *property = &element->properties[i];
        uint64_t length = 1;
        if (property->is_list && !read_list_length(walk, property->length_type, &length, err))
            return false;
        if (!skip_values(walk, length, property->type, err))
            return false;
    }
    return true;
}

bool ply_walk_rows(struct ply_walk *walk, const struct ply_element *element, uint64_t count,
                   struct error *err)
{
    if (element->has_list) {
        for (uint64_t row = 0; row < count; row++)
            if (!skip_row_with_lists(walk, element, err))
                return false;
        return true;
    }
    if (walk->encoding != PLY_ASCII)
        return skip_bytes(walk, count, element->row_size, err);
    /* No file has more words than bytes, and the bound keeps the product from overflowing. */
    return skip_words(walk, min_u64(count, walk->source->size + 1) * element->property_count, err);
}
