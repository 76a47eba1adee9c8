#include "tests/support/http.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <curl/curl.h>
#include <stdio.h>
#include <sys/socket.h>

#include "renderer/base/numbers.h"

struct http {
    const struct endpoint *endpoint;
    CURL *curl;
    struct bytes body;
    struct http_reply reply;
};

struct http *http_open(const struct endpoint *endpoint)
{
    struct http *http = calloc(1, sizeof *http);
    cr_assert_not_null(http);
    http->endpoint = endpoint;
    http->curl = curl_easy_init();
    return http;
}

void http_close(struct http *http)
{
    if (!http)
        return;
    curl_easy_cleanup(http->curl);
    bytes_free(&http->body);
    json_decref(http->reply.json);
    free(http);
}

static size_t collect(char *data, size_t size, size_t count, void *body)
{
    struct error err;
    return bytes_append(body, data, size * count, &err) ? size * count : 0;
}

static void set_options(struct http *http, const struct http_request *request)
{
    CURL *curl = http->curl;
    const struct endpoint *endpoint = http->endpoint;
    char *url;
    if (asprintf(&url, "%s%s", endpoint->url, request->path) < 0)
        abort();
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    free(url);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &http->body);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_NOBODY,
                     (long)(request->method && !strcmp(request->method, "HEAD")));
    if (endpoint->socket[0])
        curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, endpoint->socket);
    if (endpoint->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, endpoint->ca_file);
    if (request->body) {
        size_t size = request->body_size ? request->body_size : strlen(request->body);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    }
}

static struct curl_slist *headers_of(const struct http *http, const struct http_request *request)
{
    struct curl_slist *headers = NULL;
    const char *token = request->token ? request->token : http->endpoint->token;
    char authorization[512];
    snprintf(authorization, sizeof authorization, "Authorization: Bearer %s", token);
    if (*token)
        headers = curl_slist_append(headers, authorization);
    for (size_t i = 0; i < COUNT_OF(request->headers) && request->headers[i]; i++)
        headers = curl_slist_append(headers, request->headers[i]);
    return headers;
}

const struct http_reply *http_send(struct http *http, struct http_request request)
{
    set_options(http, &request);
    struct curl_slist *headers = headers_of(http, &request);
    curl_easy_setopt(http->curl, CURLOPT_HTTPHEADER, headers);
    http->body.size = 0;
    long status = 0, connections = 0;
    if (curl_easy_perform(http->curl) == CURLE_OK)
        curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(http->curl, CURLINFO_NUM_CONNECTS, &connections);
    curl_slist_free_all(headers);

    size_t size = http->body.size;
    collect("", 1, 1, &http->body);
    const char *text = (const char *)http->body.data;
    json_decref(http->reply.json);
    http->reply = (struct http_reply){.status = (int)status,
                                      .text = text,
                                      .size = size,
                                      .json = json_loadb(text, size, 0, NULL),
                                      .reused_connection = connections == 0};
    return &http->reply;
}

const struct http_reply *http_get(struct http *http, const char *path)
{
    return http_send(http, (struct http_request){.path = path});
}

const char *http_header(struct http *http, const char *name)
{
    struct curl_header *header;
    CURLHcode code = curl_easy_header(http->curl, name, 0, CURLH_HEADER, -1, &header);
    return code == CURLHE_OK ? header->value : "";
}

const char *http_member(const struct http_reply *reply, const char *name)
{
    const char *value = json_string_value(json_object_get(reply->json, name));
    return value ? value : "";
}

void http_assert_problem(struct http *http, int status, const char *words)
{
    const struct http_reply *reply = &http->reply;
    const char *shown = reply->json ? reply->text : "no JSON";
    cr_assert_eq(reply->status, status, "%d, not %d '%s': %s", reply->status, status, words, shown);
    cr_assert_str_eq(http_header(http, "Content-Type"), "application/problem+json");
    cr_assert_eq(json_integer_value(json_object_get(reply->json, "status")), status);
    cr_assert_str_not_empty(http_member(reply, "title"));
    cr_assert(strstr(http_member(reply, "detail"), words), "no '%s' in %s", words, shown);
    if (status == 429 || status == 503)
        cr_assert_str_not_empty(http_header(http, "Retry-After"));
}

int socket_open(int port, const char *text)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0);
    socket_send(fd, text, strlen(text));
    return fd;
}

bool socket_send(int fd, const void *data, size_t size)
{
    return send(fd, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}

int socket_status(int fd)
{
    char start[sizeof "HTTP/1.1 200"] = "";
    if (recv(fd, start, sizeof start - 1, MSG_WAITALL) != sizeof start - 1)
        return 0;
    return (int)strtol(start + strlen("HTTP/1.1 "), NULL, 10);
}
