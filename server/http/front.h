/* Sets up libmicrohttpd and the workers, and deals new connections out to the shards. */
#pragma once

#include "server/http/service.h"

struct front;

/* Reads the TLS files, which are both NULL for plain HTTP. The service need not be ready until the
 * first connection is accepted. */
struct front *front_start(struct service *service, const char *tls_cert, const char *tls_key,
                          struct error *err);
/* Takes the connections that are waiting. False means that there is no room for more just now. */
bool front_accept(struct front *front);
void front_keep_time(struct front *front);
/* Waits for the requests that are being worked on, and closes every connection. Accepts NULL. */
void front_stop(struct front *front);
