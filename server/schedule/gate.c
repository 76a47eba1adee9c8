#include "server/schedule/gate.h"

#include <math.h>

#include "renderer/base/clock.h"

enum {
    HANG_UP_CHECK_MS = 200,
    /* The turn that a paused one waits for may itself be waiting for that one's memory. */
    PAUSE_LIMIT_MS = 250,
};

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

/* The list is in order of arrival, which settles ties. */
static struct turn *next_turn(struct gate *gate)
{
    bool heavy_fits = gate->heavy_running == 0 || gate->heavy_running < gate->slots / 2;
    struct turn *best = NULL;
    for (struct turn *turn = TAILQ_FIRST(&gate->waiting); turn; turn = TAILQ_NEXT(turn, link))
        if ((heavy_fits || !turn->heavy) && (!best || goes_before(turn, best)))
            best = turn;
    return best;
}

static void run(struct gate *gate, struct turn *turn)
{
    turn->state = TURN_RUNNING;
    turn->charged = clock_ms();
    gate->newcomer_ms = fmax(gate->newcomer_ms, turn->user->used_ms);
    turn->user->newcomer_ms = fmax(turn->user->newcomer_ms, turn->connection->used_ms);
    pthread_cond_signal(&turn->changed);
}

static bool must_give_way(struct gate *gate, const struct turn *turn)
{
    for (struct turn *other = TAILQ_FIRST(&gate->running); other; other = TAILQ_NEXT(other, link))
        if (other->state == TURN_RUNNING && goes_before(other, turn))
            return true;
    return false;
}

/* Fills the free slots, then wakes the paused turns that have nobody left to wait for. */
static void dispatch(struct gate *gate)
{
    for (struct turn *turn; gate->load.running < gate->slots && (turn = next_turn(gate));) {
        TAILQ_REMOVE(&gate->waiting, turn, link);
        TAILQ_INSERT_TAIL(&gate->running, turn, link);
        gate->load.waiting--;
        gate->load.running++;
        gate->heavy_running += turn->heavy;
        run(gate, turn);
        turn->started = turn->charged;
    }
    for (struct turn *turn = TAILQ_FIRST(&gate->running); turn; turn = TAILQ_NEXT(turn, link))
        if (turn->state == TURN_PAUSED && !must_give_way(gate, turn))
            run(gate, turn);
}

static void charge(struct turn *turn)
{
    double now = clock_ms();
    double ms = now - turn->charged;
    turn->charged = now;
    turn->user->used_ms += ms;
    turn->connection->used_ms += ms;
    /* Without this, a stream of fresh connections would starve those that stay open. */
    turn->user->newcomer_ms += ms / turn->user->turns;
}

/* How long the same user's turns would keep this one waiting. */
static double own_backlog_ms(struct gate *gate, const struct turn *turn)
{
    unsigned ahead = 0;
    for (struct turn *other = TAILQ_FIRST(&gate->waiting); other; other = TAILQ_NEXT(other, link))
        ahead +=
            other->user == turn->user && other->heavy == turn->heavy && !goes_before(turn, other);
    return ahead * turn->user->typical_ms[turn->heavy] * (turn->heavy ? 2 : 1) / gate->slots;
}

static bool may_go_on(const struct gate *gate, const struct turn *turn, struct error *err)
{
    if (gate->closed)
        return error_set(err, ERROR_BUSY, "the server is stopping; try again shortly");
    if (turn->is_abandoned(turn->context))
        return error_set(err, ERROR_CANCELLED, "the client has closed its side of the connection");
    return true;
}

static void await_change(struct gate *gate, struct turn *turn, int limit_ms)
{
    long long wake_ms = (long long)clock_ms() + limit_ms;
    struct timespec wake = {wake_ms / 1000, wake_ms % 1000 * 1000000};
    pthread_cond_clockwait(&turn->changed, &gate->lock, CLOCK_MONOTONIC, &wake);
}

static bool wait_for_slot(struct gate *gate, struct turn *turn, struct error *err)
{
    double deadline = clock_ms() + gate->patience_ms;
    while (turn->state == TURN_WAITING) {
        if (clock_ms() >= deadline)
            return error_set(err, ERROR_BUSY, "the server is busy: no turn came in %.0f s",
                             gate->patience_ms / 1e3);
        await_change(gate, turn, HANG_UP_CHECK_MS);
        if (turn->state == TURN_WAITING && !may_go_on(gate, turn, err))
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
    turn->state = TURN_WAITING;
    TAILQ_INSERT_TAIL(&gate->waiting, turn, link);
    gate->load.waiting++;
    turn->user->turns++;
    dispatch(gate);
    if (wait_for_slot(gate, turn, err))
        return true;
    TAILQ_REMOVE(&gate->waiting, turn, link);
    gate->load.waiting--;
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
    gate_leave(gate, turn);
    return false;
}

bool gate_pause(struct gate *gate, struct turn *turn)
{
    pthread_mutex_lock(&gate->lock);
    charge(turn);
    turn->state = TURN_PAUSED;
    dispatch(gate);
    if (turn->state == TURN_PAUSED)
        await_change(gate, turn, PAUSE_LIMIT_MS);
    if (turn->state == TURN_PAUSED)
        run(gate, turn);
    pthread_mutex_unlock(&gate->lock);
    struct error reason;
    return may_go_on(gate, turn, &reason);
}

void gate_leave(struct gate *gate, struct turn *turn)
{
    pthread_mutex_lock(&gate->lock);
    charge(turn);
    double *typical_ms = &turn->user->typical_ms[turn->heavy];
    *typical_ms += (turn->charged - turn->started - *typical_ms) / 8;
    turn->user->turns--;
    TAILQ_REMOVE(&gate->running, turn, link);
    gate->load.running--;
    gate->heavy_running -= turn->heavy;
    dispatch(gate);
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
