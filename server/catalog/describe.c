/* The JSON of a scene, and of a map. */
#include <math.h>

#include "renderer/base/numbers.h"
#include "renderer/params/param_table.h"
#include "renderer/params/rules.h"
#include "renderer/plan/defaults.h"
#include "renderer/plan/view.h"
#include "renderer/resources/gpu_env.h"
#include "server/catalog/state.h"
#include "server/text.h"

/* JSON has no infinity, which a far origin and a far splat could add up to. */
static json_t *vector_json(const double vector[3])
{
    json_t *array = json_array();
    for (int axis = 0; axis < 3; axis++)
        json_array_append_new(array, json_real(isfinite(vector[axis]) ? vector[axis] + 0.0 : 0));
    return array;
}

static json_t *box_json(const double low[3], const double high[3])
{
    return json_pack("{s:o, s:o}", "min", vector_json(low), "max", vector_json(high));
}

typedef struct v3 scene_point(const struct scene_info *info, struct v3 up);

static json_t *point_json(scene_point *find, const struct scene_info *info, struct v3 up)
{
    double point[3];
    v3_store(point, find(info, v3_unit(up)));
    return vector_json(point);
}

/* By the words of `up`, which name the stances after the scene's own. */
static json_t *points_json(scene_point *find, const struct scene_info *info)
{
    json_t *points = json_object();
    for (int stance = 1; stance < STANCES; stance++)
        json_object_set_new(points, param_table[PARAM_UP].words[stance - 1],
                            point_json(find, info, scene_stance_up(info, stance)));
    return points;
}

static json_t *sun_json(double azimuth, double elevation, double share)
{
    return json_pack("{s:f, s:f, s:f}", "azimuth", azimuth, "elevation", elevation, "share", share);
}

static json_t *camera_files_json(const struct camera_files *files)
{
    json_t *array = json_array();
    for (size_t i = 0; i < files->count; i++) {
        const struct camera_file *file = files->items[i];
        if (!file->set && file->fault.kind == ERROR_NOT_FOUND)
            continue;
        json_array_append_new(
            array, json_pack("{s:o, s:b, s:I, s:s*, s:o*}", "name", text_to_json(file->name),
                             "default", file == files->standard, "cameras",
                             (json_int_t)(file->set ? file->set->count : 0), "notice",
                             file->set ? camera_set_notice(file->set) : NULL, "error",
                             file->set ? NULL : text_to_json(file->fault.message)));
    }
    return array;
}

static json_t *view_json(const struct view *view)
{
    if (!view->name[0])
        return json_null();
    json_t *names = json_array();
    for (enum param_id id = 0; id < PARAM_COUNT && view_is_usable(view); id++)
        if (param_given(&view->params, id))
            json_array_append_new(names, json_string(param_table[id].name));
    return json_pack("{s:o, s:o, s:o*}", "name", text_to_json(view->name), "parameters", names,
                     "error", view_is_usable(view) ? NULL : text_to_json(view->fault.message));
}

static json_t *notice_json(const struct catalog_hold *hold)
{
    return hold->notice[0] ? text_to_json(hold->notice) : json_null();
}

static json_t *run_member(const struct snapshot *snapshot, const char *name,
                          json_t *(*otherwise)(void))
{
    return snapshot->run ? json_deep_copy(json_object_get(snapshot->run, name)) : otherwise();
}

/* Only the GPU's copy of this very content can have been fitted to. */
static json_t *light_json(struct catalog *catalog, const struct snapshot *snapshot)
{
    struct resident *resident = NULL;
    pthread_mutex_lock(&catalog->lock);
    const struct entry *entry = entry_find(catalog, CATALOG_SCENE, snapshot->id);
    if (entry && entry->resident && entry->snapshot->digest == snapshot->digest) {
        resident = entry->resident;
        resident->references++;
    }
    pthread_mutex_unlock(&catalog->lock);
    struct captured_sun sun;
    bool has_sun =
        resident && renderer_captured_sun(catalog->renderer, resident->scene, &sun) && sun.found;
    resident_release(resident);
    return has_sun ? sun_json(sun.azimuth, sun.elevation, sun.share) : json_null();
}

json_t *catalog_describe(struct catalog *catalog, const struct catalog_hold *hold,
                         const struct frame_params *params, struct error *err)
{
    const struct snapshot *snapshot = hold->pins[CATALOG_SCENE].snapshot;
    const struct scene_info *info = hold->info;
    const struct splat_header *header = &info->header;
    struct frame_params request = params ? *params : *frame_params_initial();
    if (view_is_usable(&snapshot->view))
        params_take_pinned(&request, &snapshot->view.params);
    json_t *defaults = frame_defaults_json(&request, info, hold->cameras, err);
    if (!defaults)
        return NULL;
    struct v3 up = view_up(&request, info, hold->cameras);
    const struct member {
        const char *name;
        json_t *value;
    } members[] = {
        {"id", json_string(hold->scene_id)},
        {"version", json_string(hold->scene_version)},
        {"notice", notice_json(hold)},
        {"checkpoint", run_member(snapshot, "checkpoint", json_null)},
        {"format", json_string(header->format)},
        {"splats", json_integer(info->count)},
        {"dropped", json_integer(info->dropped)},
        {"sh_degree", json_integer(header->sh_degree)},
        {"surfels", json_boolean(header->surfels)},
        {"materials", json_string(header->has_materials ? "stored" : "estimated")},
        {"material_note", header->material_note ? json_string(header->material_note) : json_null()},
        {"light", light_json(catalog, snapshot)},
        {"up", json_incref(json_object_get(defaults, "up"))},
        {"bounds", box_json(info->bounds_min, info->bounds_max)},
        {"subject", box_json(info->subject_min, info->subject_max)},
        {"base", point_json(scene_base, info, up)},
        {"bases", points_json(scene_base, info)},
        {"floor", point_json(scene_floor, info, up)},
        {"floors", points_json(scene_floor, info)},
        {"defaults", defaults},
        {"view", view_json(&snapshot->view)},
        {"checkpoints", run_member(snapshot, "checkpoints", json_array)},
        {"camera_files", camera_files_json(&snapshot->cameras)},
        {"cameras", camera_set_json(hold->cameras)},
    };
    json_t *scene = json_object();
    int failed = 0;
    for (size_t i = 0; i < COUNT_OF(members); i++)
        failed |= json_object_set_new(scene, members[i].name, members[i].value);
    if (!failed)
        return scene;
    json_decref(scene);
    error_out_of_memory(err);
    return NULL;
}

static json_t *map_sun_json(const struct gpu_env *env)
{
    if (!env || !env->sun.found)
        return json_null();
    double x = env->sun.direction[0], y = env->sun.direction[1], z = env->sun.direction[2];
    return sun_json(atan2(x, z), atan2(y, hypot(x, z)), env->sun.share);
}

json_t *catalog_describe_map(const struct catalog_hold *hold, const char *id, struct error *err)
{
    json_t *map =
        json_pack("{s:o, s:s, s:o, s:o}", "id", text_to_json(id), "version", hold->env_version,
                  "notice", notice_json(hold), "sun", map_sun_json(hold->env));
    if (!map)
        error_out_of_memory(err);
    return map;
}
