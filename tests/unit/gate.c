#include "server/schedule/gate.h"

#include <criterion/criterion.h>
#include <unistd.h>

#include "server/schedule/scheduler.h"

TestSuite(gate, .timeout = 60);

static struct gate gate;
static char order[16];
static atomic_size_t served;

static bool never(void *context)
{
    (void)context;
    return false;
}

struct visitor {
    struct turn turn;
    struct gate_usage connection;
    char name;
    double memory;
    pthread_t thread;
};

static struct turn *prepare(struct visitor *visitor, struct gate_usage *user, bool heavy)
{
    visitor->turn = (struct turn){.user = user,
                                  .connection = &visitor->connection,
                                  .heavy = heavy,
                                  .memory = visitor->memory,
                                  .is_abandoned = never};
    return &visitor->turn;
}

static void *visit(void *argument)
{
    struct visitor *visitor = argument;
    struct error err;
    if (gate_enter(&gate, &visitor->turn, &err)) {
        order[served++] = visitor->name;
        gate_leave(&gate, &visitor->turn, 0);
    }
    return NULL;
}

static void join_queue(struct visitor *visitor, struct gate_usage *user, bool heavy)
{
    unsigned waiting = gate_load(&gate).waiting;
    prepare(visitor, user, heavy);
    pthread_create(&visitor->thread, NULL, visit, visitor);
    while (gate_load(&gate).waiting == waiting)
        usleep(100);
}

static void enter_now(struct visitor *visitor, struct gate_usage *user, bool heavy)
{
    struct error err;
    cr_assert(gate_enter(&gate, prepare(visitor, user, heavy), &err), "%s", err.message);
}

Test(gate, the_least_used_user_and_then_connection_goes_first)
{
    gate_init(&gate, 1, 60e3);
    struct gate_usage blocker = {0}, greedy = {.used_ms = 1e6}, modest = {0};
    struct visitor first = {0};
    struct visitor queue[] = {
        {.name = 'd', .connection.used_ms = 1e6}, {.name = 'b'}, {.name = 'c'}, {.name = 'a'}};
    enter_now(&first, &blocker, false);
    for (int i = 0; i < 4; i++)
        join_queue(&queue[i], i < 3 ? &greedy : &modest, false);
    gate_leave(&gate, &first.turn, 0);
    for (int i = 0; i < 4; i++)
        pthread_join(queue[i].thread, NULL);
    cr_expect_str_eq(order, "abcd");
}

Test(gate, cost_is_charged_and_idleness_earns_no_credit)
{
    gate_init(&gate, 1, 60e3);
    struct gate_usage busy = {0}, idle = {0};
    struct visitor visitor = {0};
    for (int round = 0; round < 2; round++) {
        enter_now(&visitor, &busy, false);
        gate_leave(&gate, &visitor.turn, 5);
    }
    cr_expect_eq(busy.used_ms, 10);
    cr_expect_geq(busy.newcomer_ms, 10);
    enter_now(&visitor, &idle, false);
    cr_expect_geq(idle.used_ms, 5);
}

Test(gate, heavy_turns_get_half_the_slots_and_light_ones_all)
{
    gate_init(&gate, 4, 60e3);
    struct gate_usage user = {0};
    struct visitor running[4] = {0}, third_heavy = {.name = 'h'};
    enter_now(&running[0], &user, true);
    enter_now(&running[1], &user, true);
    join_queue(&third_heavy, &user, true);
    enter_now(&running[2], &user, false);
    enter_now(&running[3], &user, false);
    gate_leave(&gate, &running[3].turn, 0);
    cr_expect_eq(gate_load(&gate).waiting, 1);
    gate_leave(&gate, &running[0].turn, 0);
    pthread_join(third_heavy.thread, NULL);
    cr_expect_str_eq(order, "h");
}

static void *yield_and_leave(void *argument)
{
    struct visitor *visitor = argument;
    struct error err;
    if (gate_yield(&gate, &visitor->turn, 100, &err))
        order[served++] = visitor->name;
    gate_leave(&gate, &visitor->turn, 0);
    return NULL;
}

static void yield_and_wait(struct visitor *visitor)
{
    unsigned waiting = gate_load(&gate).waiting;
    pthread_create(&visitor->thread, NULL, yield_and_leave, visitor);
    while (gate_load(&gate).waiting == waiting)
        usleep(100);
}

Test(gate, a_long_turn_waits_without_a_slot_while_a_more_deserving_short_one_runs)
{
    gate_init(&gate, 2, 60e3);
    struct gate_usage greedy = {0}, modest = {0};
    struct visitor sliced = {.name = 'l'}, slider = {0};
    enter_now(&slider, &modest, false);
    enter_now(&sliced, &greedy, false);
    yield_and_wait(&sliced);
    cr_expect_eq(gate_load(&gate).running, 1);
    order[served++] = 's';
    gate_leave(&gate, &slider.turn, 1);
    pthread_join(sliced.thread, NULL);
    cr_expect_str_eq(order, "sl");
}

Test(gate, a_user_with_many_long_turns_begins_no_more_and_others_do)
{
    gate_init(&gate, 2, 60e3);
    struct gate_usage greedy = {0}, modest = {0}, third = {0};
    struct visitor sliced[4] = {0}, fifth = {0}, slider = {0}, other = {0};
    enter_now(&slider, &modest, false);
    for (int i = 0; i < 4; i++) {
        enter_now(&sliced[i], &greedy, false);
        yield_and_wait(&sliced[i]);
    }
    join_queue(&fifth, &greedy, false);
    enter_now(&other, &third, false);
    cr_expect_eq(served, 0);
    gate_leave(&gate, &other.turn, 0);
    gate_leave(&gate, &slider.turn, 0);
    pthread_join(fifth.thread, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(sliced[i].thread, NULL);
    cr_expect_eq(served, 5);
}

Test(gate, a_user_who_holds_half_the_memory_begins_only_slight_turns)
{
    gate_init(&gate, 4, 60e3);
    struct gate_usage user = {0};
    struct visitor large = {.memory = 0.6}, medium = {.name = 'm', .memory = 0.1},
                   slight = {.memory = 0.001};
    enter_now(&large, &user, false);
    join_queue(&medium, &user, false);
    enter_now(&slight, &user, false);
    cr_expect_str_empty(order);
    gate_leave(&gate, &large.turn, 0);
    pthread_join(medium.thread, NULL);
    cr_expect_str_eq(order, "m");
}

Test(gate, a_backlog_that_cannot_be_served_in_time_is_refused_at_once)
{
    gate_init(&gate, 1, 60e3);
    struct gate_usage user = {.typical_ms = {20e3}};
    struct visitor visitors[4] = {0};
    enter_now(&visitors[0], &user, false);
    join_queue(&visitors[1], &user, false);
    join_queue(&visitors[2], &user, false);
    struct error err;
    cr_expect_not(gate_enter(&gate, prepare(&visitors[3], &user, false), &err));
    cr_expect_eq(err.kind, ERROR_THROTTLED);
    gate_close(&gate);
    pthread_join(visitors[1].thread, NULL);
    pthread_join(visitors[2].thread, NULL);
    cr_expect_str_empty(order);
}

Test(gate, unread_replies_stop_their_own_user_alone)
{
    static struct scheduler scheduler;
    scheduler_init(&scheduler, 2, 60e3);
    struct account users[2] = {0}, connection = {0};
    struct ticket hoarder = {&scheduler, &users[0], &connection, .is_abandoned = never};
    struct ticket other = {&scheduler, &users[1], &connection, .is_abandoned = never};
    struct turn turns[3] = {0};
    struct error err;
    ticket_hold(&hoarder, QUOTA_REPLY_BYTES, (uint64_t)2 << 30);
    cr_expect_not(ticket_enter(&hoarder, RESOURCE_GPU, &turns[0], &err));
    cr_expect_eq(err.kind, ERROR_THROTTLED);
    cr_assert(ticket_enter(&other, RESOURCE_GPU, &turns[1], &err));
    ticket_hold(&hoarder, QUOTA_REPLY_BYTES, 0);
    cr_expect(ticket_enter(&hoarder, RESOURCE_GPU, &turns[2], &err));
}
