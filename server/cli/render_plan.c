#include "server/cli/render_plan.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/params/lists.h"
#include "server/catalog/builtins.h"
#include "server/catalog/roots.h"
#include "server/cli/output.h"
#include "server/schedule/produce.h"

/* The one that `pair` sets, as name=value; or NULL. */
static const struct param *param_of(const char *pair)
{
    size_t length = strcspn(pair, "=");
    struct error unknown;
    return pair[length] ? param_find(param_table, PARAM_COUNT, pair, length, &unknown) : NULL;
}

/* Training folders have names such as lr=0.01, so an equals sign does not settle it. */
static bool is_parameter(const char *operand)
{
    return operand[strcspn(operand, "=/:")] == '=' &&
           (param_of(operand) || access(operand, F_OK) != 0);
}

static bool set_param(struct frame_request *request, enum param_id id, const char *value,
                      struct error *err)
{
    const char *name = param_table[id].name;
    return frame_request_set(request, name, strlen(name), value, strlen(value), err);
}

/* The system limits an argument to 128 KiB. The file may be a pipe. */
static bool read_json_file(const struct param *param, const char *path,
                           struct frame_request *request, struct error *err)
{
    struct bytes text = {0};
    bool set = (bytes_load(path, REQUEST_JSON_LIMIT, &text, err) &&
                frame_request_set(request, param->name, strlen(param->name),
                                  (const char *)text.data, text.size, err)) ||
               error_prefix(err, "%s", path);
    bytes_free(&text);
    return set;
}

static bool read_parameter(const char *pair, struct frame_request *request, struct error *err)
{
    const struct param *param = param_of(pair);
    const char *value = strchr(pair, '=') + 1;
    bool is_json = param && param_is_json(param);
    if (is_json && value[0] == '@')
        return read_json_file(param, value + 1, request, err);
    if (is_json && fnmatch("*.json", value, FNM_CASEFOLD) == 0)
        return error_set(err, ERROR_INVALID, "to read %s from a file, write %s=@%s", param->name,
                         param->name, value);
    return frame_request_set(request, pair, (size_t)(value - 1 - pair), value, strlen(value), err);
}

static bool read_operand(char *operand, char **paths, struct render_plan *plan, struct error *err)
{
    if (is_parameter(operand))
        return read_parameter(operand, &plan->request, err);
    if (is_builtin_id(CATALOG_SCENE, operand) && access(operand, F_OK) != 0)
        return set_param(&plan->request, PARAM_SCENE, operand, err);
    paths[plan->path_count++] = operand;
    return true;
}

/* It gives what the operands have left open, so that a picture can be made again with a change. */
static bool read_query(const char *query, struct frame_request *request, struct error *err)
{
    char *copy = strdup(query), *rest = NULL;
    if (!copy)
        return error_out_of_memory(err);
    bool is_operand[PARAM_COUNT], ok = true;
    memcpy(is_operand, request->named, sizeof is_operand);
    for (char *pair = strtok_r(copy, "&", &rest); pair && ok; pair = strtok_r(NULL, "&", &rest)) {
        const struct param *param = param_of(pair);
        if (!param || !is_operand[param - param_table])
            ok = frame_request_set_query(request, pair, err);
    }
    free(copy);
    return ok;
}

/* `env` takes an id, but at a prompt people give a file's path: that file then becomes a PATH. */
static void adopt_map_file(const struct roots *roots, char **paths, struct render_plan *plan)
{
    char *env = plan->request.params.env;
    const char *rest;
    if (!env_name_is_supported(env, false) || access(env, F_OK) != 0 ||
        roots_find(roots, env, &rest))
        return;
    bool is_path = false;
    for (size_t i = 0; i < plan->path_count; i++)
        is_path |= strcmp(paths[i], env) == 0;
    memcpy(plan->map_path, env, ID_SIZE);
    snprintf(env, ID_SIZE, "%s", basename(plan->map_path));
    if (!is_path)
        paths[plan->path_count++] = plan->map_path; /* an option has left room for it */
}

/* Likewise for an object's scene. It keeps its spelling, since many runs' files have one name. */
static bool adopt_object_files(const struct roots *roots, struct render_plan *plan,
                               struct error *err)
{
    if (!object_scenes_list(&plan->objects, &plan->request, err))
        return false;
    for (size_t i = 0; i < plan->objects.count; i++) {
        const char *id = plan->objects.items[i].id, *rest;
        if (!is_builtin_id(CATALOG_SCENE, id) && !roots_find(roots, id, &rest) &&
            access(id, F_OK) == 0)
            plan->object_paths[plan->object_path_count++] = id;
    }
    return true;
}

static bool adopt_files(char **paths, struct render_plan *plan, struct error *err)
{
    struct roots roots = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->path_count; i++)
        ok = roots_add(&roots, paths[i], err);
    if (ok)
        adopt_map_file(&roots, paths, plan);
    ok = ok && adopt_object_files(&roots, plan, err);
    roots_free(&roots);
    return ok;
}

static bool choose_format(const char *output, struct frame_request *request, struct error *err)
{
    const struct param *param = &param_table[PARAM_FORMAT];
    bool given = param_given(&request->params, PARAM_FORMAT);
    int format = image_format_of_path(output);
    if (format < 0 && !given && !output_is_stream(output))
        return error_set(
            err, ERROR_INVALID,
            "%s must end in .png, .jpg, .exr, .npy or .npz; for a video, pipe a sweep from "
            "-o - to ffmpeg -f image2pipe -i -",
            output);
    /* Naming the default would change a PNG's query, and so its bytes. */
    if (format < 0 || format == request->params.format)
        return true;
    if (given)
        return error_set_field(err, param->name, "format=%s does not suit the name %s",
                               param->words[request->params.format], output);
    return set_param(request, PARAM_FORMAT, param->words[format], err);
}

static bool check_request(const struct render_plan *plan, struct error *err)
{
    if (!frame_request_check(&plan->request, err))
        return false;
    if (plan->frame_by_frame || produce_file_check(&plan->request, err))
        return true;
    struct error cause = *err;
    return error_set(err, ERROR_INVALID, "%s. A name with %%04d gives a file for each frame.",
                     cause.message);
}

static bool check_part(const struct options *options, const struct frame_request *request,
                       struct error *err)
{
    if (options->part.count == 0)
        return true;
    if (!frame_request_is_sweep(request))
        return error_set(err, ERROR_INVALID,
                         "--part needs a sweep: frames, keys or camera=all, and no frame");
    if (!output_is_numbered(options->output) && !output_is_named(options->output))
        return error_set(err, ERROR_INVALID,
                         "--part needs a file for each frame: put %%04d or {name} in -o");
    return true;
}

bool render_plan_read(const struct options *options, struct render_plan *plan, struct error *err)
{
    plan->path_count = 0;
    frame_request_init(&plan->request);
    for (size_t i = 0; i < options->operand_count; i++)
        if (!read_operand(options->operands[i], options->operands, plan, err))
            return false;
    return (!options->query || read_query(options->query, &plan->request, err)) &&
           adopt_files(options->operands, plan, err);
}

bool render_plan_make(const struct options *options, struct render_plan *plan, struct error *err)
{
    const char *output = options->output;
    if (!output)
        return error_set(err, ERROR_INVALID, "say where to write with -o FILE");
    if (!render_plan_read(options, plan, err) ||
        !output_check(output, options->operands, plan->path_count, err) ||
        !output_check(output, (char *const *)plan->object_paths, plan->object_path_count, err) ||
        !choose_format(output, &plan->request, err))
        return false;
    plan->frame_by_frame = output_is_numbered(output) || output_is_named(output) ||
                           (output_is_stream(output) && plan->request.params.format != FORMAT_NPZ);
    return check_part(options, &plan->request, err) && check_request(plan, err);
}

void render_plan_free(struct render_plan *plan)
{
    object_scenes_free(&plan->objects);
    frame_request_free(&plan->request);
}
