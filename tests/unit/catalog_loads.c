/* The host memory of loads. */
#include <criterion/criterion.h>
#include <sched.h>

#include "renderer/base/numbers.h"
#include "server/catalog/loads.h"
#include "tests/support/scratch.h"
#include "tests/support/served.h"

TestSuite(catalog_loads, .timeout = 60);

Test(catalog_loads, json_counts_before_it_is_read_and_before_it_is_parsed)
{
    served_gltf("runs/small.gltf", "a.bin");
    served_gltf_buffer("runs/a.bin", 1);
    /* Either would be called damaged if it were parsed. */
    cr_assert(scratch_run("printf '{' >runs/long.gltf && truncate -s 2M runs/long.gltf && "
                          "(printf '['; seq -s , 10000) >runs/dense.gltf"));
    struct catalog *catalog = served_catalog((const char *[]){"runs", NULL},
                                             (struct catalog_options){.load_memory = MIB});
    cr_expect_eq(served_count(catalog, "runs/small.gltf"), 1);
    served_expect_error(catalog, ABOUT("runs/long.gltf"), ERROR_MEMORY, "--load-memory");
    served_expect_error(catalog, ABOUT("runs/dense.gltf"), ERROR_MEMORY, "--load-memory");
    catalog_destroy(catalog);
}

static struct loads loads;

static void *grow(void *load)
{
    struct error err;
    return load_reserve(&loads, load, 80, &err) ? load : NULL;
}

Test(catalog_loads, two_that_each_need_the_other_s_memory_do_not_wait_for_ever)
{
    loads_init(&loads, 100);
    struct asker asker = {.user = NULL};
    struct load first, second;
    struct error err;
    cr_assert(load_begin(&loads, &first, &asker, &err) && load_reserve(&loads, &first, 40, &err));
    cr_assert(load_begin(&loads, &second, &asker, &err) && load_reserve(&loads, &second, 40, &err));
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, grow, &first), 0);
    for (bool waits = false; !waits; sched_yield()) {
        pthread_mutex_lock(&loads.lock);
        waits = loads.waiting_bytes > 0;
        pthread_mutex_unlock(&loads.lock);
    }
    cr_expect(!load_reserve(&loads, &second, 80, &err) && err.kind == ERROR_BUSY);
    load_end(&loads, &second);
    void *grown = NULL;
    pthread_join(thread, &grown);
    cr_expect(grown && loads_host_bytes(&loads) == 80);
    load_end(&loads, &first);
    cr_expect_eq(loads_host_bytes(&loads), 0);
}
