/* Tells the client, the log and the metrics where a rendered request's time went. */
#pragma once

#include "server/http/exchange.h"
#include "server/schedule/produce.h"

/* Counts work that was done for the request, and for its user. */
void timing_add(struct exchange *exchange, const struct production_report *report);

/* Once the reply is made: gives it Server-Timing, with the passes of this report. */
void timing_report(struct exchange *exchange, const struct production_report *report);
