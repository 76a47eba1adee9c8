#include "server/cli/render_plan.h"

#include <string.h>
#include <unistd.h>

#include "renderer/frame/param_table.h"
#include "server/cli/output.h"
#include "server/schedule/produce.h"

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

static bool set_text(struct frame_request *request, const char *name, size_t name_size,
                     const char *value, struct error *err)
{
    return frame_request_set(request, name, name_size, value, strlen(value), err);
}

static bool read_operands(const struct options *options, struct render_plan *plan,
                          struct error *err)
{
    for (size_t i = 0; i < options->operand_count; i++) {
        char *operand = options->operands[i];
        size_t length = strcspn(operand, "=");
        if (!is_parameter(operand))
            options->operands[plan->path_count++] = operand;
        else if (!set_text(&plan->request, operand, length, operand + length + 1, err))
            return false;
    }
    return true;
}

static bool choose_format(const char *output, struct frame_request *request, struct error *err)
{
    const struct param *param = &param_table[PARAM_FORMAT];
    bool given = param_given(&request->params, PARAM_FORMAT);
    int format = image_format_of_path(output);
    if (format < 0 && !given && !output_is_stream(output))
        return error_set(err, ERROR_INVALID,
                         "%s must end in .png, .jpg, .exr or .npy; for a video, pipe a sweep from "
                         "-o - to ffmpeg -f image2pipe -i -",
                         output);
    /* Naming the default would change a PNG's query, and so its bytes. */
    if (format < 0 || format == request->params.format)
        return true;
    if (given)
        return error_set_field(err, param->name, "format=%s does not suit the name %s",
                               param->words[request->params.format], output);
    return set_text(request, param->name, strlen(param->name), param->words[format], err);
}

static bool check_request(const struct render_plan *plan, struct error *err)
{
    struct frame_request trial = plan->request;
    if (!frame_request_finish(&trial, "ellipsoid", err))
        return false;
    if (plan->frame_by_frame || produce_file_check(&trial, err))
        return true;
    struct error cause = *err;
    return error_set(err, ERROR_INVALID, "%s\nA name with %%04d gives a file for each frame.",
                     cause.message);
}

bool render_plan_make(const struct options *options, struct render_plan *plan, struct error *err)
{
    const char *output = options->output;
    if (!output)
        return error_set(err, ERROR_INVALID, "say where to write with -o FILE");
    plan->path_count = 0;
    plan->frame_by_frame = output_is_numbered(output) || output_is_stream(output);
    frame_request_init(&plan->request);
    return (!options->query || frame_request_set_query(&plan->request, options->query, err)) &&
           read_operands(options, plan, err) &&
           output_check(output, options->operands, plan->path_count, err) &&
           choose_format(output, &plan->request, err) && check_request(plan, err);
}
