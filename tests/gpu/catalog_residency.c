#include <criterion/criterion.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "tests/support/scratch.h"
#include "tests/support/served.h"

/* Two scenes of this many splats fit in the budget, and three do not. */
enum { BUDGET = 2 * MIB, SPLATS = 22000 };

static struct catalog *catalog;
static struct renderer *renderer;

static void attach(uint64_t budget)
{
    struct error err = {0};
    renderer = renderer_create(&(struct gpu_options){.device = getenv("RELIGHTD_DEVICE"),
                                                     .memory_budget = budget,
                                                     .reclaim = catalog_reclaim,
                                                     .context = catalog},
                               &err);
    cr_assert_not_null(renderer, "%s", err.message);
    catalog_attach(catalog, renderer);
}

static void start(uint64_t budget)
{
    for (uint32_t i = 0; i < 3; i++)
        served_ply(scratch_text("runs/%c.ply", 'a' + i), SPLATS + i);
    catalog = SERVE("runs");
    attach(budget);
}

static void stop(void)
{
    catalog_destroy(catalog);
    cr_expect_eq(renderer_status(renderer).memory_used, 0);
    renderer_destroy(renderer);
}

TestSuite(catalog_residency, .timeout = 60, .fini = stop);

static uint32_t use(const char *id)
{
    struct catalog_hold hold = served_hold(catalog, DRAWING(id));
    cr_assert_not_null(hold.scene);
    uint32_t count = hold.info->count;
    catalog_release(catalog, &hold);
    return count;
}

static uint64_t loads(void)
{
    return catalog_counters(catalog).loads;
}

Test(catalog_residency, the_least_recently_used_scene_goes_first)
{
    start(BUDGET);
    use("runs/a.ply");
    use("runs/b.ply");
    use("runs/a.ply");
    served_count(catalog, "runs/b.ply");
    use("runs/c.ply");
    use("runs/a.ply");
    served_count(catalog, "runs/b.ply");
    cr_expect_eq(loads(), 3);
    cr_expect_eq(use("runs/b.ply"), SPLATS + 1);
    cr_expect_eq(loads(), 4);
    cr_expect_eq(catalog_counters(catalog).evictions, 2);
}

Test(catalog_residency, what_could_never_fit_evicts_nothing_and_is_refused_once)
{
    start(BUDGET);
    served_ply("runs/huge.ply", 3 * SPLATS);
    use("runs/a.ply");
    for (int i = 0; i < 3; i++)
        served_expect_error(catalog, DRAWING("runs/huge.ply"), ERROR_MEMORY, "--gpu-memory");
    use("runs/a.ply");
    cr_expect_eq(loads(), 2);
    cr_expect_eq(served_count(catalog, "runs/huge.ply"), 3 * SPLATS);
}

Test(catalog_residency, asking_about_a_scene_uploads_it_only_into_spare_room)
{
    start(BUDGET);
    served_count(catalog, "runs/a.ply");
    use("runs/a.ply");
    use("runs/b.ply");
    served_count(catalog, "runs/c.ply");
    cr_expect_eq(loads(), 3);
    cr_expect_eq(catalog_counters(catalog).evictions, 0);
}

static void *release_soon(void *hold)
{
    usleep(100 * 1000);
    catalog_release(catalog, hold);
    return NULL;
}

Test(catalog_residency, a_load_waits_for_a_frame_to_let_go)
{
    start(BUDGET);
    struct catalog_hold a = served_hold(catalog, DRAWING("runs/a.ply"));
    struct catalog_hold b = served_hold(catalog, DRAWING("runs/b.ply"));
    cr_expect_not(catalog_reclaim(catalog));
    pthread_t thread;
    pthread_create(&thread, NULL, release_soon, &b);
    use("runs/c.ply");
    pthread_join(thread, NULL);
    catalog_release(catalog, &a);
    use("runs/a.ply");
    cr_expect_eq(loads(), 3);
}

Test(catalog_residency, idle_scenes_are_released_unless_held)
{
    start(BUDGET);
    use("runs/a.ply");
    struct catalog_hold hold = served_hold(catalog, DRAWING("runs/b.ply"));
    catalog_trim(catalog, 3600e3);
    cr_expect_eq(catalog_counters(catalog).resident_scenes, 2);
    catalog_trim(catalog, 0);
    cr_expect_eq(catalog_counters(catalog).resident_scenes, 1);
    catalog_release(catalog, &hold);
    catalog_trim(catalog, 0);
    cr_expect_eq(renderer_status(renderer).memory_used, 0);
    cr_expect_eq(use("runs/a.ply"), SPLATS);
}

Test(catalog_residency, a_prefetch_is_read_once_and_then_at_hand)
{
    served_ply("a.ply", 3);
    catalog = SERVE("a.ply");
    catalog_prefetch(catalog, &DRAWING(NULL));
    attach(BUDGET);
    while (loads() == 0)
        usleep(1000);
    struct catalog_hold hold = served_hold(catalog, DRAWING(NULL));
    cr_expect_str_eq(hold.scene_id, "a.ply");
    catalog_release(catalog, &hold);
    cr_expect_eq(loads(), 1);
}

Test(catalog_residency, a_half_written_file_never_replaces_the_good_one_in_memory)
{
    served_ply("runs/a.ply", 5);
    served_ply("runs/t/point_cloud/iteration_1/point_cloud.ply", 5);
    served_splat("runs/growing.splat", 5);
    catalog = SERVE("runs");
    attach(BUDGET);
    const char *ids[] = {"runs/growing.splat", "runs/a.ply", "runs/t"};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        use(ids[i]);
    served_ply("runs/a.ply", 90);
    served_ply("runs/t/point_cloud/iteration_2/point_cloud.ply", 90);
    cr_assert(scratch_run("truncate -s 900 runs/a.ply runs/t/*/iteration_2/*"));
    served_settle();
    cr_assert(scratch_run("add() { head -c 32 runs/growing.splat >>runs/growing.splat; }; add; "
                          "{ until [ -e seen ]; do add || exit; sleep 0.1; done; rm seen; } &"));
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        cr_expect_eq(use(ids[i]), 5, "%s", ids[i]);
        cr_expect(strstr(served_member(catalog, ids[i], "notice"), "incomplete"), "%s", ids[i]);
    }
    cr_assert(scratch_run("touch seen; while [ -e seen ]; do sleep 0.02; done"));

    served_ply("runs/a.ply", 90);
    served_splat("runs/growing.splat", 90);
    served_settle();
    cr_expect_eq(use("runs/a.ply"), 90);
    cr_expect_eq(use("runs/growing.splat"), 90);
    while (catalog_reclaim(catalog))
        continue;
    cr_expect_eq(use("runs/t"), 5);
}

Test(catalog_residency, a_file_that_is_rewritten_without_a_pause_is_followed)
{
    served_ply("runs/a.ply", 5);
    served_splat("runs/a.splat", 5);
    catalog = SERVE("runs");
    attach(BUDGET);
    use("runs/a.ply");
    use("runs/a.splat");
    for (uint32_t count = 6; count < 12; count++) {
        usleep(400 * 1000);
        served_ply("runs/a.ply", count);
        served_splat("runs/a.splat", 20 - count);
        use("runs/a.ply");
        use("runs/a.splat");
    }
    cr_expect_gt(use("runs/a.ply"), 6);
    cr_expect_gt(use("runs/a.splat"), 5);
}

Test(catalog_residency, a_hold_outlives_a_change_of_its_files)
{
    served_ply("runs/a.ply", 5);
    served_hdr("runs/a.hdr", 100);
    served_hdr("runs/copy.hdr", 100);
    catalog = SERVE("runs");
    attach(0);
    struct catalog_query query = {.scene = "runs/a.ply", .env = "runs/a.hdr"};
    struct catalog_hold before = served_hold(catalog, query);
    served_ply("runs/a.ply", 6);
    served_hdr("runs/a.hdr", 200);
    served_settle();
    struct catalog_hold after = served_hold(catalog, query);
    query.env = "runs/copy.hdr";
    struct catalog_hold copy = served_hold(catalog, query);
    cr_expect(before.info->count == 5 && after.info->count == 6);
    cr_expect(before.scene != after.scene && before.env != after.env);
    cr_expect_str_neq(before.env_version, after.env_version);
    cr_expect_str_eq(before.env_version, copy.env_version);
    catalog_release(catalog, &before);
    catalog_release(catalog, &after);
    catalog_release(catalog, &copy);
    query.env = "runs/a.ply";
    served_expect_error(catalog, query, ERROR_NOT_FOUND, "no environment map");
}

static atomic_uint faults;

static void *take_turns(void *argument)
{
    unsigned seed = *(unsigned *)argument;
    for (int round = 0; round < 25; round++) {
        uint32_t which = (uint32_t)rand_r(&seed) % 3;
        char id[] = "runs/a.ply";
        id[5] = (char)('a' + which);
        struct catalog_hold hold;
        struct error err;
        if (!catalog_acquire_wait(catalog, &DRAWING(id), NULL, &hold, &err) ||
            hold.info->count != SPLATS + which)
            faults++;
        catalog_release(catalog, &hold);
        if (round % 8 == 0)
            catalog_trim(catalog, 0);
    }
    return NULL;
}

Test(catalog_residency, many_threads_share_a_budget_that_is_too_small)
{
    start(BUDGET / 2);
    pthread_t threads[6];
    unsigned seeds[] = {1, 2, 3, 4, 5, 6};
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, take_turns, &seeds[i]);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    cr_expect_eq(faults, 0);
}
