/* The Host check, the token and CORS. */
#pragma once

#include "server/http/exchange.h"

/* With no token on loopback, refuses the foreign names that DNS rebinding would bring. */
bool access_check_host(const struct exchange *exchange, struct error *err);
/* Sets the exchange's user. */
bool access_identify(struct exchange *exchange, struct error *err);

bool access_check_cors_option(const char *origins, struct error *err);
bool access_allows_origin(const struct exchange *exchange);
void access_add_cors_headers(struct exchange *exchange);
