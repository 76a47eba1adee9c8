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
    return context != NULL;
}

struct visitor {
    struct turn turn;
    struct standing connection;
    char name;
    pthread_t thread;
};

static struct turn *prepare(struct visitor *visitor, struct standing *user, bool heavy)
{
    visitor->turn = (struct turn){
        .user = user, .connection = &visitor->connection, .heavy = heavy, .is_abandoned = never};
    return &visitor->turn;
}

static void *visit(void *argument)
{
    struct visitor *visitor = argument;
    struct error err;
    if (gate_enter(&gate, &visitor->turn, &err)) {
        order[served++] = visitor->name;
        gate_leave(&gate, &visitor->turn);
    }
    return NULL;
}

static void join_queue(struct visitor *visitor, struct standing *user, bool heavy)
{
    unsigned waiting = gate_load(&gate).waiting;
    prepare(visitor, user, heavy);
    pthread_create(&visitor->thread, NULL, visit, visitor);
    while (gate_load(&gate).waiting == waiting)
        usleep(100);
}

static void enter_now(struct visitor *visitor, struct standing *user, bool heavy)
{
    struct error err;
    cr_assert(gate_enter(&gate, prepare(visitor, user, heavy), &err), "%s", err.message);
}

Test(gate, the_least_used_user_and_then_connection_goes_first)
{
    gate_init(&gate, 1, 60e3);
    struct standing blocker = {0}, greedy = {.used_ms = 1e6}, modest = {0};
    struct visitor first = {0};
    struct visitor queue[] = {
        {.name = 'd', .connection.used_ms = 1e6}, {.name = 'b'}, {.name = 'c'}, {.name = 'a'}};
    enter_now(&first, &blocker, false);
    for (int i = 0; i < 4; i++)
        join_queue(&queue[i], i < 3 ? &greedy : &modest, false);
    gate_leave(&gate, &first.turn);
    for (int i = 0; i < 4; i++)
        pthread_join(queue[i].thread, NULL);
    cr_expect_str_eq(order, "abcd");
}

Test(gate, time_held_is_charged_and_idleness_earns_no_credit)
{
    gate_init(&gate, 1, 60e3);
    struct standing busy = {0}, idle = {0};
    struct visitor visitor = {0};
    for (int round = 0; round < 2; round++) {
        enter_now(&visitor, &busy, false);
        usleep(5000);
        gate_leave(&gate, &visitor.turn);
    }
    cr_expect_geq(busy.used_ms, 10);
    cr_expect_geq(busy.newcomer_ms, 10);
    enter_now(&visitor, &idle, false);
    cr_expect_geq(idle.used_ms, 5);
}

Test(gate, heavy_turns_get_half_the_slots_and_light_ones_all)
{
    gate_init(&gate, 4, 60e3);
    struct standing user = {0};
    struct visitor running[4] = {0}, third_heavy = {.name = 'h'};
    enter_now(&running[0], &user, true);
    enter_now(&running[1], &user, true);
    join_queue(&third_heavy, &user, true);
    enter_now(&running[2], &user, false);
    enter_now(&running[3], &user, false);
    gate_leave(&gate, &running[3].turn);
    cr_expect_eq(gate_load(&gate).waiting, 1);
    gate_leave(&gate, &running[0].turn);
    pthread_join(third_heavy.thread, NULL);
    cr_expect_str_eq(order, "h");
}

static void *pause_between_slices(void *turn)
{
    if (gate_pause(&gate, turn))
        order[served++] = 'p';
    return NULL;
}

Test(gate, a_sliced_turn_pauses_while_a_more_deserving_one_runs)
{
    gate_init(&gate, 2, 60e3);
    struct standing greedy = {.used_ms = 1e6}, modest = {0};
    struct visitor sliced = {0}, slider = {0};
    enter_now(&slider, &modest, false);
    enter_now(&sliced, &greedy, true);
    cr_expect(gate_pause(&gate, &slider.turn));
    pthread_create(&sliced.thread, NULL, pause_between_slices, &sliced.turn);
    usleep(20 * 1000);
    order[served++] = 's';
    gate_leave(&gate, &slider.turn);
    pthread_join(sliced.thread, NULL);
    cr_expect_str_eq(order, "sp");
}

Test(gate, a_backlog_that_cannot_be_served_in_time_is_refused_at_once)
{
    gate_init(&gate, 1, 60e3);
    struct standing user = {.typical_ms = {20e3}};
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
    scheduler_init(&scheduler, 2, false, 60e3);
    struct account users[2] = {0}, connection = {0};
    struct ticket hoarder = {&scheduler, &users[0], &connection, .is_abandoned = never};
    struct ticket other = {&scheduler, &users[1], &connection, .is_abandoned = never};
    struct turn turn;
    struct error err;
    ticket_hold(&hoarder, QUOTA_REPLY_BYTES, (uint64_t)2 << 30);
    cr_expect_not(ticket_enter(&hoarder, RESOURCE_LANE, false, &turn, &err));
    cr_expect_eq(err.kind, ERROR_THROTTLED);
    cr_assert(ticket_enter(&other, RESOURCE_LANE, false, &turn, &err));
    ticket_leave(&other, RESOURCE_LANE, &turn);
    ticket_hold(&hoarder, QUOTA_REPLY_BYTES, 0);
    cr_expect(ticket_enter(&hoarder, RESOURCE_LANE, false, &turn, &err));
}
