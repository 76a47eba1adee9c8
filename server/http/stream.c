#include "server/http/stream.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "server/http/reply.h"

#define BLOCK_SIZE (512 * KIB)

struct stream {
    struct exchange *exchange;
    struct stream_source source;
    struct image_file piece;
    size_t sent; /* of the piece */
};

static void make_piece(void *context)
{
    struct stream *stream = context;
    struct exchange *exchange = stream->exchange;
    struct error err;
    stream->sent = 0;
    if (!stream->source.next(exchange, stream->source.context, &stream->piece, &err))
        exchange_fail(exchange, &err);
    peer_expect(exchange->peer, stream->piece.size);
    shard_resume(exchange->shard, exchange->connection);
}

static ssize_t read_piece(void *context, uint64_t position, char *buffer, size_t size)
{
    (void)position;
    struct stream *stream = context;
    struct exchange *exchange = stream->exchange;
    if (exchange->err.kind != ERROR_NONE)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    /* It may need a thread again at any time, and this quota is what bounds those. */
    ticket_hold(&exchange->ticket, QUOTA_REQUESTS, 1);
    size = min_u64(size, stream->piece.size - stream->sent);
    if (size == 0) {
        exchange->job = (struct job){.run = make_piece, .context = stream};
        peer_serve(exchange->peer);
        shard_suspend(exchange->shard, exchange->connection, &exchange->job);
        return 0;
    }
    memcpy(buffer, stream->piece.data + stream->sent, size);
    stream->sent += size;
    return (ssize_t)size;
}

static void end_stream(void *context)
{
    struct stream *stream = context;
    stream->source.release(stream->source.context);
    free(stream);
}

bool reply_stream(struct exchange *exchange, struct stream_source source, struct error *err)
{
    struct stream *stream = malloc(sizeof *stream);
    if (!stream)
        return error_out_of_memory(err);
    *stream = (struct stream){.exchange = exchange, .source = source};
    if (!source.next(exchange, source.context, &stream->piece, err) ||
        !reply_adopt(exchange, MHD_HTTP_OK,
                     MHD_create_response_from_callback(source.size,
                                                       min_u64(source.size, BLOCK_SIZE), read_piece,
                                                       stream, end_stream),
                     err)) {
        free(stream);
        return false;
    }
    reply_describe(exchange, source.media_type, source.size);
    return true;
}
