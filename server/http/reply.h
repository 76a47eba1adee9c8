/* Making an exchange's reply. Each maker fails only if memory runs out. */
#pragma once

#include "server/http/exchange.h"

#define JSON_MEDIA_TYPE "application/json"
#define PROBLEM_MEDIA_TYPE "application/problem+json"

/* The data is sent where it lies. `allocation`, which holds it, goes to `release` afterwards,
 * also on failure. Both are NULL for static data. */
struct reply_body {
    const char *media_type;
    const void *data;
    size_t size;
    void *allocation;
    void (*release)(void *allocation);
};

bool reply_content(struct exchange *exchange, unsigned status, struct reply_body content,
                   struct error *err);
/* Takes over `value`. NULL stands for memory that ran out. */
bool reply_json(struct exchange *exchange, unsigned status, json_t *value, struct error *err);
/* A 200 for HEAD that makes no claim about the length of the body. */
bool reply_unknown_length(struct exchange *exchange, struct error *err);
bool reply_empty(struct exchange *exchange, unsigned status, struct error *err);
/* Turns the exchange's error into an RFC 9457 problem. */
void reply_problem(struct exchange *exchange);

/* Adds to the reply that has been made. */
void reply_header(struct exchange *exchange, const char *name, const char *value);

/* Whether If-None-Match names this quoted tag. */
bool reply_is_cached(const struct exchange *exchange, const char *etag);
/* Lets a browser keep the reply, but not use it without asking. */
void reply_etag(struct exchange *exchange, const char *etag);
