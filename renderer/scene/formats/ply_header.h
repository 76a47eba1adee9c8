/* The text at the start of a PLY file. It knows nothing of splats. */
#pragma once

#include "renderer/base/source.h"

enum { PLY_ELEMENT_LIMIT = 64, PLY_PROPERTY_LIMIT = 2048, PLY_COMMENT_LIMIT = 1024 };

enum ply_encoding { PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN, PLY_ASCII };
enum ply_type { PLY_I8, PLY_U8, PLY_I16, PLY_U16, PLY_I32, PLY_U32, PLY_F32, PLY_F64 };

struct ply_property {
    const char *name; /* without the prefix that CloudCompare adds */
    enum ply_type type;
    bool is_list;
    enum ply_type length_type;
    uint32_t offset; /* in a binary row without lists */
};

struct ply_element {
    const char *name;
    uint64_t count;
    const struct ply_property *properties;
    uint32_t property_count;
    uint32_t row_size; /* of a binary row whose lists are empty */
    bool has_list;
};

struct ply_header {
    struct bytes text; /* names and comments point into it */
    enum ply_encoding encoding;
    uint64_t body_offset;
    uint32_t element_count, property_count, comment_count;
    struct ply_element elements[PLY_ELEMENT_LIMIT];
    struct ply_property properties[PLY_PROPERTY_LIMIT];
    const char *comments[PLY_COMMENT_LIMIT];
};

struct ply_header *ply_header_read(const struct source *source, struct error *err);
void ply_header_destroy(struct ply_header *header);

static inline unsigned ply_type_size(enum ply_type type)
{
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 4, 8};
    return sizes[type];
}

/* What takes the column's values to the range 0 to 1. */
static inline float ply_unit(const struct ply_element *element, int column)
{
    enum ply_type type = element->properties[column].type;
    if (type == PLY_U8)
        return 1.0F / UINT8_MAX;
    return type == PLY_U16 ? 1.0F / UINT16_MAX : 1;
}

/* NULL if absent. */
const struct ply_element *ply_element(const struct ply_header *header, const char *name);

/* The index of the scalar property so named, or -1. */
int ply_column(const struct ply_element *element, const char *name);
/* Finds each of the space-separated `names`, and fails on the first that is absent. */
bool ply_columns(const struct ply_element *element, const char *names, int *columns,
                 struct error *err);
