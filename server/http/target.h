/* The target of a request line, taken apart. libmicrohttpd's own parser is not used: it cuts text
 * at %00, and never answers a query with several hundred names. */
#pragma once

#include "renderer/base/error.h"

/* The three lie in one allocation. */
struct target {
    char *path;  /* decoded */
    char *query; /* still encoded, and without the token; may be empty */
    char *token; /* decoded; NULL if there is none */
};

/* Free the target also after a failure. */
bool target_parse(struct target *target, const char *text, struct error *err);
void target_free(struct target *target);
