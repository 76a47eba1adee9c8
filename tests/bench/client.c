#include "tests/bench/client.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"

enum { HEAD_LIMIT = 16 * 1024, WINDOW = 256 * 1024, PATIENCE_SECONDS = 600 };

bool client_open(struct client *client, uint16_t port, const char *token, struct error *err)
{
    *client = (struct client){.socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0),
                              .token = token,
                              .extra_headers = ""};
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    if (client->socket < 0 ||
        setsockopt(client->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
        setsockopt(client->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
        connect(client->socket, (struct sockaddr *)&address, sizeof address) != 0)
        return error_set_errno(err, "cannot connect to the daemon");
    return true;
}

void client_close(struct client *client)
{
    if (client->socket >= 0)
        close(client->socket);
    bytes_free(&client->reply);
}

static bool receive_some(struct client *client, size_t most, struct error *err)
{
    struct bytes *reply = &client->reply;
    if (!bytes_reserve(reply, most + 1, err))
        return false;
    ssize_t size = recv(client->socket, reply->data + reply->size, most, 0);
    if (size < 0)
        return error_set_errno(err, "no reply from the daemon");
    if (size == 0)
        return error_set(err, ERROR_SYSTEM, "the daemon closed the connection");
    reply->size += (size_t)size;
    reply->data[reply->size] = '\0';
    return true;
}

static bool receive_reply(struct client *client, struct error *err)
{
    struct bytes *reply = &client->reply;
    reply->size = 0;
    char *blank_line = NULL;
    while (!blank_line) {
        if (!receive_some(client, HEAD_LIMIT, err))
            return false;
        blank_line = strstr((char *)reply->data, "\r\n\r\n");
    }
    blank_line[2] = '\0';
    client->headers = (char *)reply->data;
    size_t head_size = (size_t)(blank_line - client->headers) + 4;
    const char *length = client_header(client, "Content-Length");
    if (!length)
        return error_set(err, ERROR_SYSTEM, "the reply has no Content-Length");
    client->body_size = strtoull(length, NULL, 10);
    bool keep = client->keeps_large_bodies || client->body_size <= WINDOW;
    for (size_t left = head_size + client->body_size - reply->size; left > 0;) {
        size_t before = reply->size = keep ? reply->size : head_size;
        if (!receive_some(client, keep ? left : min_u64(left, WINDOW), err))
            return false;
        left -= reply->size - before;
    }
    client->headers = (char *)reply->data;
    client->body = client->headers + head_size;
    return true;
}

bool client_get(struct client *client, const char *target, struct error *err)
{
    char request[2 * HEAD_LIMIT];
    int size = snprintf(request, sizeof request,
                        "GET %s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s\r\n",
                        target, client->token, client->extra_headers);
    double start = clock_ms();
    if (send(client->socket, request, (size_t)size, MSG_NOSIGNAL) != size)
        return error_set_errno(err, "cannot send to the daemon");
    if (!receive_reply(client, err))
        return false;
    client->ms = clock_ms() - start;
    return strncmp(client->headers, "HTTP/1.1 200", 12) == 0 ||
           error_set(err, ERROR_SYSTEM, "GET %s: %s", target, client->body);
}

const char *client_header(const struct client *client, const char *name)
{
    char label[64];
    int size = snprintf(label, sizeof label, "\r\n%s: ", name);
    const char *found = strstr(client->headers, label);
    return found ? found + size : NULL;
}
