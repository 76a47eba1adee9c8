#include "server/http/reply.h"

#include <stdlib.h>
#include <string.h>

#include "server/catalog/stamp.h"
#include "server/text.h"

static const unsigned status_of_kind[] = {
    [ERROR_INVALID] = MHD_HTTP_BAD_REQUEST,
    [ERROR_UNAUTHORIZED] = MHD_HTTP_UNAUTHORIZED,
    [ERROR_FORBIDDEN] = MHD_HTTP_FORBIDDEN,
    [ERROR_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
    [ERROR_PRECONDITION] = MHD_HTTP_PRECONDITION_FAILED,
    [ERROR_TOO_LARGE] = MHD_HTTP_CONTENT_TOO_LARGE,
    [ERROR_UNREADABLE] = MHD_HTTP_UNPROCESSABLE_CONTENT,
    [ERROR_THROTTLED] = MHD_HTTP_TOO_MANY_REQUESTS,
    [ERROR_BUSY] = MHD_HTTP_SERVICE_UNAVAILABLE,
    [ERROR_MEMORY] = MHD_HTTP_INSUFFICIENT_STORAGE,
    [ERROR_DEVICE] = MHD_HTTP_SERVICE_UNAVAILABLE,
    [ERROR_SYSTEM] = MHD_HTTP_INTERNAL_SERVER_ERROR,
    [ERROR_CANCELLED] = MHD_HTTP_SERVICE_UNAVAILABLE,
};

unsigned reply_status_of(const struct error *err)
{
    return status_of_kind[err->kind];
}

bool reply_adopt(struct exchange *exchange, unsigned status, struct MHD_Response *response,
                 struct error *err)
{
    if (!response)
        return error_out_of_memory(err);
    exchange->response = response;
    exchange->status = status;
    return true;
}

void reply_describe(struct exchange *exchange, const char *media_type, size_t size)
{
    exchange->reply_size = size;
    reply_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE, media_type);
    reply_header(exchange, "X-Content-Type-Options", "nosniff");
}

static void release_body(const struct reply_body *content)
{
    if (content->release)
        content->release(content->allocation);
}

bool reply_content(struct exchange *exchange, unsigned status, struct reply_body content,
                   struct error *err)
{
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback_cls(
        content.size, (void *)content.data, content.release, content.allocation);
    if (!reply_adopt(exchange, status, response, err)) {
        release_body(&content);
        return false;
    }
    reply_describe(exchange, content.media_type, content.size);
    return true;
}

static bool json_body(const char *media_type, json_t *value, struct reply_body *content,
                      struct error *err)
{
    char *text = json_dumps(value, JSON_COMPACT);
    json_decref(value);
    *content = (struct reply_body){media_type, text, 0, text, free};
    if (!text)
        return error_out_of_memory(err);
    content->size = strlen(text);
    text[content->size++] = '\n';
    return true;
}

static bool reply_json_as(struct exchange *exchange, unsigned status, const char *media_type,
                          json_t *value, struct error *err)
{
    struct reply_body content;
    if (!json_body(media_type, value, &content, err) ||
        !reply_content(exchange, status, content, err))
        return false;
    reply_header(exchange, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    return true;
}

bool reply_json(struct exchange *exchange, unsigned status, json_t *value, struct error *err)
{
    return reply_json_as(exchange, status, JSON_MEDIA_TYPE, value, err);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the library gives the signature */
static ssize_t read_nothing(void *context, uint64_t position, char *buffer, size_t size)
{
    (void)context, (void)position, (void)buffer, (void)size;
    return MHD_CONTENT_READER_END_OF_STREAM;
}

/* Closing the connection is the only way to leave the length out: in chunks, libmicrohttpd 0.9.75
 * sends the last one even after HEAD or a 304, where it would start the next reply. */
bool reply_without_body(struct exchange *exchange, unsigned status, size_t size, struct error *err)
{
    struct MHD_Response *response = MHD_create_response_from_callback(
        size ? size : MHD_SIZE_UNKNOWN, 1, read_nothing, NULL, NULL);
    if (response && !size)
        MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    return reply_adopt(exchange, status, response, err);
}

bool reply_empty(struct exchange *exchange, unsigned status, struct error *err)
{
    return reply_adopt(exchange, status,
                       MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT), err);
}

void reply_problem(struct exchange *exchange)
{
    const struct error *cause = &exchange->err;
    unsigned status = exchange->status ? exchange->status : reply_status_of(cause);
    json_t *problem =
        json_pack("{s:i,s:s,s:o,s:o*}", "status", status, "title",
                  MHD_get_reason_phrase_for(status), "detail", text_to_json(cause->message),
                  "parameter", cause->field[0] ? text_to_json(cause->field) : NULL);
    struct error err;
    if (!reply_json_as(exchange, status, PROBLEM_MEDIA_TYPE, problem, &err))
        return;
    if (status == MHD_HTTP_UNAUTHORIZED)
        reply_header(exchange, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer realm=\"relightd\"");
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE)
        reply_header(exchange, MHD_HTTP_HEADER_RETRY_AFTER, "1");
}

void reply_header(struct exchange *exchange, const char *name, const char *value)
{
    MHD_add_response_header(exchange->response, name, value);
}

bool reply_check_conditions(const struct exchange *exchange, const struct etag *etag,
                            bool *is_cached, struct error *err)
{
    struct conditions conditions = exchange_conditions(exchange);
    if (!conditions_pass_if_match(&conditions, etag))
        return error_set(err, ERROR_PRECONDITION, "the ETag is %s, which If-Match does not name",
                         etag->text);
    *is_cached = !conditions_pass_if_none_match(&conditions, etag);
    return !*is_cached || strcmp(exchange->method, "POST") != 0 ||
           error_set(err, ERROR_PRECONDITION, "the ETag is %s, which If-None-Match names",
                     etag->text);
}

void reply_etag(struct exchange *exchange, const struct etag *etag)
{
    reply_header(exchange, MHD_HTTP_HEADER_ETAG, etag->text);
    reply_header(exchange, MHD_HTTP_HEADER_CACHE_CONTROL, "private, no-cache");
}

bool reply_cacheable(struct exchange *exchange, struct reply_body content, struct error *err)
{
    struct etag etag = etag_of_hash(digest_add(0, content.data, content.size));
    bool is_cached = false;
    bool ok = reply_check_conditions(exchange, &etag, &is_cached, err);
    if (ok && !is_cached) {
        ok = reply_content(exchange, MHD_HTTP_OK, content, err);
    } else {
        release_body(&content);
        ok = ok && reply_without_body(exchange, MHD_HTTP_NOT_MODIFIED, content.size, err);
    }
    if (ok)
        reply_etag(exchange, &etag);
    return ok;
}

bool reply_cacheable_json(struct exchange *exchange, json_t *value, struct error *err)
{
    struct reply_body content;
    return json_body(JSON_MEDIA_TYPE, value, &content, err) &&
           reply_cacheable(exchange, content, err);
}
