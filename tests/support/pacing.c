#include "tests/support/pacing.h"

static bool enter_at_once(void *context, struct job_outline job, struct error *err)
{
    (void)context, (void)job, (void)err;
    return true;
}

static bool go_on_at_once(void *context, double gpu_ms, struct error *err)
{
    (void)context, (void)gpu_ms, (void)err;
    return true;
}

static void leave(void *context, double gpu_ms)
{
    (void)context, (void)gpu_ms;
}

struct pacing pacing_alone(bool (*is_abandoned)(void *context), void *context)
{
    return (struct pacing){enter_at_once, go_on_at_once, leave, is_abandoned, context};
}
