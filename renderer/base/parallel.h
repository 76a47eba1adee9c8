/* Spreads a loop over the cores that this process may use. */
#pragma once

#include <stddef.h>

#include "renderer/base/error.h"

enum { PARALLEL_WORKER_LIMIT = 32 };

/* `worker` is below parallel_worker_count(), and no two calls that run at once share one. */
typedef bool parallel_body(void *context, size_t index, unsigned worker, struct error *err);

unsigned parallel_worker_count(void);

/* Calls `body` for each index below `count`, starting them in rising order; the caller's thread
 * takes part. A failure stops further calls, and the error is that of the lowest failing index. */
bool parallel_for(size_t count, parallel_body *body, void *context, struct error *err);
