#include "renderer/params/objects.h"

#include "renderer/params/member.h"
#include "renderer/params/param_value.h"

enum { STANDING = 1 << OBJECT_POSITION | 1 << OBJECT_YAW | 1 << OBJECT_SCALE };

/* Each id is kept once. */
static bool keep_id(struct objects *objects, const char *id, uint32_t *start, struct error *err)
{
    for (*start = 0; *start < objects->ids_size; *start += strlen(objects->ids + *start) + 1)
        if (strcmp(objects->ids + *start, id) == 0)
            return true;
    size_t size = strlen(id) + 1;
    if (size > sizeof objects->ids - *start)
        return error_set(err, ERROR_INVALID,
                         "scene: the ids of a frame's objects are over the limit of %zu bytes",
                         sizeof objects->ids);
    memcpy(objects->ids + *start, id, size);
    objects->ids_size += size;
    return true;
}

static bool check_object(const struct object *object, struct error *err)
{
    if (!object_gives(object, OBJECT_SCENE))
        return error_set(err, ERROR_INVALID, "an object needs a scene, as in {\"scene\": \"ID\"}");
    if (object_gives(object, OBJECT_MATRIX) && object->given & STANDING)
        return error_set(err, ERROR_INVALID,
                         "matrix conflicts with %s: place it either by matrix or by position, yaw "
                         "and scale",
                         object_table[__builtin_ctz(object->given & STANDING)].name);
    return param_check_crop(object->crop, err);
}

bool objects_add(struct objects *objects, json_t *member, struct error *err)
{
    struct object_fields fields = {0};
    struct object *object = &fields.object;
    if (!member_read(member, object_table, OBJECT_FIELD_COUNT, &fields, &object->given, err) ||
        !check_object(object, err) || !keep_id(objects, fields.scene, &object->id, err))
        return false;
    objects->items[objects->count++] = *object;
    return true;
}

bool objects_write_one(const struct objects *objects, int index, FILE *out)
{
    struct object_fields fields = {.object = objects->items[index]};
    snprintf(fields.scene, sizeof fields.scene, "%s", objects_scene_id(objects, index));
    uint32_t shown = fields.object.given;
    if (!object_gives(&fields.object, OBJECT_MATRIX))
        shown |= 1U << OBJECT_YAW | 1U << OBJECT_SCALE;
    return member_write(object_table, shown, &fields, out);
}

void objects_copy(struct objects *to, const struct objects *from)
{
    to->count = from->count;
    to->ids_size = from->ids_size;
    memcpy(to->items, from->items, (size_t)from->count * sizeof *to->items);
    memcpy(to->ids, from->ids, from->ids_size);
}

bool objects_ask_for_light(const struct objects *objects)
{
    for (int i = 0; i < objects->count; i++)
        for (enum object_field field = 0; field < OBJECT_FIELD_COUNT; field++)
            if (object_gives(&objects->items[i], field) && object_table[field].relights)
                return true;
    return false;
}
