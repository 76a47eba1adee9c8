#pragma once

#include "renderer/gpu/job.h"

/* Never waits. `is_abandoned` is asked between any two submissions. */
struct pacing pacing_alone(bool (*is_abandoned)(void *context), void *context);
