/* An HTTP client on libcurl, and bare sockets for what libcurl will not send. */
#pragma once

#include <jansson.h>

#include "renderer/base/bytes.h"

struct endpoint {
    char url[128];    /* with no slash at the end */
    char socket[108]; /* a Unix socket's path, or empty */
    char token[128];  /* sent as a bearer token, unless empty */
    const char *ca_file;
};

struct http_request {
    const char *method;     /* GET if NULL */
    const char *path;       /* sent as it is, dots and all */
    const char *token;      /* NULL sends the endpoint's, and "" none */
    const char *headers[4]; /* "Name: value" */
    const void *body;
    size_t body_size; /* 0 takes `body` as text */
};

struct http_reply {
    int status;       /* 0 if no whole reply came */
    const char *text; /* the body, with a terminator after it */
    size_t size;
    json_t *json; /* NULL unless the body is JSON */
    bool reused_connection;
};

/* One keep-alive connection, for one thread at a time. `endpoint` must outlive it. */
struct http *http_open(const struct endpoint *endpoint);
void http_close(struct http *http);

/* The reply is valid until the client's next request. */
const struct http_reply *http_send(struct http *http, struct http_request request);
const struct http_reply *http_get(struct http *http, const char *path);
/* A header of the last reply; "" if it is absent. Valid until the next call. */
const char *http_header(struct http *http, const char *name);

/* A string member of a JSON reply; "" if it is absent. */
const char *http_member(const struct http_reply *reply, const char *name);
/* Asserts that the last reply is a well-formed problem of this status, with `words` in its detail.
 */
void http_assert_problem(struct http *http, int status, const char *words);

/* Connects to a port on loopback and sends the text. */
int socket_open(int port, const char *text);
/* False if the peer has closed. */
bool socket_send(int fd, const void *data, size_t size);
/* Reads the status line of the next reply: 0 if the connection is closed instead. */
int socket_status(int fd);
