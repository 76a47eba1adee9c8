/* libmicrohttpd's epoll threads. The main thread accepts connections and deals them out, because
 * the library's own pool lets one thread take a whole burst of them. */
#pragma once

#include "server/http/service.h"

struct front;

/* Reads the TLS files, which are both NULL for plain HTTP. The service need not be ready until the
 * first connection is accepted. */
struct front *front_start(struct service *service, const char *tls_cert, const char *tls_key,
                          struct error *err);
/* Takes the connections that are waiting. False means that there is no room for more just now. */
bool front_accept(struct front *front);
/* Closes every connection. Stop the workers first, so that none is suspended. Accepts NULL. */
void front_stop(struct front *front);
