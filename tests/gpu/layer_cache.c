#include <criterion/criterion.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "renderer/draw/layer_cache.h"
#include "tests/support/fixture.h"

/* The cache takes a quarter of the budget. */
#define LAYER_SIZE (64 * KIB)
enum { LAYERS_THAT_FIT = 16 };

static struct gpu *gpu;
static struct layer_cache *cache;
static struct error err;

static void open_cache(void)
{
    gpu = fixture_gpu(4 * LAYER_SIZE * LAYERS_THAT_FIT);
    cache = layer_cache_create(gpu, &err);
    cr_assert_not_null(cache);
}

static void close_cache(void)
{
    layer_cache_destroy(cache);
    cr_expect_eq(gpu_memory_used(gpu), 0);
    gpu_destroy(gpu);
}

static struct layer_lease lease_view(uint64_t scene, int view)
{
    struct bytes key = {.data = (uint8_t *)&view, .size = sizeof view};
    struct layer_lease lease;
    cr_assert(layer_cache_lease(cache, scene, &key, LAYER_SIZE, &lease, &err), "%s", err.message);
    return lease;
}

/* Returns whether it was a hit. */
static bool draw_view(uint64_t scene, int view)
{
    struct layer_lease lease = lease_view(scene, view);
    bool hit = lease.is_drawn;
    lease.is_drawn = true;
    layer_cache_give_back(cache, &lease);
    return hit;
}

TestSuite(layer_cache, .init = open_cache, .fini = close_cache, .timeout = 30);

Test(layer_cache, only_a_finished_layer_of_the_same_scene_and_view_is_a_hit)
{
    struct layer_lease unfinished = lease_view(1, 0), beside_it = lease_view(1, 0);
    cr_expect_not(beside_it.is_drawn);
    cr_expect_neq(beside_it.address, unfinished.address);
    layer_cache_give_back(cache, &unfinished);
    layer_cache_give_back(cache, &beside_it);
    cr_expect_not(draw_view(1, 0));
    cr_expect(draw_view(1, 0));
    cr_expect_not(draw_view(1, 1));
    cr_expect_not(draw_view(2, 0));
}

Test(layer_cache, a_moving_camera_pushes_out_nobody_and_stops_allocating)
{
    for (int user = 0; user < 8; user++)
        cr_expect_neq(draw_view(1, user), draw_view(1, user));
    for (int step = 0; step < 1000; step++)
        draw_view(2, step);
    cr_expect_leq(layer_cache_counts(cache).bytes, 12 * LAYER_SIZE);
    for (int user = 0; user < 8; user++)
        cr_expect(draw_view(1, user));
}

Test(layer_cache, a_slow_slider_gets_in_beside_a_fast_camera)
{
    bool hit = false;
    for (int tick = 0; tick < 3; tick++) {
        hit = draw_view(1, 0);
        for (int step = 0; step < 30; step++)
            draw_view(2, 30 * tick + step);
    }
    cr_expect(hit);
}

Test(layer_cache, it_is_bounded_and_never_frees_a_layer_in_use)
{
    draw_view(1, -1);
    struct layer_lease held = lease_view(1, -1);
    for (int view = 0; view < 200; view++) {
        draw_view(1, view);
        draw_view(1, view);
        cr_assert_leq(gpu_memory_used(gpu), LAYERS_THAT_FIT * LAYER_SIZE);
    }
    layer_cache_drop_unused_since(cache, clock_ms());
    cr_expect_not(layer_cache_evict(cache));
    cr_expect_eq(layer_cache_counts(cache).bytes, LAYER_SIZE);
    layer_cache_give_back(cache, &held);
    cr_expect(draw_view(1, -1));
    layer_cache_drop_scene(cache, 1);
    cr_expect_eq(gpu_memory_used(gpu), 0);
}
