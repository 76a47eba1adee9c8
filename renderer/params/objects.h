/* `objects`: more scenes, placed in the main one. */
#pragma once

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#include "renderer/base/error.h"
#include "renderer/base/srgb.h"
#include "shaders/layout/choices.h"

enum { OBJECT_IDS_SIZE = 8192 };

enum object_field {
    OBJECT_SCENE,
    OBJECT_POSITION,
    OBJECT_YAW,
    OBJECT_SCALE,
    OBJECT_MATRIX,
    OBJECT_CROP,
    OBJECT_BASE_COLOR,
    OBJECT_ROUGHNESS,
    OBJECT_METALLIC,
    OBJECT_SPECULAR,
    OBJECT_ALBEDO_SCALE,
    OBJECT_DELIGHT,
    OBJECT_FIELD_COUNT,
};

struct object {
    uint32_t given; /* a bit for each field that it names */
    uint32_t id;    /* where its scene's id starts in `ids` */
    /* Without `matrix`, it stands upright with the middle of its base at `position`, or if that is
     * not given either, at the middle of the main scene's. */
    double position[3], yaw, scale;
    double matrix[12]; /* by rows, from its file's coordinates to the main scene's; not singular */
    double crop[6];    /* in its own file's coordinates */
    /* Where not given, the frame's hold. */
    struct srgb8 base_color;
    double roughness, metallic, specular, albedo_scale[3], delight;
};

/* What lies past `count` and `ids_size` means nothing. */
struct objects {
    int count;
    uint32_t ids_size;
    struct object items[OBJECT_LIMIT];
    char ids[OBJECT_IDS_SIZE]; /* each distinct one, with its terminator */
};

static inline bool object_gives(const struct object *object, enum object_field field)
{
    return object->given >> field & 1;
}

static inline const char *objects_scene_id(const struct objects *objects, int index)
{
    return objects->ids + objects->items[index].id;
}

/* Reads one more into a list that has room for it. Its fields are the rows of object_table. */
bool objects_add(struct objects *objects, json_t *member, struct error *err);

/* As JSON that reads back exactly. False means no memory. */
bool objects_write_one(const struct objects *objects, int index, FILE *out);

/* Touches only what is in use. */
void objects_copy(struct objects *to, const struct objects *from);

/* Whether any names a material. */
bool objects_ask_for_light(const struct objects *objects);
