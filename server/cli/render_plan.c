#include "server/cli/render_plan.h"

#include <string.h>
#include <unistd.h>

#include "renderer/params/param_table.h"
#include "server/catalog/builtins.h"
#include "server/catalog/roots.h"
#include "server/cli/output.h"
#include "server/schedule/produce.h"

#define KEYS_FILE "keys=@"

/* Training folders have names such as lr=0.01, so an equals sign does not settle it. */
static bool is_parameter(const char *operand)
{
    size_t length = strcspn(operand, "=/:");
    if (operand[length] != '=')
        return false;
    for (int id = 0; id < PARAM_COUNT; id++)
        if (strlen(param_table[id].name) == length &&
            strncmp(operand, param_table[id].name, length) == 0)
            return true;
    return access(operand, F_OK) != 0;
}

static bool set_param(struct frame_request *request, enum param_id id, const char *value,
                      struct error *err)
{
    const char *name = param_table[id].name;
    return frame_request_set(request, name, strlen(name), value, strlen(value), err);
}

/* The system limits an argument to 128 KiB. The file may be a pipe. */
static bool read_keys_file(const char *path, struct frame_request *request, struct error *err)
{
    struct bytes text = {0};
    bool set = (bytes_load(path, REQUEST_JSON_LIMIT, &text, err) &&
                frame_request_set(request, "keys", strlen("keys"), (const char *)text.data,
                                  text.size, err)) ||
               error_prefix(err, "%s", path);
    bytes_free(&text);
    return set;
}

static bool read_operand(char *operand, char **paths, struct render_plan *plan, struct error *err)
{
    if (strncmp(operand, KEYS_FILE, strlen(KEYS_FILE)) == 0)
        return read_keys_file(operand + strlen(KEYS_FILE), &plan->request, err);
    if (is_parameter(operand)) {
        const char *value = strchr(operand, '=') + 1;
        return frame_request_set(&plan->request, operand, (size_t)(value - 1 - operand), value,
                                 strlen(value), err);
    }
    if (is_builtin_id(CATALOG_SCENE, operand) && access(operand, F_OK) != 0)
        return set_param(&plan->request, PARAM_SCENE, operand, err);
    paths[plan->path_count++] = operand;
    return true;
}

/* `env` takes an id, but at a prompt people give a file's path: that file then becomes a PATH. */
static bool adopt_map_file(char **paths, struct render_plan *plan, struct error *err)
{
    char *env = plan->request.params.env;
    if (!env_name_is_supported(env, false) || access(env, F_OK) != 0)
        return true;
    struct roots roots = {0};
    bool ok = true, is_path = false;
    for (size_t i = 0; ok && i < plan->path_count; i++) {
        ok = roots_add(&roots, paths[i], err);
        is_path |= strcmp(paths[i], env) == 0;
    }
    const char *rest;
    if (ok && !roots_find(&roots, env, &rest)) {
        memcpy(plan->map_path, env, ID_SIZE);
        snprintf(env, ID_SIZE, "%s", basename(plan->map_path));
        if (!is_path)
            paths[plan->path_count++] = plan->map_path; /* an option has left room for it */
    }
    roots_free(&roots);
    return ok;
}

static bool read_operands(const struct options *options, struct render_plan *plan,
                          struct error *err)
{
    for (size_t i = 0; i < options->operand_count; i++)
        if (!read_operand(options->operands[i], options->operands, plan, err))
            return false;
    return adopt_map_file(options->operands, plan, err);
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

bool render_plan_read(const struct options *options, struct render_plan *plan, struct error *err)
{
    plan->path_count = 0;
    frame_request_init(&plan->request);
    return (!options->query || frame_request_set_query(&plan->request, options->query, err)) &&
           read_operands(options, plan, err);
}

bool render_plan_make(const struct options *options, struct render_plan *plan, struct error *err)
{
    const char *output = options->output;
    if (!output)
        return error_set(err, ERROR_INVALID, "say where to write with -o FILE");
    if (!render_plan_read(options, plan, err) ||
        !output_check(output, options->operands, plan->path_count, err) ||
        !choose_format(output, &plan->request, err))
        return false;
    plan->frame_by_frame = output_is_numbered(output) || output_is_named(output) ||
                           (output_is_stream(output) && plan->request.params.format != FORMAT_NPZ);
    return check_request(plan, err);
}
