#include "renderer/params/describe.h"

#include "renderer/params/param_value.h"
#include "renderer/params/request.h"
#include "renderer/params/rules.h"

#define COLOR_PATTERN "^#?[0-9A-Fa-f]{6}$"

static const char *const kind_names[] = {
    [KIND_INTEGER] = "integer",     [KIND_NUMBER] = "number",         [KIND_ANGLE] = "angle",
    [KIND_VECTOR] = "vector",       [KIND_SCALE] = "scale",           [KIND_POSE] = "pose",
    [KIND_DIRECTION] = "direction", [KIND_BOOLEAN] = "boolean",       [KIND_WORD] = "word",
    [KIND_COLOR] = "color",         [KIND_BACKGROUND] = "background", [KIND_TEXT] = "text",
    [KIND_LIGHTS] = "lights",       [KIND_LAYERS] = "layers",         [KIND_KEYS] = "keys",
    [KIND_SIZE] = "size",           [KIND_MATRIX] = "matrix",         [KIND_OBJECTS] = "objects",
};

/* Takes over both references, and passes a NULL on, so that calls can be chained. */
static json_t *with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *word_list(const struct param *param)
{
    json_t *list = json_array();
    for (const char *const *word = param->words; *word; word++)
        if (json_array_append_new(list, json_string(*word)) != 0) {
            json_decref(list);
            return NULL;
        }
    return list;
}

static json_t *number_schema(const struct param *param)
{
    return json_pack("{ss sf sf}", "type", "number",
                     param->above_min ? "exclusiveMinimum" : "minimum", param->min, "maximum",
                     param->max);
}

static json_t *array_schema(const struct param *param, int least, int most)
{
    return json_pack("{ss so si si}", "type", "array", "items", number_schema(param), "minItems",
                     least, "maxItems", most);
}

static json_t *value_schema(const struct param *param)
{
    switch (param->kind) {
    case KIND_INTEGER: {
        int min = (int)param->min, max = (int)param->max;
        json_t *schema = json_pack("{ss si si}", "type", "integer", "minimum", min, "maximum", max);
        return param->step > 0 ? with(schema, "enum", json_pack("[ii]", min, max)) : schema;
    }
    case KIND_VECTOR:
        return array_schema(param, param->may_be_short ? 1 : (int)param->size, (int)param->size);
    case KIND_SCALE:
        return array_schema(param, 1, 3);
    case KIND_SIZE:
        return with(array_schema(param, 1, 2), "type",
                    json_pack("[sss]", "number", "string", "array"));
    case KIND_POSE:
    case KIND_MATRIX:
        return array_schema(param, 12, 16);
    case KIND_DIRECTION:
        return with(with(array_schema(param, 3, 3), "type", json_pack("[ss]", "string", "array")),
                    "x-words", word_list(param));
    case KIND_BOOLEAN:
        return json_pack("{ss}", "type", "boolean");
    case KIND_WORD:
        return json_pack("{ss so}", "type", "string", "enum", word_list(param));
    case KIND_COLOR:
        return json_pack("{ss ss}", "type", "string", "pattern", COLOR_PATTERN);
    case KIND_BACKGROUND:
        return json_pack("{ss so}", "type", "string", "x-words", word_list(param));
    case KIND_TEXT:
        return json_pack("{ss si si}", "type", "string", "minLength", 1, "maxLength", ID_SIZE - 1);
    case KIND_LAYERS:
        return json_pack("{ss s{ss so} si}", "type", "array", "items", "type", "string", "enum",
                         word_list(&param_table[PARAM_MODE]), "minItems", 1);
    case KIND_KEYS:
        return json_pack("{ss s{ss} si si}", "type", "array", "items", "type", "object", "minItems",
                         1, "maxItems", KEY_LIMIT);
    case KIND_LIGHTS:
    case KIND_OBJECTS:
        return json_pack("{ss si}", "type", "array", "maxItems", (int)param->size);
    default:
        return number_schema(param);
    }
}

/* `initial` is the row's struct with its defaults. */
static json_t *row_schema(const struct param *param, const void *initial)
{
    json_t *schema = with(value_schema(param), "description", json_string(param->help));
    if (param->default_note)
        schema = with(schema, "x-default", json_string(param->default_note));
    else if (param->initial)
        schema = with(schema, "default", param_write_json(param, initial));
    if (param->relights)
        schema = with(schema, "x-relights", json_true());
    return with(schema, "x-kind", json_string(kind_names[param->kind]));
}

/* The table's first row is the required one. `record` is room for the defaults. */
static json_t *member_schema(const struct param *table, size_t count, void *record)
{
    param_set_initial(table, count, record);
    json_t *properties = json_object();
    for (const struct param *field = table; field < table + count; field++)
        properties = with(properties, field->name, row_schema(field, record));
    return json_pack("{ss s[s] so sb}", "type", "object", "required", table->name, "properties",
                     properties, "additionalProperties", false);
}

static json_t *with_rules(json_t *schema, enum param_id id)
{
    const struct default_rule *rule = default_rule_of(id);
    json_t *rivals = json_array(), *causes = json_array(), *exceptions = json_array();
    for (enum param_id other = 0; other < PARAM_COUNT; other++) {
        json_t *name = json_string(param_table[other].name);
        if (params_conflict(id, other))
            json_array_append(rivals, name);
        if (rule && default_rule_applies_with(rule, other))
            json_array_append(causes, name);
        if (rule && default_rule_yields_to(rule, other))
            json_array_append(exceptions, name);
        json_decref(name);
    }
    if (json_array_size(rivals) > 0)
        schema = with(schema, "x-conflicts", json_incref(rivals));
    if (rule)
        schema = with(
            schema, "x-default-rule",
            json_pack("{ss sO sO}", "value", rule->value, "with", causes, "unless", exceptions));
    json_decref(rivals);
    json_decref(causes);
    json_decref(exceptions);
    return schema;
}

json_t *param_schema(const struct param *param)
{
    json_t *schema = row_schema(param, frame_params_initial());
    if (param->kind == KIND_LIGHTS)
        schema = with(schema, "items",
                      member_schema(light_table, FIELD_COUNT, &(struct light_fields){0}));
    if (param->kind == KIND_OBJECTS)
        schema = with(schema, "items",
                      member_schema(object_table, OBJECT_FIELD_COUNT, &(struct object_fields){0}));
    schema = with_rules(schema, (enum param_id)(param - param_table));
    return with(schema, "x-group", json_string(param->group));
}
