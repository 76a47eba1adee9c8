/* OpenAPI 3.1, from the route and parameter tables. */
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/image/encode.h"
#include "renderer/params/describe.h"
#include "renderer/params/lists.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/version.h"

#define DESCRIPTION                                                                                \
    "Renders Gaussian splat scenes, as captured or relit. A request carries its whole state. "     \
    "Angles are radians, or text such as `45deg`. With `frames`, any number or vector may be a "   \
    "range, written as text such as `0..360deg`."

/* Members of the JSON replies. A name that ends in "?" may be absent or null. */
static const struct member {
    const char *schema, *name, *type, *description;
    const char *contents; /* the schema of an array's items or of an object, unless NULL */
} members[] = {
    {"Problem", "status", "integer", "The HTTP status.", NULL},
    {"Problem", "title", "string", "The status in words.", NULL},
    {"Problem", "detail", "string", "What is wrong, and what would be right.", NULL},
    {"Problem", "parameter?", "string", "The parameter at fault.", NULL},
    {"Stored", "id", "string", "The id that requests name it by.", NULL},
    {"Scenes", "scenes", "array", "Every scene. The first is the default.", "Stored"},
    {"Scenes", "user", "string", "The caller's name.", NULL},
    {"Scenes", "uploads?", "string", "How the caller's upload ids start, if uploads are on.", NULL},
    {"Scenes", "starting", "array", "The runs that have no checkpoint yet.", "Stored"},
    {"Scenes", "unreadable", "array", "The folders that could not be searched, and why.", "Stored"},
    {"Environments", "environments", "array", "Every map.", "Stored"},
    {"Environments", "user", "string", "As for the scenes.", NULL},
    {"Environments", "uploads?", "string", "As for the scenes.", NULL},
    {"Environments", "unreadable", "array", "As for the scenes.", "Stored"},
    {"Environment", "id", "string", "The id that requests name it by.", NULL},
    {"Environment", "version", "string", "Changes whenever the map's file does.", NULL},
    {"Environment", "notice?", "string", "Why it is not shown as its file is now.", NULL},
    {"Environment", "sun?", "object", "Its sun, with no `env_rotation`.", "Sun"},
    {"Sun", "azimuth", "number", "In radians, as the parameter has it.", NULL},
    {"Sun", "elevation", "number", "In radians, as the parameter has it.", NULL},
    {"Sun", "share", "number", "Of all the light, from 0 to 1.", NULL},
    {"Progress", "task?", "string", "`load`, or the data that is being derived.", NULL},
    {"Progress", "share", "number", "How far that task is, from 0 to 1.", NULL},
    {"Scene", "id", "string", "The id that requests name it by.", NULL},
    {"Scene", "notice?", "string", "What to know of how its files were read.", NULL},
    {"Scene", "checkpoint?", "object", "The one of a run's checkpoints that is shown.", NULL},
    {"Scene", "checkpoints", "array", "A run's checkpoints, the oldest first.", "Stored"},
    {"Scene", "view?", "object", "The scene's view.json, and the parameters that it sets.", NULL},
    {"Scene", "format", "string", "The file's format.", NULL},
    {"Scene", "splats", "integer", "Splats that are drawn.", NULL},
    {"Scene", "dropped", "integer", "Splats left out because they were not finite.", NULL},
    {"Scene", "sh_degree", "integer", "The degree of the spherical harmonics.", NULL},
    {"Scene", "surfels", "boolean", "Whether the splats are flat discs.", NULL},
    {"Scene", "materials", "string", "`stored` or `estimated`.", NULL},
    {"Scene", "material_note?", "string", "The trainer, and what was used of its data.", NULL},
    {"Scene", "light?", "object", "The capture's sun, once a frame has relit it.", "Sun"},
    {"Scene", "up", NULL, "The up direction, as the `up` parameter takes it.", NULL},
    {"Scene", "bounds", "object", "The box round all centres.", NULL},
    {"Scene", "subject", "object", "The box round what the first view frames.", NULL},
    {"Scene", "base", "array", "The middle of the bottom of what is seen of the subject.", NULL},
    {"Scene", "bases", "object", "The same with each axis as `up`.", NULL},
    {"Scene", "floor", "array", "Where an object stands by default: on the floor, over `base`.",
     NULL},
    {"Scene", "floors", "object", "The same with each axis as `up`.", NULL},
    {"Scene", "camera_files", "array", "The sets that `camera_file` can name.", NULL},
    {"Scene", "cameras", "array", "The default camera file's cameras.", NULL},
    {"Scene", "version", "string", "Changes whenever the scene's files do.", NULL},
    {"Scene", "defaults", "object", "The parameters of a request that names only the scene.", NULL},
};

static json_t *reference(const char *schema)
{
    return json_pack("{s:s+}", "$ref", "#/components/schemas/", schema);
}

static json_t *typed(const char *type)
{
    return json_pack("{s:s}", "type", type);
}

/* Borrowed from `parent`. */
static json_t *child(json_t *parent, const char *key, json_t *(*create)(void))
{
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, create());
    return json_object_get(parent, key);
}

static void add_member(json_t *schemas, const struct member *member)
{
    json_t *schema = child(schemas, member->schema, json_object);
    json_object_set_new(schema, "type", json_string("object"));
    size_t size = strcspn(member->name, "?");
    bool is_optional = member->name[size] != '\0';
    json_t *type =
        is_optional ? json_pack("[s,s]", member->type, "null") : json_string(member->type);
    json_t *property = json_pack("{s:o*,s:s}", "type", type, "description", member->description);
    if (member->contents && strcmp(member->type, "array") == 0)
        json_object_set_new(property, "items", reference(member->contents));
    else if (member->contents)
        json_object_set_new(property, "anyOf",
                            json_pack("[o,o]", reference(member->contents), typed("null")));
    json_object_setn_new(child(schema, "properties", json_object), member->name, size, property);
    if (!is_optional)
        json_array_append_new(child(schema, "required", json_array), json_string(member->name));
}

static json_t *components(void)
{
    json_t *properties = json_object();
    for (int id = 0; id < PARAM_COUNT; id++)
        json_object_set_new(properties, param_table[id].name, param_schema(&param_table[id]));
    json_t *schemas = json_pack("{s:{s:s,s:b,s:o}}", "Frame", "type", "object",
                                "additionalProperties", false, "properties", properties);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        add_member(schemas, &members[i]);
    return json_pack("{s:o,s:{s:{s:s,s:s},s:{s:s,s:s,s:s}}}", "schemas", schemas, "securitySchemes",
                     "bearer", "type", "http", "scheme", "bearer", "query", "type", "apiKey", "in",
                     "query", "name", "token");
}

static json_t *content_of(const char *media_type, json_t *schema)
{
    return json_pack("{s:{s:o*}}", media_type, "schema", schema);
}

static json_t *frame_parameter(const struct param *param)
{
    json_t *parameter =
        json_pack("{s:s,s:s,s:s}", "name", param->name, "in", "query", "description", param->help);
    if (param_is_json(param)) {
        json_object_set_new(parameter, "content", content_of(JSON_MEDIA_TYPE, param_schema(param)));
    } else {
        json_object_set_new(parameter, "schema", param_schema(param));
        json_object_set_new(parameter, "explode", json_false()); /* a vector is 1,2,3 */
    }
    return parameter;
}

static json_t *header_parameter(const char *name, const char *description)
{
    return json_pack("{s:s,s:s,s:s,s:o}", "name", name, "in", "header", "description", description,
                     "schema", typed("string"));
}

static json_t *parameters_of(const struct route *route)
{
    json_t *list = json_array();
    for (const char *at = route->path; (at = strchr(at, '{')); at++)
        json_array_append_new(list,
                              json_pack("{s:s%,s:s,s:b,s:o}", "name", at + 1, strcspn(at + 1, "}"),
                                        "in", "path", "required", true, "schema", typed("string")));
    if (route->begin)
        json_array_append_new(list, header_parameter("If-None-Match", "`*` refuses to replace."));
    if (route->begin || route->answer == route_upload_delete)
        json_array_append_new(list, header_parameter("If-Match", "The stored file's ETag."));
    for (int id = 0; id < PARAM_COUNT && route->answer == route_scene; id++)
        if (route_scene_takes(id))
            json_array_append_new(list, frame_parameter(&param_table[id]));
    if (route->answer != route_render)
        return list;
    for (int id = 0; id < PARAM_COUNT && strcmp(route->method, "GET") == 0; id++)
        json_array_append_new(list, frame_parameter(&param_table[id]));
    json_array_append_new(list, header_parameter("If-None-Match", "An earlier reply's ETag."));
    json_array_append_new(list, header_parameter("Relightd-Profile",
                                                 "`passes` adds each GPU pass to Server-Timing."));
    return list;
}

static json_t *request_body_of(const struct route *route)
{
    if (route->begin)
        return json_pack("{s:b,s:o}", "required", true, "content",
                         content_of("application/octet-stream", NULL));
    if (strcmp(route->method, "POST") == 0)
        return json_pack("{s:o}", "content", content_of(JSON_MEDIA_TYPE, reference("Frame")));
    return NULL;
}

static json_t *response_content(const struct route *route, unsigned status)
{
    if (status >= MHD_HTTP_BAD_REQUEST)
        return content_of(PROBLEM_MEDIA_TYPE, reference("Problem"));
    if (status > MHD_HTTP_CREATED)
        return NULL;
    if (route->schema)
        return content_of(JSON_MEDIA_TYPE, reference(route->schema));
    if (route->media_type)
        return content_of(route->media_type, NULL);
    json_t *content = json_object();
    for (int format = 0; format < IMAGE_FORMAT_COUNT; format++)
        json_object_set_new(content, image_formats[format].media_type, json_object());
    return content;
}

static void add_response(json_t *responses, const struct route *route, unsigned status)
{
    json_t *response = json_pack("{s:s,s:o*}", "description", MHD_get_reason_phrase_for(status),
                                 "content", response_content(route, status));
    if (status == MHD_HTTP_OK && route->answer == route_render)
        json_object_set_new(response, "headers",
                            json_pack("{s:{s:o},s:{s:o}}", "ETag", "schema", typed("string"),
                                      "Server-Timing", "schema", typed("string")));
    char key[16];
    snprintf(key, sizeof key, "%u", status);
    json_object_set_new(responses, key, response);
}

static json_t *operation_of(const struct route *route)
{
    static const unsigned guarded_statuses[] = {401, 403, 429, 503};
    json_t *responses = json_object();
    for (const unsigned *status = route->statuses; *status; status++)
        add_response(responses, route, *status);
    for (size_t i = 0; i < COUNT_OF(guarded_statuses) && !route->is_open; i++)
        add_response(responses, route, guarded_statuses[i]);
    return json_pack("{s:s,s:s,s:o,s:o*,s:o,s:o*}", "operationId", route->name, "summary",
                     route->summary, "parameters", parameters_of(route), "requestBody",
                     request_body_of(route), "responses", responses, "security",
                     route->is_open ? json_array() : NULL);
}

bool route_openapi(struct exchange *exchange, struct error *err)
{
    json_t *paths = json_object();
    for (const struct route *route = routes; route < routes + route_count; route++) {
        char method[sizeof exchange->method] = "";
        for (size_t i = 0; route->method[i]; i++)
            method[i] = (char)(route->method[i] - 'A' + 'a');
        if (route->summary)
            json_object_set_new(child(paths, route->path, json_object), method,
                                operation_of(route));
    }
    /* The server's address is relative to this document, so it holds under a proxy's sub-path. */
    json_t *document = json_pack(
        "{s:s,s:{s:s,s:s,s:s},s:[{s:s}],s:[{s:[]},{s:[]}],s:o,s:o}", "openapi", "3.1.0", "info",
        "title", "relightd", "version", RELIGHTD_VERSION, "description", DESCRIPTION, "servers",
        "url", "..", "security", "bearer", "query", "paths", paths, "components", components());
    return reply_json(exchange, MHD_HTTP_OK, document, err);
}
