/* The routes that list, describe, store and remove scenes and maps. */
#include <string.h>

#include "renderer/params/param_table.h"
#include "renderer/params/request.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/text.h"

/* What follows /v1/scenes/, /v1/environments/ or /v1/progress/. */
static const char *id_in_path(const struct exchange *exchange)
{
    return strchr(exchange->target.path + strlen("/v1/"), '/') + 1;
}

bool route_list(struct exchange *exchange, struct error *err)
{
    json_t *list = catalog_list(exchange->service->catalog, exchange->route->kind, err);
    if (!list)
        return false;
    const char *user = exchange->user->name;
    json_object_set_new(list, "user", json_string(user));
    json_object_set_new(list, "uploads",
                        exchange->service->takes_uploads ? json_sprintf("uploads/%s", user)
                                                         : json_null());
    return reply_cacheable_json(exchange, list, err);
}

bool route_scene_takes(enum param_id id)
{
    return id == PARAM_WIDTH || id == PARAM_HEIGHT || id == PARAM_CAMERA_FILE;
}

static bool read_description_query(const char *query, struct frame_request *request,
                                   struct error *err)
{
    frame_request_init(request);
    bool set = frame_request_set_query(request, query, err);
    frame_request_free(request); /* keys are refused below */
    if (!set)
        return false;
    for (int id = 0; id < PARAM_COUNT; id++)
        if (param_given(&request->params, id) && !route_scene_takes(id))
            return error_set_field(
                err, param_table[id].name,
                "a scene's description takes only width, height and camera_file");
    return true;
}

bool route_scene(struct exchange *exchange, struct error *err)
{
    struct catalog *catalog = exchange->service->catalog;
    struct frame_request request;
    struct catalog_query query = {
        .scene = id_in_path(exchange), .params = &request.params, .info_only = true};
    struct catalog_hold hold;
    if (!read_description_query(exchange->target.query, &request, err) ||
        !exchange_acquire(exchange, query, &hold, err))
        return false;
    json_t *description = catalog_describe(catalog, &hold, &request.params, err);
    struct etag etag = *hold.upload_etag;
    catalog_release(catalog, &hold);
    if (!description)
        return false;
    if (!etag.text[0])
        return reply_cacheable_json(exchange, description, err);
    /* An upload's ETag is that of its file, for If-Match. It does not follow this JSON. */
    if (!reply_json(exchange, MHD_HTTP_OK, description, err))
        return false;
    reply_header(exchange, MHD_HTTP_HEADER_ETAG, etag.text);
    return true;
}

bool route_environment(struct exchange *exchange, struct error *err)
{
    struct catalog_hold hold;
    if (!exchange_acquire_map(exchange, id_in_path(exchange), &hold, err))
        return false;
    json_t *description = catalog_describe_map(&hold, id_in_path(exchange), err);
    catalog_release(exchange->service->catalog, &hold);
    return description && reply_cacheable_json(exchange, description, err);
}

bool route_progress(struct exchange *exchange, struct error *err)
{
    struct catalog_activity activity =
        catalog_activity(exchange->service->catalog, id_in_path(exchange));
    return reply_json(exchange, MHD_HTTP_OK,
                      json_pack("{s:s?, s:f}", "task", activity.task, "share", activity.share),
                      err);
}

static struct upload_target upload_target_of(const struct exchange *exchange)
{
    return (struct upload_target){.kind = exchange->route->kind,
                                  .id = id_in_path(exchange),
                                  .user = exchange->user->name,
                                  .usage = &exchange->user->loads,
                                  .size = exchange->declared_size,
                                  .conditions = exchange_conditions(exchange)};
}

bool route_upload_begin(struct exchange *exchange, struct error *err)
{
    if (exchange->headers[HEADER_CONTENT_RANGE])
        return error_set(err, ERROR_INVALID,
                         "an upload cannot be resumed or sent in parts: send the whole file, with "
                         "no Content-Range");
    struct upload_target target = upload_target_of(exchange);
    exchange->upload = upload_begin(exchange->service->catalog, &target, err);
    return exchange->upload != NULL;
}

bool route_upload_store(struct exchange *exchange, struct error *err)
{
    struct bytes *batch = &exchange->body;
    bool stored = batch->size == 0 || upload_write(exchange->upload, batch->data, batch->size, err);
    batch->size = 0;
    if (!stored) {
        upload_abort(exchange->upload);
        exchange->upload = NULL;
    }
    return stored;
}

bool route_upload_commit(struct exchange *exchange, struct error *err)
{
    if (!route_upload_store(exchange, err))
        return false;
    struct upload *upload = exchange->upload;
    exchange->upload = NULL;
    struct upload_result result;
    if (!upload_commit(upload, &result, err) ||
        !reply_json(exchange, result.replaced ? MHD_HTTP_OK : MHD_HTTP_CREATED,
                    json_pack("{s:o}", "id", text_to_json(id_in_path(exchange))), err))
        return false;
    reply_header(exchange, MHD_HTTP_HEADER_ETAG, result.etag.text);
    return true;
}

bool route_upload_delete(struct exchange *exchange, struct error *err)
{
    struct upload_target target = upload_target_of(exchange);
    return upload_delete(exchange->service->catalog, &target, err) &&
           reply_empty(exchange, MHD_HTTP_NO_CONTENT, err);
}
