#include "server/http/reply.h"

#include <stdlib.h>
#include <string.h>

#include "server/text.h"

static const unsigned status_of_kind[] = {
    [ERROR_INVALID] = MHD_HTTP_BAD_REQUEST,
    [ERROR_UNAUTHORIZED] = MHD_HTTP_UNAUTHORIZED,
    [ERROR_FORBIDDEN] = MHD_HTTP_FORBIDDEN,
    [ERROR_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
    [ERROR_EXISTS] = MHD_HTTP_PRECONDITION_FAILED,
    [ERROR_TOO_LARGE] = MHD_HTTP_CONTENT_TOO_LARGE,
    [ERROR_UNREADABLE] = MHD_HTTP_UNPROCESSABLE_CONTENT,
    [ERROR_THROTTLED] = MHD_HTTP_TOO_MANY_REQUESTS,
    [ERROR_BUSY] = MHD_HTTP_SERVICE_UNAVAILABLE,
    [ERROR_MEMORY] = MHD_HTTP_INSUFFICIENT_STORAGE,
    [ERROR_DEVICE] = MHD_HTTP_SERVICE_UNAVAILABLE,
    [ERROR_SYSTEM] = MHD_HTTP_INTERNAL_SERVER_ERROR,
    [ERROR_CANCELLED] = MHD_HTTP_SERVICE_UNAVAILABLE,
};

static bool adopt(struct exchange *exchange, unsigned status, struct MHD_Response *response,
                  struct error *err)
{
    if (!response)
        return error_out_of_memory(err);
    exchange->response = response;
    exchange->status = status;
    return true;
}

bool reply_content(struct exchange *exchange, unsigned status, struct reply_body content,
                   struct error *err)
{
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback_cls(
        content.size, (void *)content.data, content.release, content.allocation);
    if (!adopt(exchange, status, response, err)) {
        if (content.release)
            content.release(content.allocation);
        return false;
    }
    exchange->reply_size = content.size;
    reply_header(exchange, MHD_HTTP_HEADER_CONTENT_TYPE, content.media_type);
    reply_header(exchange, "X-Content-Type-Options", "nosniff");
    return true;
}

static bool reply_json_as(struct exchange *exchange, unsigned status, const char *media_type,
                          json_t *value, struct error *err)
{
    char *text = json_dumps(value, JSON_COMPACT);
    json_decref(value);
    if (!text)
        return error_out_of_memory(err);
    size_t size = strlen(text);
    text[size++] = '\n';
    if (!reply_content(exchange, status, (struct reply_body){media_type, text, size, text, free},
                       err))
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
 * sends the last one even after HEAD, where it would start the next reply. */
bool reply_unknown_length(struct exchange *exchange, struct error *err)
{
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 1, read_nothing, NULL, NULL);
    if (response)
        MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    return adopt(exchange, MHD_HTTP_OK, response, err);
}

bool reply_empty(struct exchange *exchange, unsigned status, struct error *err)
{
    return adopt(exchange, status, MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT),
                 err);
}

void reply_problem(struct exchange *exchange)
{
    const struct error *cause = &exchange->err;
    unsigned status = exchange->status ? exchange->status : status_of_kind[cause->kind];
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

bool reply_is_cached(const struct exchange *exchange, const char *etag)
{
    const char *tags = exchange->headers[HEADER_IF_NONE_MATCH];
    return tags && (strstr(tags, etag) || strcmp(tags, "*") == 0);
}

void reply_etag(struct exchange *exchange, const char *etag)
{
    reply_header(exchange, MHD_HTTP_HEADER_ETAG, etag);
    reply_header(exchange, MHD_HTTP_HEADER_CACHE_CONTROL, "private, no-cache");
}
