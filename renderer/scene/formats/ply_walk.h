/* Steps through a PLY body. Text rows and rows with lists can only be found by walking. */
#pragma once

#include "renderer/scene/formats/ply_header.h"

struct ply_walk {
    const struct source *source;
    enum ply_encoding encoding;
    uint64_t offset;
    struct bytes window; /* free it when done */
    uint64_t window_offset;
};

/* Moves `offset` past `count` rows, or says that the file is incomplete. */
bool ply_walk_rows(struct ply_walk *walk, const struct ply_element *element, uint64_t count,
                   struct error *err);

/* Checks the number that starts a list. */
bool ply_list_length(double value, uint64_t *length, struct error *err);
