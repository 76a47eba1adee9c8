#include "server/schedule/object_scenes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/params/keys.h"
#include "renderer/params/param_table.h"

bool object_blame(struct object_place place, struct error *err)
{
    if (err->field[0])
        snprintf(err->field, sizeof err->field, "objects");
    error_prefix(err, "objects[%d]", place.index);
    return place.key != NO_KEY && key_blame((size_t)place.key, err);
}

typedef bool list_visitor(void *context, const struct objects *objects, long key,
                          struct error *err);

/* The request's own list counts unless every key replaces it. */
static bool visit_lists(const struct frame_request *request, list_visitor *visit, void *context,
                        struct error *err)
{
    bool uses_own = !request->keys;
    for (size_t i = 0; i < json_array_size(request->keys); i++) {
        struct frame_params key;
        if (!json_object_get(json_array_get(request->keys, i), param_table[PARAM_OBJECTS].name))
            uses_own = true;
        else if (!key_read(request, i, &key, err) || !visit(context, &key.objects, (long)i, err))
            return false;
    }
    return !uses_own || visit(context, &request->params.objects, NO_KEY, err);
}

static bool add_scene(struct object_scenes *scenes, const char *id, struct object_place place,
                      struct error *err)
{
    if (scenes->count == OBJECT_SCENE_LIMIT) {
        error_set_field(err, "objects", "a request's objects may be of at most %d different scenes",
                        OBJECT_SCENE_LIMIT);
        return object_blame(place, err);
    }
    if (!scenes->items) {
        scenes->items = malloc(OBJECT_SCENE_LIMIT * sizeof *scenes->items);
        scenes->indices = json_object();
    }
    if (!scenes->items ||
        json_object_set_new(scenes->indices, id, json_integer((json_int_t)scenes->count)) != 0)
        return error_out_of_memory(err);
    scenes->items[scenes->count++] = (struct placed_scene){
        .id = json_object_iter_key(json_object_iter_at(scenes->indices, id)), .first = place};
    return true;
}

static bool add_scenes(void *context, const struct objects *objects, long key, struct error *err)
{
    struct object_scenes *scenes = context;
    for (int i = 0; i < objects->count; i++) {
        const char *id = objects_scene_id(objects, i);
        if (!json_object_get(scenes->indices, id) &&
            !add_scene(scenes, id, (struct object_place){key, i}, err))
            return false;
    }
    return true;
}

bool object_scenes_list(struct object_scenes *scenes, const struct frame_request *request,
                        struct error *err)
{
    *scenes = (struct object_scenes){0};
    return visit_lists(request, add_scenes, scenes, err);
}

void object_scenes_free(struct object_scenes *scenes)
{
    free(scenes->items);
    json_decref(scenes->indices);
    *scenes = (struct object_scenes){0};
}

static const struct placed_scene *scene_of(const struct object_scenes *scenes,
                                           const struct objects *objects, int index)
{
    const json_t *item = json_object_get(scenes->indices, objects_scene_id(objects, index));
    return &scenes->items[json_integer_value(item)];
}

struct census {
    struct object_scenes *scenes;
    uint32_t main_splats;
};

static bool check_list(void *context, const struct objects *objects, long key, struct error *err)
{
    const struct census *census = context;
    uint64_t splats = census->main_splats;
    for (int i = 0; i < objects->count; i++)
        splats += scene_of(census->scenes, objects, i)->splats;
    if (splats <= FRAME_SPLAT_LIMIT) {
        census->scenes->most_splats = max_u64(census->scenes->most_splats, splats);
        return true;
    }
    error_set_field(err, "objects",
                    "the scene and its objects have %" PRIu64
                    " splats together, past the limit of %d million a frame",
                    splats, FRAME_SPLAT_LIMIT / 1000000);
    return key != NO_KEY && key_blame((size_t)key, err);
}

bool object_scenes_check_splats(struct object_scenes *scenes, const struct frame_request *request,
                                uint32_t main_splats, struct error *err)
{
    return visit_lists(request, check_list, &(struct census){scenes, main_splats}, err);
}

void object_scenes_choose(const struct object_scenes *scenes, const struct objects *objects,
                          struct object_scene chosen[OBJECT_LIMIT])
{
    for (int i = 0; i < objects->count; i++)
        chosen[i] = scene_of(scenes, objects, i)->source;
}
