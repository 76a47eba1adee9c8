/* The main thread's part while the daemon serves: it accepts connections, keeps their deadlines,
 * frees what lies idle, and drains. */
#pragma once

#include "server/http/front.h"

/* Returns once a signal on `signal_fd`, or the loss of the device, has drained the service. */
void loop_run(struct service *service, struct front *front, int signal_fd);
