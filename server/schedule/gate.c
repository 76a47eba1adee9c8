#include "server/schedule/gate.h"

#include <math.h>

#include "renderer/base/clock.h"

enum {
    HANG_UP_CHECK_MS = 200,
    /* A user may have begun this many turns more than there are slots. */
    SPARE_TURNS = 2,
};

/* Shares of the memory: what one user's turns may hold together, and a turn that does not count. */
#define USER_MEMORY 0.5
#define SLIGHT_MEMORY (1.0 / 64)

void gate_init(struct gate *gate, unsigned slots, double patience_ms)
{
    *gate = (struct gate){
        .lock = PTHREAD_MUTEX_INITIALIZER, .slots = slots, .patience_ms = patience_ms};
    TAILQ_INIT(&gate->waiting);
    TAILQ_INIT(&gate->running);
}

static bool goes_before(const struct turn *a, const struct turn *b)
{
    if (a->user != b->user)
        return a->user->used_ms < b->user->used_ms;
    return a->connection->used_ms < b->connection->used_ms;
}

/* Turns that yield keep their memory, so a user cannot begin ever more. */
static bool may_begin(const struct turn *turn, unsigned slots)
{
    const struct gate_usage *user = turn->user;
    return user->begun < slots + SPARE_TURNS &&
           (user->begun == 0 || turn->memory <= SLIGHT_MEMORY ||
            user->memory + turn->memory <= USER_MEMORY);
}

/* A short turn may make several submissions, and must not wait for a slice before each. */
static bool must_give_way(const struct gate *gate, const struct turn *turn)
{
    for (struct turn *other = TAILQ_FIRST(&gate->running); other; other = TAILQ_NEXT(other, link))
        if (!other->has_yielded && goes_before(other, turn))
            return true;
    return false;
}

static bool may_run(const struct gate *gate, const struct turn *turn)
{
    if (turn->heavy && gate->heavy_running > 0 && gate->heavy_running >= gate->slots / 2)
        return false;
    return turn->has_begun ? !must_give_way(gate, turn) : may_begin(turn, gate->slots);
}

/* The list is in order of arrival, which settles ties. */
static struct turn *next_turn(struct gate *gate)
{
    struct turn *best = NULL;
    for (struct turn *turn = TAILQ_FIRST(&gate->waiting); turn; turn = TAILQ_NEXT(turn, link))
        if ((!best || goes_before(turn, best)) && may_run(gate, turn))
            best = turn;
    return best;
}

static void start_waiting(struct gate *gate, struct turn *turn)
{
    TAILQ_INSERT_TAIL(&gate->waiting, turn, link);
    gate->load.waiting++;
}

static void stop_waiting(struct gate *gate, struct turn *turn)
{
    TAILQ_REMOVE(&gate->waiting, turn, link);
    gate->load.waiting--;
}

static void start_running(struct gate *gate, struct turn *turn)
{
    TAILQ_INSERT_TAIL(&gate->running, turn, link);
    gate->load.running++;
    gate->heavy_running += turn->heavy;
    if (!turn->has_begun) {
        turn->user->begun++;
        turn->user->memory += turn->memory;
    }
    turn->has_begun = turn->is_running = true;
    turn->running_since = clock_ms();
    gate->newcomer_ms = fmax(gate->newcomer_ms, turn->user->used_ms);
    turn->user->newcomer_ms = fmax(turn->user->newcomer_ms, turn->connection->used_ms);
    pthread_cond_signal(&turn->changed);
}

static void stop_running(struct gate *gate, struct turn *turn, double cost_ms)
{
    TAILQ_REMOVE(&gate->running, turn, link);
    gate->load.running--;
    gate->heavy_running -= turn->heavy;
    turn->is_running = false;
    turn->held_ms += clock_ms() - turn->running_since;
    turn->user->used_ms += cost_ms;
    turn->connection->used_ms += cost_ms;
    /* Without this, a stream of fresh connections would starve those that stay open. */
    turn->user->newcomer_ms += cost_ms / turn->user->turns;
}

static void fill_slots(struct gate *gate)
{
    for (struct turn *turn; gate->load.running < gate->slots && (turn = next_turn(gate));) {
        stop_waiting(gate, turn);
        start_running(gate, turn);
    }
}

/* How long the same user's turns would keep this one waiting. */
static double own_backlog_ms(struct gate *gate, const struct turn *turn)
{
    unsigned ahead = 0;
    for (struct turn *other = TAILQ_FIRST(&gate->waiting); other; other = TAILQ_NEXT(other, link))
        ahead += !other->has_begun && other->user == turn->user && other->heavy == turn->heavy &&
                 !goes_before(turn, other);
    return ahead * turn->user->typical_ms[turn->heavy] * (turn->heavy ? 2 : 1) / gate->slots;
}

static bool is_open(const struct gate *gate, struct error *err)
{
    return !gate->closed || error_set(err, ERROR_BUSY, "the server is stopping; try again shortly");
}

static bool may_go_on(const struct gate *gate, const struct turn *turn, struct error *err)
{
    return is_open(gate, err) &&
           (!turn->is_abandoned(turn->context) ||
            error_set(err, ERROR_CANCELLED, "the client has closed its side of the connection"));
}

static bool wait_for_slot(struct gate *gate, struct turn *turn, struct error *err)
{
    double deadline = clock_ms() + gate->patience_ms;
    while (!turn->is_running) {
        if (clock_ms() >= deadline)
            return error_set(err, ERROR_BUSY, "the server is busy: no turn came in %.0f s",
                             gate->patience_ms / 1e3);
        clock_wait(&turn->changed, &gate->lock, HANG_UP_CHECK_MS);
        if (!turn->is_running && !may_go_on(gate, turn, err))
            return false;
    }
    return true;
}

static bool queue_up(struct gate *gate, struct turn *turn, struct error *err)
{
    turn->user->used_ms = fmax(turn->user->used_ms, gate->newcomer_ms);
    turn->connection->used_ms = fmax(turn->connection->used_ms, turn->user->newcomer_ms);
    if (own_backlog_ms(gate, turn) > gate->patience_ms / 2)
        return error_set(err, ERROR_THROTTLED,
                         "you have over %.0f s of work waiting; send fewer requests at once",
                         gate->patience_ms / 2e3);

    turn->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    turn->user->turns++;
    start_waiting(gate, turn);
    fill_slots(gate);
    if (wait_for_slot(gate, turn, err))
        return true;
    stop_waiting(gate, turn);
    turn->user->turns--;
    return false;
}

bool gate_enter(struct gate *gate, struct turn *turn, struct error *err)
{
    pthread_mutex_lock(&gate->lock);
    bool entered = queue_up(gate, turn, err);
    pthread_mutex_unlock(&gate->lock);
    if (!entered || may_go_on(gate, turn, err))
        return entered;
    gate_leave(gate, turn, 0);
    return false;
}

bool gate_yield(struct gate *gate, struct turn *turn, double cost_ms, struct error *err)
{
    pthread_mutex_lock(&gate->lock);
    stop_running(gate, turn, cost_ms);
    turn->heavy = turn->has_yielded = true;
    start_waiting(gate, turn);
    fill_slots(gate);
    while (!turn->is_running && !gate->closed)
        pthread_cond_wait(&turn->changed, &gate->lock);
    if (!turn->is_running)
        stop_waiting(gate, turn);
    pthread_mutex_unlock(&gate->lock);
    return is_open(gate, err);
}

void gate_leave(struct gate *gate, struct turn *turn, double cost_ms)
{
    pthread_mutex_lock(&gate->lock);
    if (turn->is_running)
        stop_running(gate, turn, cost_ms);
    struct gate_usage *user = turn->user;
    user->typical_ms[turn->heavy] += (turn->held_ms - user->typical_ms[turn->heavy]) / 8;
    user->turns--;
    user->begun--;
    user->memory -= turn->memory;
    fill_slots(gate);
    pthread_mutex_unlock(&gate->lock);
}

void gate_close(struct gate *gate)
{
    pthread_mutex_lock(&gate->lock);
    gate->closed = true;
    for (struct turn *turn = TAILQ_FIRST(&gate->waiting); turn; turn = TAILQ_NEXT(turn, link))
        pthread_cond_signal(&turn->changed);
    pthread_mutex_unlock(&gate->lock);
}

struct gate_load gate_load(struct gate *gate)
{
    pthread_mutex_lock(&gate->lock);
    struct gate_load load = gate->load;
    pthread_mutex_unlock(&gate->lock);
    return load;
}
