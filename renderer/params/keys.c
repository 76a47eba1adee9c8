#include "renderer/params/keys.h"

#include <stdio.h>

#include "renderer/base/numbers.h"
#include "renderer/params/param_table.h"
#include "renderer/params/rules.h"

/* These choose what is loaded, and what kind of file comes back. */
static const enum param_id of_the_request[] = {
    PARAM_SCENE, PARAM_ENV,    PARAM_CAMERA_FILE, PARAM_FORMAT, PARAM_BITS,
    PARAM_DTYPE, PARAM_LAYERS, PARAM_FRAMES,      PARAM_FRAME,  PARAM_KEYS};

bool key_blame(size_t index, struct error *err)
{
    if (err->field[0])
        snprintf(err->field, sizeof err->field, "keys");
    return error_prefix(err, "keys[%zu]", index);
}

static bool check_key(const struct frame_request *key, const struct frame_request *request,
                      struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(of_the_request); i++) {
        const char *name = param_table[of_the_request[i]].name;
        if (param_given(&key->params, of_the_request[i]))
            return error_set_field(
                err, name, "%s cannot change from key to key: give it once, beside keys", name);
    }
    const char *range = key->has_all_cameras ? "camera" : frame_request_first_range(key);
    if (range)
        return error_set_field(err, range, "%s must be one value in a key", range);
    if (param_given(&key->params, PARAM_MODE) && param_given(&request->params, PARAM_LAYERS))
        return error_set_field(err, "mode", "mode conflicts with layers: give only one of them");
    return true;
}

bool key_read(const struct frame_request *request, size_t index, struct frame_params *params,
              struct error *err)
{
    struct frame_request key;
    frame_request_init(&key);
    bool read = frame_request_set_members(&key, json_array_get(request->keys, index), err) &&
                check_key(&key, request, err);
    frame_params_copy(params, &key.params);
    frame_request_free(&key);
    return read || key_blame(index, err);
}

bool key_apply(const struct frame_request *request, size_t index, struct frame_params *params,
               struct error *err)
{
    struct frame_params key;
    if (!key_read(request, index, &key, err))
        return false;
    params_take_key(params, &key, request->named);
    struct frame_request whole = {.params = *params};
    return frame_request_finish(&whole, NULL, err) || key_blame(index, err);
}
