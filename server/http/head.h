#pragma once

#include "server/http/exchange.h"

/* Fills in the method, the headers, the body's size and the request's id. Fails where the end of
 * the body is in doubt, after which the connection must be closed. */
bool head_read(struct exchange *exchange, const char *method, struct error *err);
