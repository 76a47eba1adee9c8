/* Who may store what, and whether it can be read. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "server/catalog/residency.h"
#include "server/catalog/store.h"

struct upload {
    struct catalog *catalog;
    enum catalog_kind kind;
    char id[ID_SIZE];
    struct draft draft;
    struct asker asker;
    struct load load; /* of its check */
};

static bool take_name(const char **text, char name[NAME_MAX + 1])
{
    size_t size = strcspn(*text, "/");
    if (!name_is_servable(*text, size))
        return false;
    snprintf(name, NAME_MAX + 1, "%.*s", (int)size, *text);
    *text += size;
    return true;
}

static bool authorise(const struct catalog *catalog, const struct upload_target *target,
                      struct store_name *name, struct error *err)
{
    if (!catalog->store)
        return error_set(err, ERROR_FORBIDDEN, "uploads are off: the server needs --data DIR");
    const char *rest;
    const struct root *root = roots_find(&catalog->roots, target->id, &rest);
    if (!root || !root->uploads || !take_name(&rest, name->user) || *rest++ != '/' ||
        !take_name(&rest, name->file) || *rest)
        return error_set(err, ERROR_INVALID,
                         "an upload's id is " UPLOADS_NAME "/%s/NAME, where NAME is at most %d "
                         "bytes of text, has no slash and does not start with a dot",
                         target->user, NAME_MAX);
    if (strcmp(name->user, target->user) != 0)
        return error_set(err, ERROR_FORBIDDEN,
                         "%s belongs to another user; yours are under " UPLOADS_NAME "/%s/",
                         target->id, target->user);
    return true;
}

/* A bare view.json would belong to no one scene. */
static bool is_view(enum catalog_kind kind, const struct store_name *name)
{
    return kind == CATALOG_SCENE && is_view_name(name->file) && strcmp(name->file, VIEW_FILE) != 0;
}

static bool has_right_extension(enum catalog_kind kind, const struct store_name *name)
{
    return is_view(kind, name) || file_has_kind(&(struct root){.uploads = true}, name->file, kind);
}

static bool check_size(const struct catalog *catalog, uint64_t size, struct error *err)
{
    uint64_t given = catalog->options.max_upload;
    uint64_t limit = given ? min_u64(given, UPLOAD_LIMIT) : UPLOAD_LIMIT;
    return size <= limit ||
           error_set(err, ERROR_TOO_LARGE, "an upload may have at most %" PRIu64 " bytes (%s)",
                     limit, limit == UPLOAD_LIMIT ? "16 GiB" : "--max-upload");
}

static bool open_draft(struct upload *upload, const struct upload_target *target, struct error *err)
{
    if (!authorise(upload->catalog, target, &upload->draft.name, err) ||
        !check_size(upload->catalog, target->size, err))
        return false;
    if (!has_right_extension(target->kind, &upload->draft.name))
        return error_set(err, ERROR_UNREADABLE, "%s: %s", target->id,
                         target->kind == CATALOG_ENV
                             ? "an uploaded map is a Radiance file whose name ends in .hdr"
                             : "a scene's name ends in .ply, .splat, .spz, .sog, .glb or .gltf, "
                               "and the defaults of NAME.ply are NAME." VIEW_FILE);
    return draft_open(&upload->draft, target->size, err) || error_prefix(err, "%s", target->id);
}

struct upload *upload_begin(struct catalog *catalog, const struct upload_target *target,
                            struct error *err)
{
    struct upload *upload = malloc(sizeof *upload);
    if (!upload) {
        error_out_of_memory(err);
        return NULL;
    }
    *upload = (struct upload){.catalog = catalog,
                              .kind = target->kind,
                              .asker.user = target->usage,
                              .draft = {.store = catalog->store, .conditions = target->conditions}};
    snprintf(upload->id, sizeof upload->id, "%s", target->id);
    if (open_draft(upload, target, err))
        return upload;
    free(upload);
    return NULL;
}

bool upload_write(struct upload *upload, const void *data, size_t size, struct error *err)
{
    return check_size(upload->catalog, upload->draft.size + size, err) &&
           (draft_write(&upload->draft, data, size, err) || error_prefix(err, "%s", upload->id));
}

/* What could never be drawn here is not worth reading, or keeping. */
static bool admit(void *context, const struct scene_cost *cost, struct error *err)
{
    struct upload *upload = context;
    return residency_could_fit(upload->catalog, cost, err) &&
           load_reserve(&upload->catalog->loads, &upload->load, cost->host_bytes, err);
}

static bool validate(struct upload *upload, struct error *err)
{
    const struct draft *draft = &upload->draft;
    if (is_view(upload->kind, &draft->name))
        return view_read(draft->fd, &(struct view){0}, err);
    struct loads *loads = &upload->catalog->loads;
    struct admission admission = {admit, upload, loads->host_limit, NULL};
    if (!load_begin(loads, &upload->load, &upload->asker, err))
        return false;
    bool ok = content_check_upload(upload->kind, draft->fd, draft->name.file, &admission, err);
    load_end(loads, &upload->load);
    return ok;
}

/* A view changes the scenes whose names start as its own does. */
static void invalidate(struct catalog *catalog, enum catalog_kind kind,
                       const struct store_name *name)
{
    char prefix[ID_SIZE];
    size_t size = strlen(name->file) - (is_view(kind, name) ? strlen(VIEW_FILE) : 0);
    snprintf(prefix, sizeof prefix, UPLOADS_NAME "/%s/%.*s", name->user, (int)size, name->file);
    catalog->listing.outdated = true;
    catalog_invalidate(catalog, kind, prefix);
}

bool upload_commit(struct upload *upload, struct upload_result *result, struct error *err)
{
    struct catalog *catalog = upload->catalog;
    bool ok = validate(upload, err) &&
              draft_commit(&upload->draft, &result->replaced, &result->etag, err);
    if (ok) {
        invalidate(catalog, upload->kind, &upload->draft.name);
        pthread_mutex_lock(&catalog->lock);
        catalog->counters.uploads++;
        catalog->counters.uploaded_bytes += upload->draft.size;
        pthread_mutex_unlock(&catalog->lock);
    } else {
        error_prefix(err, "%s", upload->id);
    }
    upload_abort(upload);
    return ok;
}

void upload_abort(struct upload *upload)
{
    if (upload)
        draft_close(&upload->draft);
    free(upload);
}

bool upload_delete(struct catalog *catalog, const struct upload_target *target, struct error *err)
{
    struct store_name name;
    if (!authorise(catalog, target, &name, err))
        return false;
    if (!has_right_extension(target->kind, &name))
        return error_set(err, ERROR_NOT_FOUND, "%s: there is no such upload", target->id);
    if (!store_remove(catalog->store, &name, &target->conditions, err))
        return error_prefix(err, "%s", target->id);
    invalidate(catalog, target->kind, &name);
    return true;
}
