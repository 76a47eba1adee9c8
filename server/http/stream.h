/* A reply that is made while it is sent. The next piece is made only once the last has gone, and
 * with the connection suspended: so a slow reader holds no thread, and one that leaves ends the
 * work.
 */
#pragma once

#include "renderer/image/file.h"
#include "server/http/exchange.h"

struct stream_source {
    const char *media_type;
    uint64_t size; /* of all the pieces, so that a client can tell a reply that stopped short */
    /* Gives at least one more byte, which must last until the next call. It may block. */
    bool (*next)(struct exchange *exchange, void *context, struct image_file *piece,
                 struct error *err);
    void (*release)(void *context); /* may be called after the exchange has ended */
    void *context;
};

/* A 200. It makes the first piece at once, so that an early failure gets its own status; a later
 * one closes the connection. The context is released only if this succeeds. */
bool reply_stream(struct exchange *exchange, struct stream_source source, struct error *err);
