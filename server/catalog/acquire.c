/* Takes hold of what a frame needs. */
#include <stdlib.h>
#include <string.h>

#include "renderer/base/clock.h"
#include "renderer/params/param_table.h"
#include "renderer/params/rules.h"
#include "renderer/plan/view.h"
#include "server/catalog/gather.h"
#include "server/catalog/residency.h"
#include "server/catalog/stamp.h"

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

struct catalog_query catalog_query_of(struct frame_request *request)
{
    struct frame_params *params = &request->params;
    return (struct catalog_query){
        .scene = params->scene, .env = params->env, .params = params, .request = request};
}

/* The captured light belongs to the scene, and the renderer makes its map. */
static bool names_a_stored_map(const char *id)
{
    return id && id[0] && strcmp(id, ENV_CAPTURED) != 0;
}

/* The scene is pinned only if all went well. The map comes first, since a wrong id should not wait
 * for a large scene. */
static void take_all(struct catalog *catalog, const struct catalog_query *query,
                     struct waiting *waiting, struct catalog_hold *hold, struct error *err)
{
    double now = clock_ms();
    struct need env = {CATALOG_ENV, or_empty(query->env), !query->info_only, now};
    struct need scene = {CATALOG_SCENE, or_empty(query->scene), !query->info_only, now};
    struct catalog_pin first = {0};
    pthread_mutex_lock(&catalog->lock);
    bool ok = !names_a_stored_map(env.id) ||
              pin_take(catalog, &env, waiting, &hold->pins[CATALOG_ENV], err);
    if (ok && !scene.id[0])
        ok = pin_take(catalog, &(struct need){CATALOG_SCENE, "", false, now}, waiting, &first, err);
    if (first.snapshot)
        scene.id = first.snapshot->id;
    if (ok)
        pin_take(catalog, &scene, waiting, &hold->pins[CATALOG_SCENE], err);
    pthread_mutex_unlock(&catalog->lock);
    snapshot_release(first.snapshot);
}

static bool take_map(struct catalog *catalog, const char *id, struct waiting *waiting,
                     struct catalog_hold *hold, struct error *err)
{
    if (!names_a_stored_map(id))
        return true;
    struct need env = {CATALOG_ENV, id, true, clock_ms()};
    pthread_mutex_lock(&catalog->lock);
    bool ok = pin_take(catalog, &env, waiting, &hold->pins[CATALOG_ENV], err);
    pthread_mutex_unlock(&catalog->lock);
    return ok;
}

static bool check_view(const struct snapshot *scene, struct error *err)
{
    const struct view *view = &scene->view;
    return !view->name[0] || view_is_usable(view) ||
           error_set(err, ERROR_UNREADABLE, "%s: %s: %s", scene->id, view->name,
                     view->fault.message);
}

/* Of a request that names only the scene. */
static const struct frame_params *plain_params(const struct snapshot *scene)
{
    return view_is_usable(&scene->view) ? &scene->view.params : frame_params_initial();
}

/* A map that only the view names is taken last. */
static bool apply_view(struct catalog *catalog, struct waiting *waiting, struct catalog_hold *hold,
                       struct error *err)
{
    const struct snapshot *scene = hold->pins[CATALOG_SCENE].snapshot;
    const struct view *view = &scene->view;
    struct frame_params *params = waiting->query->params;
    if (!params || !view->name[0])
        return true;
    if (!view_is_usable(view))
        return waiting->query->info_only || check_view(scene, err);
    params_take_pinned(params, &view->params);
    if (waiting->query->info_only || hold->pins[CATALOG_ENV].snapshot)
        return true;
    return take_map(catalog, params->env, waiting, hold, err) ||
           error_prefix(err, "%s: %s", scene->id, view->name);
}

static bool choose_cameras(const struct snapshot *scene, const struct frame_params *params,
                           const struct camera_set **cameras, struct error *err)
{
    return snapshot_choose_cameras(scene, params ? params : plain_params(scene), cameras, err) ||
           error_prefix(err, "%s", scene->id);
}

static void add_notices(const struct snapshot *scene, const struct camera_set *cameras,
                        char notice[NOTICE_SIZE])
{
    notice_add(notice, scene->notice);
    for (enum scene_notice each = 0; each < NOTICE_COUNT; each++)
        if (scene->info.header.notices & notice_bit(each))
            notice_add(notice, scene_notice_texts[each]);
    if (view_lacks_dataparser(&scene->info, cameras))
        notice_add(notice, "the cameras may not fit the splats, which nerfstudio has moved: copy "
                           "the run's dataparser_transforms.json beside them");
    const struct camera_file *standard = scene->cameras.standard;
    if (cameras || !standard)
        return;
    struct error fault = standard->fault;
    error_prefix(&fault, "up and the first view do without the cameras, because of %s",
                 standard->name);
    notice_add(notice, fault.message);
}

static bool hold_object(const struct catalog_pin *pin, struct placed_scene *object,
                        struct catalog_hold *hold, struct error *err)
{
    const struct snapshot *scene = pin->snapshot;
    const struct frame_params *params = plain_params(scene);
    const struct camera_set *cameras = NULL;
    if (!check_view(scene, err) || !choose_cameras(scene, NULL, &cameras, err))
        return false;
    object->splats = scene->info.count;
    object->source =
        (struct object_scene){.scene = pin->resident->scene,
                              .crop = param_given(params, PARAM_CROP) ? params->crop : NULL};
    v3_store(object->source.up, view_up(params, &scene->info, cameras));
    hold->objects_digest = digest_add(hold->objects_digest, scene->version, sizeof scene->version);

    char notice[NOTICE_SIZE] = "", named[ID_SIZE + NOTICE_SIZE + 2];
    add_notices(scene, cameras, notice);
    snprintf(named, sizeof named, "%s: %s", scene->id, notice);
    if (notice[0] && scene != hold->pins[CATALOG_SCENE].snapshot)
        notice_add(hold->notice, named);
    return true;
}

static bool blame_object(const struct catalog_query *query, const struct catalog_hold *hold,
                         size_t index, struct error *err)
{
    const struct snapshot *scene = hold->pins[CATALOG_SCENE].snapshot;
    struct object_place place = hold->objects.items[index].first;
    object_blame(place, err);
    bool is_of_view = place.key == NO_KEY && !query->request->named[PARAM_OBJECTS];
    return is_of_view && error_prefix(err, "%s: %s", scene->id, scene->view.name);
}

/* The main scene is let go and taken again with the others, perhaps in a newer version. */
static bool gather(struct catalog *catalog, struct waiting *waiting, struct catalog_hold *hold,
                   struct error *err)
{
    struct catalog_pin *main_pin = &hold->pins[CATALOG_SCENE];
    size_t count = hold->objects.count, blamed = 0;
    const char *ids[OBJECT_SCENE_LIMIT + 1] = {main_pin->snapshot->id};
    for (size_t i = 0; i < count; i++)
        ids[i + 1] = hold->objects.items[i].id;
    struct catalog_pin *pins = calloc(count + 1, sizeof *pins);
    if (!pins)
        return error_out_of_memory(err);
    resident_release(main_pin->resident);
    main_pin->resident = NULL;
    if (!gather_scenes(catalog, ids, count + 1, waiting, pins, &blamed, err)) {
        free(pins);
        return blamed >= 1 && blamed <= count &&
               blame_object(waiting->query, hold, blamed - 1, err);
    }
    pin_release(main_pin);
    *main_pin = pins[0];
    hold->object_pins = memmove(pins, pins + 1, count * sizeof *pins);
    return true;
}

static bool take_objects(struct catalog *catalog, struct waiting *waiting,
                         struct catalog_hold *hold, struct error *err)
{
    const struct frame_request *request = waiting->query->request;
    if (!request)
        return true;
    if (!object_scenes_list(&hold->objects, request, err))
        return false;
    if (hold->objects.count == 0)
        return true;
    if (!gather(catalog, waiting, hold, err))
        return false;
    for (size_t i = 0; i < hold->objects.count; i++)
        if (!hold_object(&hold->object_pins[i], &hold->objects.items[i], hold, err))
            return blame_object(waiting->query, hold, i, err);
    if (!object_scenes_check_splats(&hold->objects, request,
                                    hold->pins[CATALOG_SCENE].snapshot->info.count, err))
        return false;
    residency_expect_stage(catalog, hold->objects.most_splats);
    return true;
}

static void hold_map(struct catalog_hold *hold)
{
    const struct catalog_pin *pin = &hold->pins[CATALOG_ENV];
    hold->env = pin->resident ? pin->resident->env : NULL;
    hold->env_version = pin->snapshot ? pin->snapshot->version : "";
    notice_add(hold->notice, pin->snapshot ? pin->snapshot->notice : NULL);
}

static bool may_use_a_camera(const struct catalog_query *query)
{
    return (query->params && view_names_a_camera(query->params)) ||
           (query->request && query->request->keys);
}

bool catalog_acquire_wait(struct catalog *catalog, const struct catalog_query *query,
                          const struct catalog_progress *progress, struct catalog_hold *hold,
                          struct error *err)
{
    *hold = (struct catalog_hold){0};
    const struct catalog_pin *scene = &hold->pins[CATALOG_SCENE];
    struct waiting waiting = {progress, clock_ms(), query};
    take_all(catalog, query, &waiting, hold, err);
    if (!scene->snapshot || !apply_view(catalog, &waiting, hold, err) ||
        !take_objects(catalog, &waiting, hold, err) ||
        !choose_cameras(scene->snapshot, query->params, &hold->cameras, err)) {
        catalog_release(catalog, hold);
        return false;
    }
    add_notices(scene->snapshot, hold->cameras, hold->notice);
    if (may_use_a_camera(query))
        notice_add(hold->notice, camera_set_guess(hold->cameras));
    hold->scene_id = scene->snapshot->id;
    hold->scene_version = scene->snapshot->version;
    hold->upload_etag = &scene->snapshot->upload_etag;
    hold->info = &scene->snapshot->info;
    hold->scene = scene->resident ? scene->resident->scene : NULL;
    hold_map(hold);
    return true;
}

bool catalog_acquire_map(struct catalog *catalog, const struct catalog_query *query,
                         struct catalog_hold *hold, struct error *err)
{
    *hold = (struct catalog_hold){0};
    if (!take_map(catalog, query->env, &(struct waiting){.query = query}, hold, err))
        return false;
    hold_map(hold);
    return true;
}

void catalog_release(struct catalog *catalog, struct catalog_hold *hold)
{
    for (size_t kind = 0; kind < CATALOG_KINDS; kind++)
        pin_release(&hold->pins[kind]);
    for (size_t i = 0; hold->object_pins && i < hold->objects.count; i++)
        pin_release(&hold->object_pins[i]);
    free(hold->object_pins);
    object_scenes_free(&hold->objects);
    *hold = (struct catalog_hold){0};
    if (catalog->short_of_room > 0) {
        pthread_mutex_lock(&catalog->lock);
        pthread_cond_broadcast(&catalog->changed);
        pthread_mutex_unlock(&catalog->lock);
    }
}

struct prefetch {
    struct catalog *catalog;
    enum catalog_kind kind;
    char id[ID_SIZE];
};

static void prefetch(void *argument)
{
    struct prefetch *job = argument;
    struct catalog_hold hold = {0};
    struct error ignored;
    if (job->kind == CATALOG_SCENE)
        catalog_acquire_wait(job->catalog, &(struct catalog_query){.scene = job->id}, NULL, &hold,
                             &ignored);
    else
        catalog_acquire_map(job->catalog, &(struct catalog_query){.env = job->id}, &hold, &ignored);
    catalog_release(job->catalog, &hold);
    free(job);
}

/* It is only a head start: a failure shows when the same is acquired. */
static void start_prefetch(struct catalog *catalog, enum catalog_kind kind, const char *id)
{
    struct prefetch *job = malloc(sizeof *job);
    if (!job)
        return;
    *job = (struct prefetch){.catalog = catalog, .kind = kind};
    snprintf(job->id, sizeof job->id, "%s", id);
    struct error ignored;
    pthread_mutex_lock(&catalog->lock);
    if (!catalog_spawn(catalog, prefetch, job, &ignored))
        free(job);
    pthread_mutex_unlock(&catalog->lock);
}

void catalog_prefetch(struct catalog *catalog, const struct catalog_query *query)
{
    start_prefetch(catalog, CATALOG_SCENE, or_empty(query->scene));
    if (names_a_stored_map(query->env))
        start_prefetch(catalog, CATALOG_ENV, query->env);
}
