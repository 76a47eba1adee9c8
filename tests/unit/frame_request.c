#include <criterion/criterion.h>
#include <math.h>

#include "renderer/base/numbers.h"
#include "renderer/params/param_value.h"
#include "tests/support/random.h"
#include "tests/support/requests.h"
#include "tests/support/scratch.h"

TestSuite(request, .timeout = 60);

Test(request, every_row_is_whole_and_its_default_is_valid_and_canonical)
{
    for (const struct param *p = param_table; p < param_table + PARAM_COUNT; p++) {
        cr_assert(p->name && p->group && p->help, "row %td", p - param_table);
        if (!p->initial)
            continue;
        struct frame_request request = request_parse(scratch_text("%s=%s", p->name, p->initial));
        char text[VALUE_TEXT_SIZE];
        param_write_text(p, &request.params, text);
        if (!strstr(p->initial, "deg"))
            cr_expect_str_eq(text, p->initial);
    }
}

Test(request, every_number_keeps_to_its_range_and_is_finite)
{
    for (const struct param *p = param_table; p < param_table + PARAM_COUNT; p++) {
        if (param_number_count(p) != 1)
            continue;
        const char *more = p == &param_table[PARAM_FRAME] ? ", \"frames\": 1e6" : "";
        request_parse(scratch_text("{\"%s\": %.17g%s}", p->name, p->max, more));
        if (!p->above_min)
            request_parse(scratch_text("%s=%.17f", p->name, p->min));
        double below = p->above_min ? p->min : nextafter(p->min, -INFINITY);
        const char *const bad[] = {
            scratch_text("%.17g", below),
            scratch_text("%.17g", nextafter(p->max, INFINITY)),
            "nan",
            "inf",
            "-infinity",
            "1e999",
            "",
            "one",
            "0x1",
            "1,1",
            "1x",
            "1e",
            "--1",
            "true",
        };
        char range[RANGE_TEXT_SIZE];
        param_range_text(p, range);
        for (size_t i = 0; i < COUNT_OF(bad); i++)
            request_expect_refusal(scratch_text("%s=%s", p->name, bad[i]), p->name, range);
    }
}

Test(request, every_parameter_refuses_values_of_the_wrong_json_type)
{
    static const char *const bad[] = {"null", "{}", "[[]]", "[\"1\"]", "NaN", "1e999", "-Infinity"};
    for (const struct param *p = param_table; p < param_table + PARAM_COUNT; p++) {
        for (size_t i = 0; i < COUNT_OF(bad); i++)
            request_expect_refusal(scratch_text("{\"%s\": %s}", p->name, bad[i]), p->name, p->name);
    }
    request_expect_refusal("{\"env\": \"\\\"{\", \"lights\": [{\"type\": \"point\", \"position\": "
                           "[0, 0, 0]}], \"fx\": NaN}",
                           "fx", "above 0");
    request_expect_refusal("{\"lights\": [{\"intensity\": NaN}]}", "", "line 1, column 29");
    request_expect_refusal("{\"scene\": 5}", "scene", "text");
    request_expect_refusal("{\"base_color\": 112233}", "base_color", "RRGGBB");
    request_expect_refusal("{\"width\": true}", "width", "whole number");
    request_expect_refusal("{\"width\": [640]}", "width", "whole number");
    request_expect_refusal("{\"width\": 4294967297}", "width", "8192");
}

Test(request, spellings_of_one_request_give_one_query)
{
    static const char *const groups[][4] = {
        {"width=640&mode=normals", "mode=NORMALS&width=640.0", "{\"mode\": 3, \"width\": 6.4e2}",
         "mode=3&width=640&format=png&yaw=-0&samples=1&scale=1,1,1"},
        {"azimuth=3.141592653589793", "azimuth=180deg", "{\"azimuth\": \"180DEG\"}"},
        {"light_color=ff8000&shadows=true", "shadows=1&light_color=%23FF8000",
         "{\"shadows\": true, \"light_color\": \"#ff8000\"}",
         "{\"light_color\":\"FF8000\",\"shadows\":1}"},
        {"target=1,2,-3&up=-z&scale=2", "target=1,+2,+-3&up=0,0,-1&scale=2,2,2",
         "{\"target\": [1, 2, -3], \"up\": \"-Z\", \"scale\": 2}"},
        {"pose=1,0,0,4,0,1,0,5,0,0,1,6", "pose=1,0,0,4,0,1,0,5,0,0,1,6,0,0,0,1",
         "{\"pose\": [[1,0,0,4],[0,1,0,5],[0,0,1,6],[0,0,0,1]]}"},
        {"scene=runs/a%20b%26c%2B%C3%A9..ply", "{\"scene\": \"runs/a b&c+\\u00e9..ply\"}"},
        {"background=transparent", "background=Transparent"},
        {"background=000000", "background=%23000000"},
    };
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        for (size_t j = 0; j < COUNT_OF(groups[i]) && groups[i][j]; j++)
            cr_expect_str_eq(request_spelling(groups[i][j]), groups[i][0], "%s gives %s",
                             groups[i][j], request_spelling(groups[i][j]));
}

Test(request, a_default_stays_in_the_query_where_naming_it_changes_the_picture)
{
    static const char *const queries[] = {"width=960",   "mode=combined", "azimuth=-0.6",
                                          "intensity=3", "roughness=0.4", "shadows=false"};
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        cr_expect_str_eq(request_spelling(queries[i]), queries[i]);
}

Test(request, random_numbers_come_back_exactly_from_the_query)
{
    uint64_t random = 1;
    for (int round = 0; round < 100; round++)
        for (const struct param *p = param_table; p < param_table + PARAM_COUNT; p++) {
            if (p->kind != KIND_NUMBER && p->kind != KIND_ANGLE)
                continue;
            double shrink = p->min > 0 ? 1 : pow(10, -random_below(&random, 30));
            double value = random_between(&random, p->min, p->max) * shrink;
            struct frame_request again =
                request_parse(request_spelling(scratch_text("{\"%s\": %.17g}", p->name, value)));
            cr_assert_eq(*(const double *)param_value(p, &again.params), value, "%s", p->name);
        }
}

Test(request, the_default_scene_is_named_only_where_none_is)
{
    struct error err;
    struct frame_request unnamed = request_parse("");
    struct frame_request named = request_parse("scene=b.ply");
    cr_assert(frame_request_finish(&unnamed, "a.ply", &err) &&
              frame_request_finish(&named, "a.ply", &err));
    cr_expect(param_given(&unnamed.params, PARAM_SCENE));
    cr_expect_str_eq(unnamed.params.scene, "a.ply");
    cr_expect_str_eq(named.params.scene, "b.ply");
}

Test(request, a_misspelt_name_gets_a_suggestion)
{
    static const char *const cases[][2] = {
        {"azimut", "azimuth"},          {"widht", "width"},    {"Width", "width"},
        {"rough", "roughness"},         {"shadow", "shadows"}, {"metalic", "metallic"},
        {"light-color", "light_color"}, {"envmap", "env"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        request_expect_refusal(scratch_text("%s=1", cases[i][0]), cases[i][0],
                               scratch_text("did you mean \"%s\"?", cases[i][1]));
    request_expect_refusal("zebra=1", "zebra", "frames, frame");
    request_expect_refusal("width%00x=1", "width?x", "unknown");
}

Test(request, faults_name_the_parameter_and_what_would_be_right)
{
    static const char *const cases[][3] = {
        {"width=1&width=1", "width", "more than once"},
        {"{\"yaw\": 1, \"width\": 2, \"yaw\": 1}", "yaw", "more than once"},
        {"{\"width\": 1,", "", "line 1, column 12"},
        {"{\"width\": 1,\n\"intensity\": 2,}", "", "line 2, column 16"},
        {"pitch=90.1deg", "pitch", "from -90deg to 90deg"},
        {"pitch=2", "pitch", "from -pi/2 to pi/2 radians"},
        {"{nope}", "", "not a JSON object"},
        {"width=1.5", "width", "whole number from 1 to 8192"},
        {"intensity=3deg", "intensity", "from 0 to 12"},
        {"azimuth=45", "azimuth", "45deg"},
        {"bits=12", "bits", "8 or 16"},
        {"mode=5", "mode", "captured"},
        {"format=0", "format", "jpeg"},
        {"shadows", "shadows", "true, false"},
        {"base_color=fff", "base_color", "RRGGBB"},
        {"background=red", "background", "transparent, env, slate"},
        {"target=1,2", "target", "3 numbers"},
        {"target=1,2,3,", "target", "3 numbers"},
        {"scale=1,0,1", "scale", "above 0"},
        {"up=0,0,0", "up", "not all 0"},
        {"crop=0,1,0,1,0,1", "crop", "y runs from 1 to 0"},
        {"pose=0,0,0,0,0,0,0,0,0,0,0,0", "pose", "rotation"},
        {"pose=1,1,0,0,0,1,0,0,0,0,1,0", "pose", "rotation"},
        {"pose=1,0,0,0,0,1,0,0,0,0,1,0,4,5,6,1", "pose", "by rows"},
        {"scene=", "scene", "text"},
        {"scene=a%00b", "scene", "NUL"},
        {"yaw=0&camera=0", "camera", "conflicts with yaw"},
        {"camera_name=a&camera=0", "camera_name", "conflicts with camera"},
        {"pose=1,0,0,0,0,1,0,0,0,0,1,0&distance=2", "pose", "conflicts with distance"},
        {"fov=1&fy=100", "fov", "conflicts with fy"},
        {"background=transparent&format=jpeg", "background", "jpeg"},
        {"background=env", "background", "env=studio"},
        {"yaw=0..1", "yaw", "needs frames"},
        {"pitch=0..2&frames=2", "pitch", "angle"},
        {"time=0...5&frames=2", "time", "two dots"},
        {"time=..1&frames=2", "time", "number"},
        {"frames=1..4", "frames", "cannot be a range"},
        {"frames=4&frame=4", "frame", "from 0 to 3"},
        {"frame=1", "frame", "needs frames"},
        {"crop=0,0,0,1,1,1..2,0,0,1,1,1&frames=2", "crop", "least corner"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        request_expect_refusal(cases[i][0], cases[i][1], cases[i][2]);
    request_expect_refusal(scratch_text("scene=%0*d", ID_SIZE, 0), "scene", "limit of 1023");
    request_parse("camera=0&target=1,2,3&fov=1&up=z&quality=5&format=npy&axes=opengl");
}

Test(request, a_body_may_have_a_byte_order_mark_and_is_bounded)
{
    struct frame_request request;
    struct error err;
    const char *body =
        scratch_text("\xef\xbb\xbf{\r\n\"width\": 7\r\n}%*s", REQUEST_JSON_LIMIT, "");
    frame_request_init(&request);
    cr_assert(frame_request_set_json(&request, body, REQUEST_JSON_LIMIT, &err), "%s", err.message);
    cr_expect_eq(request.params.width, 7);
    cr_expect_not(frame_request_set_json(&request, body, REQUEST_JSON_LIMIT + 1, &err));
    cr_expect_eq(err.kind, ERROR_TOO_LARGE);
    cr_expect_not(frame_request_set_json(&request, "[]", 2, &err));
    cr_expect_not(frame_request_set_json(&request, NULL, 0, &err));
    cr_expect_not(frame_request_set_json(&request, "{\"yaw\":1\0}", 10, &err));
}

Test(request, a_frame_of_a_sweep_is_the_equivalent_single_request)
{
    static const char *const cases[][2] = {
        {"azimuth=0..360deg&frames=8&frame=2", "azimuth=90deg"},
        {"yaw=180deg..900deg&frames=2&frame=1", "yaw=180deg"},
        {"yaw=-720deg..0&frames=2&frame=0", "yaw=0"},
        {"pitch=90deg..-90deg&frames=2&frame=0", "pitch=1.5707963267948966"},
        {"camera=0..96&frames=96&frame=95", "camera=95"},
        {"camera=0..2&frames=5&frame=2", "camera=0"},
        {"camera=9..0&frames=4&frame=3", "camera=3"},
        {"time=0..1&frames=10&frame=3", "time=0.3"},
        {"target=0,0,0..4,-8,2&scale=1..1,1,5&frames=4&frame=1", "target=1,-2,0.5&scale=1,1,2"},
        {"{\"exposure\": \"-2..2\", \"frames\": 4, \"frame\": 0}", "exposure=-2"},
        {"pose=1,0,0,0,0,1,0,0,0,0,1,0..1,0,0,2,0,1,0,0,0,0,1,0&frames=2&frame=1",
         "pose=1,0,0,1,0,1,0,0,0,0,1,0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(request_spelling(cases[i][0]), request_spelling(cases[i][1]),
                         "%s gives %s", cases[i][0], request_spelling(cases[i][0]));
    /* A turning pose stays a rotation, or its query would be refused. */
    request_parse(request_spelling(
        "pose=1,0,0,0,0,1,0,0,0,0,1,0..0,0,1,0,0,1,0,0,-1,0,0,0&frames=2&frame=1"));
}

Test(request, a_whole_sweep_keeps_its_ranges_and_counts_its_frames)
{
    const char *query = "width=10..50&time=0..1&frames=4";
    cr_expect_str_eq(request_spelling(query), query);
    struct frame_request request = request_parse(query);
    cr_expect(frame_request_is_sweep(&request));
    cr_assert_eq(frame_request_count(&request), 4);
    struct frame_params params;
    frame_request_at(&request, 3, &params);
    cr_expect(params.width == 40 && params.time == 0.75 && !param_given(&params, PARAM_FRAMES));
    request = request_parse(scratch_text("%s&frame=0", query));
    cr_expect_eq(frame_request_count(&request), 1);
}

Test(request, lights_read_alike_from_text_and_json_and_come_back_from_the_query)
{
    const char *lights =
        "[{\"type\":\"Spot\",\"position\":[0,4,0],\"target\":[0,0,0],\"outer_angle\":\"40deg\"},"
        "{\"intensity\":0.1,\"type\":\"point\",\"position\":[1,2,3],\"color\":\"123456\"},"
        "{\"type\":\"directional\",\"azimuth\":1},{\"type\":\"directional\",\"direction\":\"-y\"}]";
    const char *query = request_spelling(scratch_text("{\"lights\": %s}", lights));
    cr_expect_str_eq(request_spelling(scratch_text("lights=%s", lights)), query);
    cr_expect_str_eq(request_spelling(query), query);
    struct extra_lights read = request_parse(query).params.lights;
    cr_assert_eq(read.count, 4);
    cr_expect(read.items[0].type == LIGHT_SPOT && read.items[0].direction[1] < 0);
    cr_expect_float_eq(read.items[0].inner_angle, M_PI / 6, 1e-12);
    cr_expect(read.items[1].intensity == 0.1 && read.items[1].color.rgb[2] == 0x56);
    cr_expect(read.items[2].by_angles && read.items[2].azimuth == 1);
    expect_vector(read.items[3].direction, 0, -1, 0);
}

Test(request, a_bad_light_is_told_by_its_index)
{
    static const char *const cases[][2] = {
        {"7", "needs a type"},
        {"{\"type\":\"tube\"}", "directional, point, spot, area"},
        {"{\"type\":\"area\",\"position\":[0,0,0],\"direction\":\"x\"}", "needs a size"},
        {"{\"type\":\"area\",\"position\":[0,0,0],\"size\":1}", "a direction or a target"},
        {"{\"type\":\"point\",\"position\":[0,0,0],\"size\":[1,2]}", "two sizes"},
        {"{\"type\":\"directional\",\"azimuth\":0,\"size\":\"61deg\"}", "at most 60deg"},
        {"{\"type\":\"point\"}", "needs a position"},
        {"{\"type\":\"point\",\"postion\":[0,0,0]}", "did you mean \"position\""},
        {"{\"type\":\"point\",\"position\":[0,0,0],\"azimuth\":1}", "has no azimuth"},
        {"{\"type\":\"directional\"}", "either a direction"},
        {"{\"type\":\"directional\",\"azimuth\":1,\"direction\":\"x\"}", "either a direction"},
        {"{\"type\":\"directional\",\"azimuth\":1,\"intensity\":-1}", "intensity must be"},
        {"{\"type\":\"spot\",\"position\":[1,1,1],\"target\":[1,1,1]}", "must differ"},
        {"{\"type\":\"spot\",\"position\":[1,1,1],\"direction\":\"x\",\"inner_angle\":1}",
         "not exceed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *query =
            scratch_text("lights=[{\"type\":\"directional\",\"azimuth\":0},%s]", cases[i][0]);
        request_expect_refusal(query, "lights", cases[i][1]);
        request_expect_refusal(query, "lights", "lights[1]");
    }
    request_expect_refusal("lights=[{},{},{},{},{},{},{},{},{}]", "lights", "up to 8");
    request_expect_refusal("lights=[", "lights", "JSON");
}
