#include <criterion/criterion.h>
#include <pthread.h>

#include "renderer/base/numbers.h"
#include "tests/support/fixture.h"
#include "tests/support/pictures.h"
#include "tests/support/rig.h"

#define SIZE "width=96&height=64&"

enum { THREADS = 4 };

TestSuite(repeatability, .init = rig_open, .fini = rig_close, .timeout = 600);

#define UNSHADOWED SIZE "shadows=0&"

/* With pitch=0, most splats are at one depth. Neighbours differ in one parameter, so that a cache
 * key that missed it would hand over the wrong layer. */
static const char *const unshadowed_queries[] = {
    SIZE "pitch=0",
    SIZE "pitch=0&format=npy",
    "pitch=0&width=9&height=5",
    UNSHADOWED "pitch=0&azimuth=1&shading=splat",
    UNSHADOWED "pitch=0&azimuth=1",
    UNSHADOWED "pitch=0&azimuth=-1&light_color=ff8040",
    UNSHADOWED "pitch=0&roughness=0.2&metallic=1&base_color=4080ff",
    UNSHADOWED "pitch=0&azimuth=1&exposure=1&tonemap=agx",
    UNSHADOWED "pitch=0&mode=depth&format=npy",
    UNSHADOWED "azimuth=1",
    UNSHADOWED "azimuth=1&yaw=0.3",
    UNSHADOWED "azimuth=1&fov=0.5",
    UNSHADOWED "azimuth=1&cx=20",
    UNSHADOWED "azimuth=1&up=x",
    UNSHADOWED "azimuth=1&distance=2&near=2",
    UNSHADOWED "azimuth=1&distance=2",
    UNSHADOWED "azimuth=1&time=0.1",
    UNSHADOWED "azimuth=1&scale=1,0.5,1",
    UNSHADOWED "azimuth=1&scale=1,0.5,1&wrong_normals=1",
    UNSHADOWED "azimuth=1&antialias=1",
    UNSHADOWED "azimuth=1&samples=2",
    UNSHADOWED "azimuth=1&crop=0,-1,-1,1,1,1",
};

static const char *const shadowed_queries[] = {
    UNSHADOWED "azimuth=1",
    SIZE "azimuth=1&shadows=1",
    SIZE "azimuth=1&shadows=1&roughness=0.9",
    SIZE "azimuth=1&shadows=1&shadow_range=1.2",
    SIZE "azimuth=1&shadows=1&crop=0,-1,-1,1,1,1",
    SIZE "azimuth=1.3&shadows=1",
    SIZE "azimuth=1.3&light_size=0.3",
    SIZE "azimuth=1.3&light_size=0.3&bounces=1",
    SIZE "azimuth=1.3&light_size=0.3&bounces=1&base_color=ffffff",
};

/* Enough to split a tile's list, and few enough for the coarsest transport. */
enum { MANY_SPLATS = 5000, FEW_SPLATS = 1100 };

struct queries {
    const char *const *items;
    size_t count;
};

/* A sheet, and a wall at its side: light that left the sheet alone would never come back. */
static struct cloud corner_cloud(uint32_t count, uint64_t seed)
{
    struct cloud cloud = cloud_random(count, 0.1 * sqrt((double)MANY_SPLATS / count), seed);
    for (uint32_t i = 0; i < cloud.header.count; i++) {
        float *position = cloud.splats[i].position;
        bool is_wall = i % 4 == 0;
        position[2] = is_wall ? (position[0] + 1) / 2 : 0;
        position[0] = is_wall ? -1 : position[0];
        if (i % 10 == 9)
            memcpy(position, cloud.splats[i - 1].position, sizeof(float[3]));
    }
    return cloud;
}

static struct image lasting_copy(struct image image)
{
    image.data.data = memcpy(fixture_alloc(image.data.size), image.data.data, image.data.size);
    return image;
}

/* Each from a scene of its own, of which no cache can hold anything. */
static const struct image *draw_afresh(const struct cloud *cloud, struct queries queries)
{
    struct image *images = fixture_alloc(queries.count * sizeof *images);
    for (size_t i = 0; i < queries.count; i++) {
        struct rig_scene scene = rig_upload(cloud);
        images[i] = lasting_copy(rig_draw(&scene, "%s", queries.items[i]));
        for (size_t earlier = 0; earlier < i; earlier++)
            cr_expect_not(pictures_are_equal(&images[i], &images[earlier]), "%s equals %s",
                          queries.items[i], queries.items[earlier]);
    }
    return images;
}

struct traffic {
    pthread_t thread;
    const struct rig_scene *scene, *other;
    struct queries queries;
    const struct image *fresh;
    size_t first;
};

static void *draw_all(void *context)
{
    const struct traffic *traffic = context;
    struct queries queries = traffic->queries;
    for (size_t turn = 0; turn < queries.count; turn++) {
        size_t i = (traffic->first + turn) % queries.count;
        if (traffic->other && turn % 4 == 0)
            rig_draw(traffic->other, "%s", queries.items[i]);
        struct image image = rig_draw(traffic->scene, "%s", queries.items[i]);
        cr_expect(pictures_are_equal(&image, &traffic->fresh[i]), "%s", queries.items[i]);
    }
    return NULL;
}

/* Across a restart, from the cache, and among traffic. */
static void expect_same_bytes(uint32_t splats, struct queries queries)
{
    struct cloud cloud = corner_cloud(splats, 1);
    const struct image *fresh = draw_afresh(&cloud, queries);
    rig_close();
    rig_open();

    struct rig_scene scene = rig_upload(&cloud);
    struct traffic alone = {.scene = &scene, .queries = queries, .fresh = fresh};
    draw_all(&alone);
    cr_expect_gt(renderer_status(rig_renderer()).cache_hits, 0);

    struct cloud other_cloud = corner_cloud(splats, 2);
    struct rig_scene other = rig_upload(&other_cloud);
    struct traffic traffic[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        traffic[i] = alone;
        traffic[i].other = &other;
        traffic[i].first = 3 * i;
        cr_assert_eq(pthread_create(&traffic[i].thread, NULL, draw_all, &traffic[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(traffic[i].thread, NULL);
}

Test(repeatability, a_frame_keeps_its_bytes_across_a_restart_from_the_cache_and_among_traffic)
{
    expect_same_bytes(MANY_SPLATS,
                      (struct queries){unshadowed_queries, COUNT_OF(unshadowed_queries)});
}

Test(repeatability, so_does_a_frame_with_shadows)
{
    expect_same_bytes(FEW_SPLATS, (struct queries){shadowed_queries, COUNT_OF(shadowed_queries)});
}

Test(repeatability, a_change_of_light_material_or_display_needs_no_new_layer)
{
    struct cloud cloud = corner_cloud(FEW_SPLATS, 3);
    struct rig_scene scene = rig_upload(&cloud);
    static const char *const changes[] = {
        "azimuth=2",         "elevation=1",   "light_color=ff0000",     "roughness=0.9",
        "base_color=808080", "mode=specular", "metallic=1&exposure=-2", "intensity=1&tonemap=aces",
    };
    rig_draw(&scene, UNSHADOWED "azimuth=1");
    struct renderer_status before = renderer_status(rig_renderer());
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        rig_draw(&scene, UNSHADOWED "%s", changes[i]);
    struct renderer_status after = renderer_status(rig_renderer());
    cr_expect_eq(after.cache_misses, before.cache_misses);
    cr_expect_eq(after.cache_hits, before.cache_hits + COUNT_OF(changes));
}

/* Workgroups number a transport's parts in whatever order they run. At this range some faint
 * splats lie far from any surface, and floats show the least difference in their light. */
Test(repeatability, each_preparation_of_a_scene_gives_the_same_light)
{
    const char *query = SIZE "mode=occlusion&shadow_range=1.2&format=npy";
    struct cloud cloud = corner_cloud(MANY_SPLATS, 1);
    struct rig_scene scene = rig_upload(&cloud);
    struct image first = rig_draw(&scene, "%s", query);
    for (int i = 0; i < 2; i++) {
        scene = rig_upload(&cloud);
        struct image again = rig_draw(&scene, "%s", query);
        cr_expect(pictures_are_equal(&again, &first));
    }
}
