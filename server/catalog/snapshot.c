#include "server/catalog/snapshot.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/hash.h"

/* As `camera_file` names the camera that a scene's own file holds. */
#define STORED_CAMERA "scene"

struct snapshot *snapshot_create(const char *id, uint64_t digest)
{
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        return NULL;
    snapshot->references = 1;
    snapshot->digest = digest;
    snprintf(snapshot->id, sizeof snapshot->id, "%s", id);
    return snapshot;
}

void snapshot_release(struct snapshot *snapshot)
{
    if (!snapshot || atomic_fetch_sub(&snapshot->references, 1) > 1)
        return;
    camera_files_release(&snapshot->cameras);
    json_decref(snapshot->run);
    free(snapshot);
}

static bool no_such_camera_file(const struct camera_files *files, const char *name,
                                struct error *err)
{
    char names[sizeof err->message / 2] = "";
    for (size_t i = 0; i < files->count; i++) {
        size_t used = strlen(names);
        if (files->items[i]->set)
            snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "",
                     files->items[i]->name);
    }
    return error_set_field(err, "camera_file", "there is no camera file \"%s\"; it has %s", name,
                           names[0] ? names : "none");
}

bool snapshot_choose_cameras(const struct snapshot *snapshot, const struct frame_params *params,
                             const struct camera_set **set, struct error *err)
{
    const char *name = params->camera_file;
    const struct camera_file *file =
        name[0] ? camera_files_find(&snapshot->cameras, name) : snapshot->cameras.standard;
    *set = file ? file->set : NULL;
    if (!file)
        return !name[0] || no_such_camera_file(&snapshot->cameras, name, err);
    bool is_needed =
        name[0] || param_given(params, PARAM_CAMERA) || param_given(params, PARAM_CAMERA_NAME);
    return *set || !is_needed ||
           error_set(err, ERROR_UNREADABLE, "%s: %s", file->name, file->fault.message);
}

/* A view that names a camera which is not there is as broken as one that does not parse. */
static void try_view(struct snapshot *snapshot)
{
    struct view *view = &snapshot->view;
    const struct camera_set *cameras;
    struct frame frame;
    struct error fault;
    if (view_is_usable(view) &&
        !(snapshot_choose_cameras(snapshot, &view->params, &cameras, &fault) &&
          frame_resolve(&view->params, &snapshot->info, cameras, &frame, &fault)))
        error_set(&view->fault, ERROR_UNREADABLE, "%s", fault.message);
}

bool snapshot_read_settings(struct snapshot *snapshot, const struct location *location,
                            const struct snapshot *before, struct error *err)
{
    static const struct camera_files none;
    const struct splat_header *header = &snapshot->info.header;
    if (!camera_files_read(location, before ? &before->cameras : &none, &snapshot->cameras, err) ||
        (header->has_camera &&
         !camera_files_add_stored(&snapshot->cameras, STORED_CAMERA, &header->camera, err)) ||
        !view_find(location, &snapshot->view, err))
        return false;
    try_view(snapshot);
    return true;
}

void snapshot_set_version(struct snapshot *snapshot)
{
    uint64_t version = camera_files_digest(&snapshot->cameras, snapshot->digest);
    if (snapshot->view.name[0])
        version = hash_word(version, snapshot->view.digest);
    snprintf(snapshot->version, sizeof snapshot->version, "%016" PRIx64, version);
}
