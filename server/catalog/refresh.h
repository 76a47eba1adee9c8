/* Brings an entry up to date with its files. Nothing watches them: a request looks, unless another
 * has just done so. That works on network file systems, and costs an idle daemon nothing. */
#pragma once

#include "server/catalog/state.h"

/* Needs the lock, and does not wait. Does nothing if a refresh is running. */
bool refresh_start(struct entry *entry, struct error *err);
