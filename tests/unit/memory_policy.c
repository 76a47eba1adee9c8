#include <criterion/criterion.h>

#include "renderer/resources/memory.h"

TestSuite(memory_policy, .timeout = 10);

static bool crowds_a_stage_of(uint32_t splats, uint64_t transport)
{
    struct scene_memory scenes = {.total = 600 * MIB, .largest = 100 * MIB, .most_splats = 1000000};
    scene_memory_add_stage(&scenes, splats, transport, GIB);
    return scene_memory_crowds_frames(&scenes, GIB);
}

Test(memory_policy, scenes_leave_room_for_all_of_a_frames_objects_if_that_could_fit)
{
    cr_expect_not(crowds_a_stage_of(2000000, 0));
    cr_expect(crowds_a_stage_of(5000000, 0));
    cr_expect(crowds_a_stage_of(2000000, 300 * MIB));
    cr_expect_not(crowds_a_stage_of(2000000, 2 * GIB));
    cr_expect_not(crowds_a_stage_of(100000000, 0));
}
