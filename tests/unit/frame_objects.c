#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "renderer/params/rules.h"
#include "server/schedule/object_scenes.h"
#include "tests/support/requests.h"
#include "tests/support/scratch.h"

TestSuite(objects, .timeout = 60);

static const struct scene_info capture = {.kind = SCENE_FILE, .header.up = {0, 0, 1}, .radius = 1};

Test(objects, they_read_alike_from_text_and_json_and_come_back_from_the_query)
{
    const char *list = request_quoted(
        "[{'yaw':'90deg','scene':'a,\\'b\\\\ \\u00e9\\n.ply','position':'1,2,0.1'},"
        "{'scene':'b','matrix':[[0,-2,0,7],[1,0,0.5,8],[0,0,-3,9],[0,0,0,1]],'albedo_scale':2,"
        "'crop':[0,0,0,1,1,1],'base_color':'123456','roughness':0.5,'metallic':1,'specular':0,"
        "'delight':0.25},{'scene':'b','scale':3}]");
    const char *query = request_spelling(scratch_text("{\"objects\": %s}", list));
    cr_expect_str_eq(request_spelling(scratch_text("objects=%s", list)), query);
    cr_expect_str_eq(request_spelling(query), query);

    struct frame_request request = request_parse(query);
    const struct objects *objects = &request.params.objects;
    const struct object *items = objects->items;
    cr_assert_eq(objects->count, 3);
    cr_expect_str_eq(objects_scene_id(objects, 0), "a,\"b\\ \xc3\xa9\n.ply");
    cr_expect(items[0].yaw == M_PI / 2 && items[0].scale == 1 && items[0].position[2] == 0.1);
    cr_expect_arr_eq(items[1].matrix, ((double[]){0, -2, 0, 7, 1, 0, 0.5, 8, 0, 0, -3, 9}),
                     sizeof items[1].matrix);
    expect_vector(items[1].albedo_scale, 2, 2, 2);
    cr_expect(items[1].base_color.rgb[2] == 0x56 && items[1].delight == 0.25);
    cr_expect(items[2].id == items[1].id && items[2].yaw == 0 && items[2].scale == 3);
    cr_expect_not(object_gives(&items[2], OBJECT_POSITION));
    cr_expect_str_eq(request_spelling(request_quoted("objects=[{'scene':'b'}]")),
                     request_spelling(request_quoted("objects=[{'scene':'b','yaw':0,'scale':1}]")));
}

Test(objects, a_bad_one_is_told_by_its_index_and_field)
{
    static const char *const cases[][2] = {
        {"7", "an object needs a scene"},
        {"{'yaw':1}", "an object needs a scene"},
        {"{'scene':''}", "scene must be text"},
        {"{'scene':'a','postion':[0,0,0]}", "unknown parameter \"postion\"; did you mean"},
        {"{'scene':'a','scale':0}", "scale must be"},
        {"{'scene':'a','scale':[1,2,3]}", "scale must be"},
        {"{'scene':'a','yaw':90}", "yaw must be"},
        {"{'scene':'a','roughness':0}", "roughness must be"},
        {"{'scene':'a','crop':[0,1,0,1,0,1]}", "crop must be"},
        {"{'scene':'a','yaw':0,'matrix':'1,0,0,0,0,1,0,0,0,0,1,0'}", "matrix conflicts with yaw"},
        {"{'scene':'a','matrix':'1,0,0,0,1,0,0,0,1'}", "matrix must be"},
        {"{'scene':'a','matrix':'1,0,0,0,0,1,0,0,0,0,1,0,4,5,6,1'}", "matrix must be"},
        {"{'scene':'a','matrix':'0,0,0,0,0,0,0,0,0,0,0,0'}", "matrix must be"},
        {"{'scene':'a','matrix':'.1,.2,.3,0,.4,.5,.6,0,.7,.8,.9,0'}", "matrix must be"},
        {"{'scene':'a','matrix':'1e9,0,0,0,0,1e9,0,0,0,0,1e9,0'}", "matrix must be"},
        {"{'scene':'a','matrix':'1e-9,0,0,0,0,1e-9,0,0,0,0,1e-9,0'}", "matrix must be"},
        {"{'scene':'a','matrix':'1e5,0,0,0,0,1,0,0,0,0,1e-5,0'}", "matrix must be"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        request_expect_refusal(
            request_quoted(scratch_text("objects=[{'scene':'a'},%s]", cases[i][0])), "objects",
            scratch_text("objects[1]: %s", cases[i][1]));
}

/* Members that name scenes from `first` on, by ids of this length. */
static const char *members(int first, int count, int id_length)
{
    const char *text = "";
    for (int i = first; i < first + count; i++)
        text = scratch_text("%s,{\"scene\":\"%0*d\"}", text, id_length, i);
    return text + 1;
}

Test(objects, their_number_and_their_ids_are_bounded)
{
    request_parse(scratch_text("objects=[%s]", members(0, OBJECT_LIMIT, 127)));
    request_expect_refusal(scratch_text("objects=[%s]", members(0, OBJECT_LIMIT, 128)), "objects",
                           "objects[63]: scene: the ids");
    request_expect_refusal(scratch_text("objects=[%s]", members(0, OBJECT_LIMIT + 1, 1)), "objects",
                           "up to 64");
}

Test(objects, only_a_material_of_theirs_relights_a_capture)
{
    const char *plain = request_quoted("objects=[{'scene':'a','yaw':1,'crop':'0,0,0,1,1,1'}]");
    const char *metal = request_quoted("objects=[{'scene':'a'},{'scene':'a','metallic':1}]");
    cr_expect_eq(request_resolve(plain, &capture, NULL).params.mode, MODE_CAPTURED);
    cr_expect_eq(request_resolve(metal, &capture, NULL).params.mode, MODE_COMBINED);
}

Test(objects, a_request_takes_those_of_a_view_unless_it_has_a_list)
{
    struct frame_request view = request_parse(request_quoted("objects=[{'scene':'a'}]"));
    struct frame_request plain = request_parse(""), emptied = request_parse("objects=[]");
    params_take_pinned(&plain.params, &view.params);
    params_take_pinned(&emptied.params, &view.params);
    cr_assert_eq(plain.params.objects.count, 1);
    cr_expect_str_eq(objects_scene_id(&plain.params.objects, 0), "a");
    cr_expect_eq(emptied.params.objects.count, 0);
    cr_expect_str_eq(request_spelling("objects=[]"), "objects=%5B%5D");
}

Test(objects, a_request_lists_each_scene_that_it_draws_once_and_bounds_each_frames_splats)
{
    struct frame_request request = request_parse(request_quoted(
        "{'objects':[{'scene':'unused'}],'keys':[{'objects':[{'scene':'a'},{'scene':'b'}]},"
        "{'objects':[{'scene':'b'},{'scene':'b'},{'scene':'b'},{'scene':'c'}]}]}"));
    struct object_scenes scenes;
    struct error err;
    cr_assert(object_scenes_list(&scenes, &request, &err));
    cr_assert_eq(scenes.count, 3);
    const struct placed_scene *last = &scenes.items[2];
    cr_expect(strcmp(last->id, "c") == 0 && last->first.key == 1 && last->first.index == 3);

    scenes.items[0].splats = scenes.items[1].splats = SPLAT_LIMIT;
    cr_expect(object_scenes_check_splats(&scenes, &request, SPLAT_LIMIT, &err));
    cr_expect_eq(scenes.most_splats, 4 * SPLAT_LIMIT);
    scenes.items[2].splats = 1;
    cr_expect_not(object_scenes_check_splats(&scenes, &request, SPLAT_LIMIT, &err));
    cr_expect(err.kind == ERROR_INVALID && strstr(err.message, "keys[1]: the scene and its"));
    object_scenes_free(&scenes);
    frame_request_free(&request);
}

Test(objects, a_requests_scenes_are_bounded)
{
    const char *keys = "{}";
    for (int first = 0; first <= OBJECT_SCENE_LIMIT; first += OBJECT_LIMIT)
        keys = scratch_text("%s,{\"objects\":[%s]}", keys, members(first, OBJECT_LIMIT, 1));
    struct frame_request request = request_parse(scratch_text("keys=[%s]", keys));
    struct object_scenes scenes;
    struct error err;
    cr_expect_not(object_scenes_list(&scenes, &request, &err));
    cr_expect(strstr(err.message, "keys[5]: objects[0]: a request's objects"), "%s", err.message);
    object_scenes_free(&scenes);
    frame_request_free(&request);
}
