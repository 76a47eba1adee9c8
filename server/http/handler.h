/* Takes an exchange from its head, through its route, to its reply. */
#pragma once

#include "server/http/exchange.h"

/* These two are libmicrohttpd's access handler and completion notice. `*state` is an exchange. */
enum MHD_Result handler_advance(void *unused, struct MHD_Connection *connection, const char *url,
                                const char *method, const char *version, const char *data,
                                size_t *size, void **state);
void handler_complete(void *unused, struct MHD_Connection *connection, void **state,
                      enum MHD_RequestTerminationCode code);
