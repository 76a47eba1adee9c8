#include "renderer/params/query.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/percent.h"
#include "renderer/params/keys.h"
#include "renderer/params/lists.h"
#include "renderer/params/param_value.h"

bool frame_request_set_query(struct frame_request *request, const char *query, struct error *err)
{
    char *copy = strdup(query);
    if (!copy)
        return error_out_of_memory(err);
    bool set = true;
    char *rest = NULL;
    for (char *pair = strtok_r(copy, "&", &rest); pair && set; pair = strtok_r(NULL, "&", &rest)) {
        size_t name_size = strcspn(pair, "=");
        char *value = pair + name_size + (pair[name_size] == '=');
        size_t value_size = percent_decode(value, strlen(value), ' ');
        set = frame_request_set(request, pair, percent_decode(pair, name_size, ' '), value,
                                value_size, err);
    }
    free(copy);
    return set;
}

static bool append_plain(struct bytes *query, const char *text, struct error *err)
{
    return bytes_append(query, text, strlen(text), err);
}

static bool append_encoded(struct bytes *query, const char *text, struct error *err)
{
    if (!bytes_reserve(query, 3 * strlen(text), err))
        return false;
    for (const uint8_t *c = (const uint8_t *)text; *c; c++) {
        if (*c < 128 && (isalnum(*c) || strchr("-._~,/:", *c))) {
            query->data[query->size++] = *c;
        } else {
            query->data[query->size++] = '%';
            query->data[query->size++] = (uint8_t) "0123456789ABCDEF"[*c >> 4];
            query->data[query->size++] = (uint8_t) "0123456789ABCDEF"[*c & 15];
        }
    }
    return true;
}

static bool append_value(struct bytes *query, const struct param *param,
                         const struct frame_params *params, struct error *err)
{
    if (param_is_list(param)) {
        char *text = list_write_text(param, params);
        bool appended = text ? append_encoded(query, text, err) : error_out_of_memory(err);
        free(text);
        return appended;
    }
    char text[VALUE_TEXT_SIZE];
    param_write_text(param, params, text);
    return append_encoded(query, text, err);
}

/* Whether leaving it out gives the same picture of any scene. */
static bool goes_without_saying(const struct param *param, const struct frame_params *params)
{
    if (!param->initial || param->default_note || param->relights)
        return false;
    char text[VALUE_TEXT_SIZE];
    param_write_text(param, params, text);
    return strcmp(text, param->initial) == 0;
}

static bool terminate(struct bytes *query, struct error *err)
{
    if (!bytes_reserve(query, 1, err))
        return false;
    query->data[query->size] = '\0';
    return true;
}

/* `ends` holds the far end of each parameter that `ranged` marks, which may be NULL. */
static bool append_query(struct bytes *query, const struct frame_params *params, const bool *ranged,
                         const struct frame_params *ends, struct error *err)
{
    const char *separator = "";
    for (enum param_id id = 0; id < PARAM_COUNT; id++) {
        const struct param *param = &param_table[id];
        bool is_range = ranged && ranged[id];
        if (!param_given(params, id) || id == PARAM_KEYS ||
            (!is_range && !params->pinned[id] && goes_without_saying(param, params)))
            continue;
        if (!append_plain(query, separator, err) || !append_plain(query, param->name, err) ||
            !append_plain(query, "=", err) || !append_value(query, param, params, err))
            return false;
        if (is_range && (!append_plain(query, "..", err) || !append_value(query, param, ends, err)))
            return false;
        separator = "&";
    }
    return terminate(query, err);
}

bool frame_params_query(const struct frame_params *params, struct bytes *query, struct error *err)
{
    return append_query(query, params, NULL, params, err);
}

static bool append_member(struct bytes *query, const struct param *param,
                          const struct frame_params *key, struct error *err)
{
    const char *quote = param_is_list(param) ? "" : "\"";
    if (!append_encoded(query, "\"", err) || !append_plain(query, param->name, err) ||
        !append_encoded(query, "\":", err))
        return false;
    if (param->kind != KIND_TEXT)
        return append_encoded(query, quote, err) && append_value(query, param, key, err) &&
               append_encoded(query, quote, err);
    json_t *string = param_write_json(param, key);
    char *text = json_dumps(string, JSON_ENCODE_ANY);
    bool appended = text ? append_encoded(query, text, err) : error_out_of_memory(err);
    free(text);
    json_decref(string);
    return appended;
}

static bool append_key(struct bytes *query, const struct frame_params *key, struct error *err)
{
    bool appended = append_encoded(query, "{", err);
    const char *separator = "";
    for (enum param_id id = 0; appended && id < PARAM_COUNT; id++) {
        if (!param_given(key, id))
            continue;
        appended =
            append_plain(query, separator, err) && append_member(query, &param_table[id], key, err);
        separator = ",";
    }
    return appended && append_encoded(query, "}", err);
}

static bool append_keys(struct bytes *query, const struct frame_request *request, struct error *err)
{
    bool appended = append_plain(query, query->size ? "&keys=" : "keys=", err);
    for (size_t i = 0; appended && i < json_array_size(request->keys); i++) {
        struct frame_params key;
        appended = key_read(request, i, &key, err) && append_encoded(query, i ? "," : "[", err) &&
                   append_key(query, &key, err);
    }
    return appended && append_encoded(query, "]", err) && terminate(query, err);
}

bool frame_request_query(const struct frame_request *request, struct bytes *query,
                         struct error *err)
{
    struct frame_params params;
    frame_request_at(request, 0, &params);
    if (!frame_request_is_sweep(request) && !request->keys)
        return frame_params_query(&params, query, err);
    for (int id = 0; id < PARAM_COUNT; id++)
        if (request->ranged[id])
            param_put_numbers(&param_table[id], request->range_ends[id], &params);
    return append_query(query, &request->params, request->ranged, &params, err) &&
           (!request->keys || append_keys(query, request, err));
}
