/* The three ways in which SPZ arrays are stored: bare, in one gzip stream, or in zstd frames. */
#include "renderer/scene/formats/spz.h"

#include <libdeflate.h>
#include <zlib.h>
#include <zstd.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/scene/formats/batch.h"
#include "renderer/scene/formats/decode.h"

enum { HEADER_SIZE = 16, FRAMED_HEADER_SIZE = 32, FIRST_FRAMED_VERSION = 4 };
#define EXTENSION_LIMIT (64 * MIB)
#define AXES_EXTENSION 0xADBE0003U

struct frames {
    struct spz *spz;
    struct source stored[SPZ_ARRAY_COUNT];
};

/* libdeflate is several times faster, but cannot stop after the header. */
static bool inflate_header(const struct source *source, uint8_t header[HEADER_SIZE],
                           struct error *err)
{
    uint8_t head[8192];
    z_stream stream = {.next_in = head,
                       .avail_in = (uInt)min_u64(source->size, sizeof head),
                       .avail_out = HEADER_SIZE};
    stream.next_out = header;
    if (!source_read(source, 0, stream.avail_in, head, err))
        return false;
    if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK)
        return error_out_of_memory(err);
    inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    return stream.avail_out == 0 || damaged(err, "its gzip stream does not hold an SPZ header");
}

static void set_widths(struct spz *spz)
{
    bool tree = spz->flags & SPZ_DETAIL_TREE;
    const size_t widths[SPZ_ARRAY_COUNT] = {9,
                                            1,
                                            3,
                                            3,
                                            spz->version < 3 ? 3 : 4,
                                            3 * (size_t)sh_rest_count(spz->degree),
                                            tree ? 2 : 0,
                                            tree ? 4 : 0};
    memcpy(spz->widths, widths, sizeof widths);
}

bool spz_open(struct spz *spz, const struct source *source, struct error *err)
{
    uint8_t header[HEADER_SIZE];
    if (!source_read(source, 0, sizeof header, header, err))
        return false;
    *spz = (struct spz){.source = *source, .gzipped = header[0] == 0x1f};
    if (spz->gzipped && !inflate_header(source, header, err))
        return false;
    if (memcmp(header, "NGSP", 4) != 0)
        return spz->gzipped
                   ? unreadable(err, "this is a gzip file, but not SPZ; unpack it with gunzip")
                   : unreadable(err, "the data is not SPZ");
    spz->version = load_u32(header + 4);
    spz->count = load_u32(header + 8);
    spz->degree = header[12];
    spz->fraction_bits = header[13];
    spz->flags = header[14];
    if (spz->version < 2 || spz->version > 4)
        return unreadable(err, "this is SPZ version %u, and versions 2 to 4 can be read",
                          spz->version);
    if (spz->degree > STORED_DEGREE_LIMIT || spz->fraction_bits > 24)
        return unreadable(
            err,
            "the SPZ header gives degree %u and %u fractional bits, but the limits are 4 and 24",
            spz->degree, spz->fraction_bits);
    if (spz->gzipped && spz->version >= FIRST_FRAMED_VERSION)
        return unreadable(err,
                          "this SPZ version 4 file was compressed again; unpack it with gunzip");
    set_widths(spz);
    return splat_header_set_count(&(struct splat_header){0}, spz->count, err);
}

static uint64_t arrays_size(const struct spz *spz)
{
    uint64_t size = 0;
    for (int i = 0; i < SPZ_ARRAY_COUNT; i++)
        size += spz->count * spz->widths[i];
    return size;
}

uint64_t spz_unpacked_size(const struct spz *spz)
{
    return arrays_size(spz) + min_u64(spz->source.size, 2 * arrays_size(spz) + EXTENSION_LIMIT);
}

static void place_arrays(struct spz *spz, uint8_t *start)
{
    for (int i = 0; i < SPZ_ARRAY_COUNT; i++) {
        spz->arrays[i] = start;
        start += spz->count * spz->widths[i];
    }
}

static void read_extensions(struct spz *spz, const uint8_t *records, size_t size)
{
    for (size_t at = 0; (spz->flags & SPZ_HAS_EXTENSIONS) && at + 12 <= size;
         at += 8 + (size_t)load_u32(records + at + 4))
        if (load_u32(records + at) == AXES_EXTENSION)
            spz->axes = load_u32(records + at + 8);
}

static bool inflate_whole(struct spz *spz, uint64_t needed, struct error *err)
{
    if (needed > spz->source.size * DEFLATE_RATIO_LIMIT)
        return incomplete(err, "long before the splats that it declares");
    uint64_t room = needed + min_u64(4 * spz->source.size + 4 * KIB, EXTENSION_LIMIT);
    struct bytes stored = {0};
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    /* No encoder's stream is twice its content, so the rest of a longer file is not read. */
    bool done = (decompressor || error_out_of_memory(err)) &&
                source_load(&spz->source, 0, min_u64(spz->source.size, 2 * room), &stored, err) &&
                bytes_reserve(&spz->unpacked, room, err);
    if (done &&
        libdeflate_gzip_decompress(decompressor, stored.data, stored.size, spz->unpacked.data, room,
                                   &spz->unpacked.size) != LIBDEFLATE_SUCCESS)
        done = damaged(err, "its gzip stream does not give the splats that it declares");
    libdeflate_free_decompressor(decompressor);
    bytes_free(&stored);
    return done;
}

static bool unpack_whole(struct spz *spz, struct error *err)
{
    uint64_t needed = HEADER_SIZE + arrays_size(spz);
    bool loaded =
        spz->gzipped
            ? inflate_whole(spz, needed, err)
            : source_check(&spz->source, 0, needed, err) &&
                  source_load(&spz->source, 0, min_u64(spz->source.size, needed + EXTENSION_LIMIT),
                              &spz->unpacked, err);
    if (!loaded)
        return false;
    if (spz->unpacked.size < needed)
        return incomplete(err, "before the last of its splats");
    place_arrays(spz, spz->unpacked.data + HEADER_SIZE);
    read_extensions(spz, spz->unpacked.data + needed, spz->unpacked.size - needed);
    return true;
}

static bool unpack_frame(void *context, size_t index, unsigned worker, struct error *err)
{
    (void)worker;
    const struct frames *frames = context;
    /* The harmonics take longest, so they start first. */
    size_t array = SPZ_ARRAY_COUNT - 1 - index;
    size_t size = frames->spz->count * frames->spz->widths[array];
    if (size == 0)
        return true;
    struct bytes stored = {0};
    bool done =
        source_load(&frames->stored[array], 0, frames->stored[array].size, &stored, err) &&
        (ZSTD_decompress(frames->spz->arrays[array], size, stored.data, stored.size) == size ||
         damaged(err, "a zstd stream does not give the splats that it declares"));
    bytes_free(&stored);
    return done;
}

static bool find_frames(struct frames *frames, uint64_t entry_offset, unsigned stream_count,
                        struct error *err)
{
    const struct spz *spz = frames->spz;
    uint64_t sizes[2]; /* stored, unpacked */
    uint64_t table_end = entry_offset + stream_count * sizeof sizes;
    uint64_t offset = table_end;
    for (int i = 0; i < SPZ_ARRAY_COUNT; i++) {
        uint64_t size = spz->count * spz->widths[i];
        if (size == 0)
            continue;
        if (entry_offset == table_end)
            return unreadable(err, "the SPZ file has only %u streams", stream_count);
        if (!source_read(&spz->source, entry_offset, sizeof sizes, sizes, err) ||
            !source_slice(&spz->source, offset, sizes[0], &frames->stored[i], err))
            return false;
        if (sizes[1] != size || size / ZSTD_RATIO_LIMIT > sizes[0] ||
            sizes[0] > 2 * size + EXTENSION_LIMIT)
            return unreadable(err, "the size of an SPZ stream does not match the splat count");
        entry_offset += sizeof sizes;
        offset += sizes[0];
    }
    return true;
}

static bool unpack_frames(struct spz *spz, struct error *err)
{
    uint8_t header[FRAMED_HEADER_SIZE];
    if (!source_read(&spz->source, 0, sizeof header, header, err))
        return false;
    uint32_t table_offset = load_u32(header + 16);
    if (table_offset < sizeof header)
        return unreadable(err, "the SPZ table of streams lies inside the header");
    struct frames frames = {.spz = spz};
    if (!find_frames(&frames, table_offset, header[15], err) ||
        !source_load(&spz->source, sizeof header,
                     min_u64(table_offset - sizeof header, EXTENSION_LIMIT), &spz->unpacked, err))
        return false;
    read_extensions(spz, spz->unpacked.data, spz->unpacked.size);
    bytes_free(&spz->unpacked);
    if (!bytes_reserve(&spz->unpacked, arrays_size(spz), err))
        return false;
    place_arrays(spz, spz->unpacked.data);
    return parallel_for(SPZ_ARRAY_COUNT, unpack_frame, &frames, err);
}

bool spz_unpack(struct spz *spz, struct error *err)
{
    return spz->version < FIRST_FRAMED_VERSION ? unpack_whole(spz, err) : unpack_frames(spz, err);
}

void spz_close(struct spz *spz)
{
    bytes_free(&spz->unpacked);
}
