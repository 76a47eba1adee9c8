#pragma once

#include "server/http/exchange.h"

/* Counts a finished request and writes its log line. */
void record_exchange(struct exchange *exchange, bool delivered);
