#include <criterion/criterion.h>

#include "renderer/plan/plan.h"
#include "tests/support/requests.h"

TestSuite(frame_plan, .timeout = 10);

static struct frame_plan plan_of_capture(const char *query)
{
    static const struct scene_info capture = {
        .kind = SCENE_FILE, .header.up = {0, 1, 0}, .radius = 1};
    static struct frame frame;
    frame = request_resolve(query, &capture, NULL);
    struct frame_plan plan;
    frame_plan_make(&frame, &(struct plan_sources){.info = &capture}, &plan);
    return plan;
}

Test(frame_plan, a_plain_capture_is_one_layer_that_is_its_pixels_and_needs_nothing_derived)
{
    struct frame_plan plan = plan_of_capture("mode=captured");
    cr_assert_eq(plan.layer_count, 1);
    cr_expect_eq(plan.layers[0].kind, LAYER_CAPTURED);
    cr_expect(frame_plan_layer_is_pixels(&plan, 0));
    for (int kind = 0; kind < DERIVED_KIND_COUNT; kind++)
        cr_expect_not(plan.instances[0].needs[kind]);
}

Test(frame_plan, supersampling_enlarges_the_layer_and_not_the_output)
{
    struct frame_plan plan = plan_of_capture("mode=captured&width=100&height=50&samples=3");
    cr_expect_eq(plan.layers[plan.output.layer].camera.width, 300);
    cr_expect_eq(plan.output.image.width, 100);
    cr_expect_not(plan.output.is_its_layer);
}

Test(frame_plan, a_casting_light_has_a_shadow_layer_before_the_layer_that_reads_it)
{
    struct frame_plan plan = plan_of_capture("mode=combined&shading=splat&shadows=true");
    int shadow = plan.lights[0].shadow_layer;
    cr_assert_neq(shadow, NO_LAYER);
    cr_expect_eq(plan.layers[shadow].kind, LAYER_SHADOW);
    cr_expect_lt((unsigned)shadow, plan.output.layer);
    cr_expect(plan.layers[plan.output.layer].inputs >> shadow & 1);
    cr_expect(plan.instances[0].needs[DERIVED_NORMALS]);
    cr_expect_eq(plan_of_capture("mode=combined&shadows=false").lights[0].shadow_layer, NO_LAYER);
}

static int splatting_of(const char *query)
{
    struct frame_plan plan = plan_of_capture(query);
    return frame_plan_splatting(&plan);
}

Test(frame_plan, a_captures_estimated_materials_share_the_splatting_of_its_lit_modes)
{
    cr_expect_eq(splatting_of("mode=base_color"), splatting_of("mode=combined"));
    cr_expect_neq(splatting_of("mode=base_color"), splatting_of("mode=depth"));
    cr_expect_eq(splatting_of("mode=base_color&shadows=false"), splatting_of("mode=depth"));
    cr_expect_neq(splatting_of("mode=shadow"), splatting_of("mode=combined"));
    cr_expect_neq(splatting_of("mode=captured"), splatting_of("mode=object"));
}

Test(frame_plan, captured_colours_share_the_splatting_of_the_geometry)
{
    cr_expect_eq(splatting_of("mode=captured&format=npy"), splatting_of("mode=depth&format=npy"));
    cr_expect_neq(splatting_of("mode=captured&format=npy"), splatting_of("mode=combined"));
}

Test(frame_plan, a_ground_keeps_captured_colours_out_of_a_job_with_no_transport)
{
    /* With no light that casts, it has no other layer. */
    struct frame_plan plan = plan_of_capture("mode=captured&format=npy&ground=true&intensity=0");
    cr_assert(plan.layer_count == 1 && plan.instances[0].needs[DERIVED_TRANSPORT]);
    cr_expect_not(frame_plan_only_shades_captured(&plan));
}
