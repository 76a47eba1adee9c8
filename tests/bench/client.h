/* One kept-alive HTTP connection on loopback. It does nothing but send and receive, because a
 * general client's own work would blur requests that take a tenth of a millisecond. */
#pragma once

#include "renderer/base/bytes.h"

struct client {
    int socket;
    const char *token;
    const char *extra_headers; /* each ends in CRLF */
    /* Otherwise all of a large body is read, but through a small window, as curl does. */
    bool keeps_large_bodies;
    struct bytes reply;
    /* Of the last reply, valid until the next request. */
    const char *headers;
    const char *body; /* followed by a NUL, if it was kept */
    size_t body_size;
    double ms; /* from the first byte sent to the last received */
};

/* Close the client also after a failure. */
bool client_open(struct client *client, uint16_t port, const char *token, struct error *err);
void client_close(struct client *client);

/* Any status but 200 is a failure. */
bool client_get(struct client *client, const char *target, struct error *err);

/* The rest of the headers from this one's value on, or NULL. */
const char *client_header(const struct client *client, const char *name);
