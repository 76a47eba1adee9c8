#pragma once

#include <pthread.h>
#include <time.h>

/* Milliseconds on the monotonic clock. */
static inline double clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

/* Waits for the condition, but no longer than that. */
static inline void clock_wait(pthread_cond_t *condition, pthread_mutex_t *lock, double limit_ms)
{
    long long wake_us = (long long)((clock_ms() + limit_ms) * 1e3);
    struct timespec wake = {wake_us / 1000000, wake_us % 1000000 * 1000};
    pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &wake);
}
