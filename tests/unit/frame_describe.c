#include <criterion/criterion.h>
#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/params/describe.h"
#include "renderer/plan/defaults.h"
#include "tests/support/requests.h"
#include "tests/support/scratch.h"

#define MANUAL_PAGE "docs/parameters.md"

TestSuite(describe, .timeout = 60);

Test(describe, the_manual_page_is_current_and_has_every_parameter)
{
    const char *path = getenv("UPDATE_DOCS") ? MANUAL_PAGE : scratch_path("parameters.md");
    FILE *out = fopen(path, "w");
    cr_assert_not_null(out);
    param_table_write_markdown(out);
    cr_assert_eq(fclose(out), 0);
    const char *page = scratch_read(path, NULL);
    cr_expect(strcmp(page, scratch_read(MANUAL_PAGE, NULL)) == 0,
              MANUAL_PAGE " is stale: run UPDATE_DOCS=1 make test-unit FILTER='describe/*'");
    for (int id = 0; id < PARAM_COUNT; id++)
        cr_expect(strstr(page, scratch_text("\n| `%s` |", param_table[id].name)), "%s",
                  param_table[id].name);
}

/* Takes over the reference. */
static const char *text_of(json_t *json)
{
    char *text = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY);
    cr_assert_not_null(text);
    const char *kept = scratch_text("%s", text);
    free(text);
    json_decref(json);
    return kept;
}

Test(describe, every_value_that_a_schema_offers_is_accepted)
{
    for (const struct param *p = param_table; p < param_table + PARAM_COUNT; p++) {
        json_t *schema = param_schema(p);
        cr_assert(json_object_get(schema, "type") && json_object_get(schema, "description") &&
                      json_object_get(schema, "x-kind") && json_object_get(schema, "x-group"),
                  "%s", p->name);
        json_t *values = json_array();
        json_array_extend(values, json_object_get(schema, "enum"));
        json_array_extend(values, json_object_get(schema, "x-words"));
        json_array_append(values, json_object_get(schema, "default"));
        json_array_append(values, json_object_get(schema, "minimum"));
        json_array_append(values, json_object_get(schema, "maximum"));
        for (size_t i = 0; i < json_array_size(values); i++) {
            json_t *body = json_pack("{ss si}", "env", "sky", "frames", SWEEP_FRAME_LIMIT);
            json_object_set(body, p->name, json_array_get(values, i));
            request_parse(text_of(body));
        }
        json_decref(values);
        json_decref(schema);
    }
}

Test(describe, a_default_that_depends_on_the_scene_is_not_offered_as_a_constant)
{
    const char *roughness = text_of(param_schema(&param_table[PARAM_ROUGHNESS]));
    cr_expect(strstr(roughness, "\"x-default\"") && !strstr(roughness, "\"default\""));
    cr_expect(strstr(text_of(param_schema(&param_table[PARAM_QUALITY])), "\"default\":85"));
}

Test(describe, the_schema_has_the_conflicts_and_defaults_that_requests_follow)
{
    cr_expect(
        strstr(text_of(param_schema(&param_table[PARAM_FOV])), "\"x-conflicts\":[\"fx\",\"fy\"]"));
    cr_expect(strstr(text_of(param_schema(&param_table[PARAM_YAW])),
                     "\"x-conflicts\":[\"camera\",\"camera_name\",\"pose\"]"));
    cr_expect(strstr(text_of(param_schema(&param_table[PARAM_INTENSITY])),
                     "{\"value\":\"0\",\"with\":[\"lights\",\"env\"],\"unless\":[\"azimuth\","));
    cr_expect(strstr(text_of(param_schema(&param_table[PARAM_MODE])),
                     "{\"value\":\"combined\",\"with\":[\"azimuth\","));
}

Test(describe, sending_a_scenes_defaults_back_gives_its_default_frame)
{
    static const struct scene_info scenes[] = {
        {.header.up = {0.1, -0.9, 0.3}, .centre = {1e7, 0.1, -3}, .radius = 0.37},
        {.header = {.up = {0, 0, 1}, .has_materials = true, .antialiased = true}, .radius = 90},
        {.kind = SCENE_ELLIPSOID, .header = {.up = {0, 1, 0}, .has_materials = true}, .radius = 1},
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        struct frame plain = request_resolve("", &scenes[i], NULL);
        struct frame named =
            request_resolve(text_of(frame_defaults_json(frame_params_initial(), &scenes[i], NULL,
                                                        &(struct error){0})),
                            &scenes[i], NULL);
        cr_expect_eq(param_given(&named.params, PARAM_ROUGHNESS), i == 2);
        cr_expect(param_given(&named.params, PARAM_TARGET));
        memset(named.params.given, 0, sizeof named.params.given);
        cr_expect_arr_eq(&named, &plain, offsetof(struct frame, params.objects), "scene %zu", i);
        cr_expect_eq(named.params.objects.count, plain.params.objects.count);
    }
}
