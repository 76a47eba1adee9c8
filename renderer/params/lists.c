#include "renderer/params/lists.h"

#include <stdlib.h>

#include "renderer/params/lights.h"
#include "renderer/params/param_value.h"

bool list_read(const struct param *param, const json_t *list, struct frame_params *params,
               struct error *err)
{
    if (!json_is_array(list) || json_array_size(list) > param->size) {
        char range[RANGE_TEXT_SIZE];
        param_range_text(param, range);
        return error_set_field(err, param->name, "%s must be %s", param->name, range);
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *member = json_array_get(list, i);
        struct error cause;
        if (!(param->kind == KIND_LIGHTS ? lights_add(&params->lights, member, &cause)
                                         : objects_add(&params->objects, member, &cause)))
            return error_set_field(err, param->name, "%s[%zu]: %s", param->name, i, cause.message);
    }
    return true;
}

static bool write_list(const struct param *param, const struct frame_params *params, FILE *out)
{
    bool is_lights = param->kind == KIND_LIGHTS;
    fputc('[', out);
    for (int i = 0; i < (is_lights ? params->lights.count : params->objects.count); i++) {
        fputs(i ? "," : "", out);
        if (!(is_lights ? lights_write_one(&params->lights, i, out)
                        : objects_write_one(&params->objects, i, out)))
            return false;
    }
    fputc(']', out);
    return !ferror(out);
}

char *list_write_text(const struct param *param, const struct frame_params *params)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    bool written = write_list(param, params, out);
    if (fclose(out) != 0 || !written) {
        free(text);
        return NULL;
    }
    return text;
}
