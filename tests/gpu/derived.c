/* The store of derived data, with a builder that the test holds back. */
#include "renderer/resources/derived.h"

#include <criterion/criterion.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "tests/support/fixture.h"
#include "tests/support/pacing.h"

#define DATA_SIZE (64 * KIB)

static struct gpu *gpu;
static struct memory_ledger ledger = MEMORY_LEDGER_EMPTY;
static struct derived_store *store;
static struct gpu_scene scene;
static atomic_uint builds, slices;
static atomic_bool is_held_back, fails_once;

static void open_store(void)
{
    struct error err;
    gpu = fixture_gpu(0);
    store = derived_store_create(gpu, &ledger, &err);
}

static void close_store(void)
{
    derived_store_destroy(store);
    cr_expect_eq(gpu_memory_used(gpu), 0);
    gpu_destroy(gpu);
}

TestSuite(derived, .init = open_store, .fini = close_store, .timeout = 60);

static uint64_t memory_needed(const struct scene_info *info, const void *key)
{
    (void)info, (void)key;
    return 2 * DATA_SIZE;
}

static bool build_key(struct build *build, struct error *err)
{
    if (!build_keep(build, DATA_SIZE, err) ||
        !build_scratch(build, GPU_MEMORY_DEVICE, DATA_SIZE, err))
        return false;
    build->progress->total = 4;
    build->progress->done = 1;
    for (builds++; is_held_back; slices++) {
        usleep(200);
        if (!job_submit(&build->job, err))
            return false;
    }
    *(double *)build->layout = *(const double *)build->key;
    return !atomic_exchange(&fails_once, false) || error_set(err, ERROR_SYSTEM, "it failed");
}

static const struct derived_builder builder = {"keys", sizeof(double), memory_needed, build_key};

struct asker {
    double key;
    uint64_t basis;
    pthread_t thread;
    atomic_bool is_gone, was_checked;
    const struct derived *result;
    struct error err;
};

static bool is_gone(void *context)
{
    struct asker *asker = context;
    asker->was_checked = true;
    return asker->is_gone;
}

static void *ask(void *context)
{
    struct asker *asker = context;
    struct pacing pacing = pacing_alone(is_gone, asker);
    struct job_timing timing = {0};
    struct derived_request request = {.builder = &builder,
                                      .scene = &scene,
                                      .key = &asker->key,
                                      .key_size = sizeof asker->key,
                                      .basis = asker->basis,
                                      .pacing = &pacing,
                                      .part = {0.5, 0.25},
                                      .timing = &timing};
    asker->result = derived_acquire(store, &request, &asker->err);
    return NULL;
}

/* Returns once it is building or waiting. */
static void start_asking(struct asker *asker)
{
    is_held_back = true;
    pthread_create(&asker->thread, NULL, ask, asker);
    while (!asker->was_checked)
        usleep(100);
}

static void await_more_slices(void)
{
    for (unsigned seen = slices; slices < seen + 3;)
        usleep(100);
}

Test(derived, one_build_serves_all_who_wait_even_if_its_own_request_has_gone)
{
    struct asker first = {.key = 7}, second = {.key = 7}, third = {.key = 7};
    start_asking(&first);
    start_asking(&second);
    start_asking(&third);
    first.is_gone = third.is_gone = true;
    pthread_join(third.thread, NULL);
    cr_expect_eq(third.err.kind, ERROR_CANCELLED);
    await_more_slices();
    double share = 0;
    cr_expect_str_eq(derived_progress(store, &scene, &share), "keys");
    cr_expect_eq(share, 0.5 + 0.25 / 4);

    is_held_back = false;
    pthread_join(first.thread, NULL);
    pthread_join(second.thread, NULL);
    cr_assert_not_null(second.result);
    cr_expect_eq(*(double *)second.result->layout, 7);
    cr_expect_eq(builds, 1);
    cr_expect_null(derived_progress(store, &scene, &share));
    derived_release(store, first.result);
    derived_release(store, second.result);
}

Test(derived, a_build_that_nobody_wants_ends_and_leaves_nothing)
{
    struct asker asker = {0};
    start_asking(&asker);
    asker.is_gone = true;
    pthread_join(asker.thread, NULL);
    cr_expect_null(asker.result);
    cr_expect_eq(asker.err.kind, ERROR_CANCELLED);
    cr_expect_eq(gpu_memory_used(gpu), 0);
}

Test(derived, after_a_failed_build_one_who_waited_builds_it)
{
    struct asker first = {0}, second = {0};
    fails_once = true;
    start_asking(&first);
    start_asking(&second);
    is_held_back = false;
    pthread_join(first.thread, NULL);
    pthread_join(second.thread, NULL);
    cr_expect_null(first.result);
    cr_expect_not_null(second.result);
    derived_release(store, second.result);
}

static void use_key(double key)
{
    struct asker asker = {.key = key};
    ask(&asker);
    cr_assert_not_null(asker.result, "%s", asker.err.message);
    cr_expect_eq(*(double *)asker.result->layout, key);
    derived_release(store, asker.result);
}

Test(derived, a_scene_keeps_its_latest_variants_and_whatever_is_held)
{
    struct asker holder = {.key = -1};
    ask(&holder);
    for (int key = 0; key < 20; key++)
        use_key(key);
    cr_expect_eq(gpu_memory_used(gpu), 5 * DATA_SIZE);
    use_key(16);
    while (derived_evict(store, true))
        continue;
    use_key(16);
    cr_expect_eq(builds, 21);
    cr_expect(derived_evict(store, false));
    cr_expect_not(derived_evict(store, false));
    cr_expect_eq(*(double *)holder.result->layout, -1);
    derived_release(store, holder.result);
}

Test(derived, data_is_built_again_when_what_it_rests_on_has_been)
{
    static const uint64_t bases[] = {1, 1, 2};
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        struct asker asker = {.basis = bases[i]};
        ask(&asker);
        derived_release(store, asker.result);
        cr_expect_eq(builds, bases[i]);
    }
}
