/* Making an exchange's reply. Unless more is said, a maker fails only if memory runs out. */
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
/* For HEAD and 304. `size` is that of the body of a 200, or 0 if it is not known. */
bool reply_without_body(struct exchange *exchange, unsigned status, size_t size, struct error *err);
bool reply_empty(struct exchange *exchange, unsigned status, struct error *err);
/* Turns the exchange's error into an RFC 9457 problem. */
void reply_problem(struct exchange *exchange);
unsigned reply_status_of(const struct error *err);

/* For other makers: takes the library's response, which is NULL if memory ran out, and says what
 * its body is. */
bool reply_adopt(struct exchange *exchange, unsigned status, struct MHD_Response *response,
                 struct error *err);
void reply_describe(struct exchange *exchange, const char *media_type, size_t size);

/* Adds to the reply that has been made. */
void reply_header(struct exchange *exchange, const char *name, const char *value);

/* Fails where If-Match or If-None-Match calls for a 412. `is_cached` calls for a 304. */
bool reply_check_conditions(const struct exchange *exchange, const struct etag *etag,
                            bool *is_cached, struct error *err);
/* Lets a browser keep the reply, but not use it without asking. */
void reply_etag(struct exchange *exchange, const struct etag *etag);

/* A 200 with an ETag made from its bytes, or what the request's conditions call for. */
bool reply_cacheable(struct exchange *exchange, struct reply_body content, struct error *err);
bool reply_cacheable_json(struct exchange *exchange, json_t *value, struct error *err);
