#include "server/http/head.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define ID_CHARACTERS "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._:-"

static const struct {
    const char *name;
    bool single; /* two of them could be read differently by a proxy and by us */
} known_headers[HEADER_COUNT] = {
    [HEADER_AUTHORIZATION] = {"Authorization", true},
    [HEADER_CONTENT_LENGTH] = {"Content-Length", true},
    [HEADER_HOST] = {"Host", true},
    [HEADER_TRANSFER_ENCODING] = {"Transfer-Encoding", true},
    [HEADER_ACCEPT_ENCODING] = {"Accept-Encoding", false},
    [HEADER_ACCESS_CONTROL_REQUEST_METHOD] = {"Access-Control-Request-Method", false},
    [HEADER_CONTENT_RANGE] = {"Content-Range", false},
    [HEADER_EXPECT] = {"Expect", false},
    [HEADER_IF_MATCH] = {"If-Match", false},
    [HEADER_IF_NONE_MATCH] = {"If-None-Match", false},
    [HEADER_ORIGIN] = {"Origin", false},
    [HEADER_PROFILE] = {"Relightd-Profile", false},
    [HEADER_REQUEST_ID] = {"X-Request-Id", false},
};

struct reading {
    const char **values;
    const char *repeated;
};

static enum MHD_Result note_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    struct reading *reading = context;
    for (int header = 0; header < HEADER_COUNT; header++) {
        if (strcasecmp(name, known_headers[header].name) != 0)
            continue;
        if (reading->values[header] && known_headers[header].single)
            reading->repeated = known_headers[header].name;
        reading->values[header] = value;
    }
    return MHD_YES;
}

/* A proxy's id is kept, so that its log and ours can be joined. */
static void choose_id(struct exchange *exchange)
{
    const char *given = exchange->headers[HEADER_REQUEST_ID];
    size_t size = given ? strspn(given, ID_CHARACTERS) : 0;
    if (size > 0 && size < REQUEST_ID_SIZE && !given[size])
        memcpy(exchange->id, given, size + 1);
    else
        snprintf(exchange->id, REQUEST_ID_SIZE, "%08" PRIx32 "-%" PRIuFAST64,
                 exchange->service->instance, ++exchange->service->request_count);
}

bool head_read(struct exchange *exchange, const char *method, struct error *err)
{
    snprintf(exchange->method, sizeof exchange->method, "%s", method);
    struct reading reading = {.values = exchange->headers};
    MHD_get_connection_values(exchange->connection, MHD_HEADER_KIND, note_header, &reading);
    choose_id(exchange);
    if (reading.repeated)
        return error_set(err, ERROR_INVALID, "the header %s is given twice; give it once",
                         reading.repeated);

    const char *length = exchange->headers[HEADER_CONTENT_LENGTH];
    const char *encoding = exchange->headers[HEADER_TRANSFER_ENCODING];
    if (encoding && (length || strcasecmp(encoding, "chunked") != 0))
        return error_set(err, ERROR_INVALID,
                         "send a body with either Content-Length or Transfer-Encoding: chunked");
    /* libmicrohttpd has already refused a length that is no number. */
    exchange->declared_size = length ? strtoull(length, NULL, 10) : 0;
    return true;
}
