/* An archive holds one array after another, but a view is splatted once for several of them. So
 * while one is written, those that follow are kept in memory if they fit, and are else drawn again.
 */
#include "server/schedule/batch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/image/zip_stream.h"
#include "server/schedule/batch_arrays.h"
#include "server/schedule/layers.h"
#include "server/schedule/scheduler.h"

#define KEPT_LIMIT (512 * MIB)
/* Nothing more is kept once all the daemon's replies together hold this much. */
#define SHARED_KEPT_LIMIT GIB
/* A piece ends at either, so that a client, and any proxy, hears from a slow device too. */
#define PIECE_SIZE (16 * MIB)
#define PIECE_MS 200.0
#define BAND_SIZE (4 * MIB) /* of a frame: enough to be worth a thread */

struct batch {
    struct production production;
    bool is_stacked, is_archive;
    struct batch_arrays arrays;
    struct zip_member members[BATCH_ARRAY_LIMIT];
    uint64_t size, written;

    size_t current; /* the array that is being written; past the last, the directory */
    bool has_begun;
    struct layer_order layers; /* its mode, and those of the arrays that are drawn along with it */
    uint64_t done;             /* bytes of its numbers */
    int step_frames;           /* how many to draw at a go */
    struct bytes piece; /* but for those of a kept array, which are given from where they lie */
    /* Of each kept array's numbers, summed as its frames are made. */
    atomic_uint_least32_t kept_crcs[BATCH_ARRAY_LIMIT];
};

bool batch_suits(const struct frame_request *request)
{
    int format = request->params.format;
    return format == FORMAT_NPZ || (format == FORMAT_NPY && frame_request_is_sweep(request));
}

static uint64_t data_size(const struct batch *batch, size_t array)
{
    return npy_data_size(&batch->arrays.items[array].shape) * batch->production.sequence->count;
}

struct batch *batch_create(const struct production *production, bool is_stacked, struct error *err)
{
    struct batch *batch = malloc(sizeof *batch);
    if (!batch) {
        error_out_of_memory(err);
        return NULL;
    }
    *batch =
        (struct batch){.production = *production,
                       .is_stacked = is_stacked,
                       .is_archive = production->sequence->request->params.format == FORMAT_NPZ,
                       .step_frames = 1};
    if (!batch_arrays_plan(production->sequence, &batch->arrays, err)) {
        batch_destroy(batch);
        return NULL;
    }
    for (size_t i = 0; i < batch->arrays.count; i++) {
        snprintf(batch->members[i].name, ZIP_NAME_SIZE, "%s.npy", batch->arrays.items[i].name);
        const struct bytes *kept = &batch->arrays.items[i].kept;
        batch->kept_crcs[i] = zip_crc_share(kept->data, kept->size, 0);
        batch->members[i].size = NPY_HEADER_SIZE + data_size(batch, i);
    }
    batch->size = batch->is_archive ? zip_archive_size(batch->members, batch->arrays.count)
                                    : batch->members[0].size;
    return batch;
}

void batch_destroy(struct batch *batch)
{
    if (!batch)
        return;
    batch_arrays_free(&batch->arrays);
    bytes_free(&batch->piece);
    free(batch);
}

uint64_t batch_size(const struct batch *batch)
{
    return batch->size;
}

static void account_for_memory(const struct batch *batch)
{
    uint64_t size = batch->piece.capacity;
    for (size_t i = 0; i < batch->arrays.count; i++)
        size += batch->arrays.items[i].kept.capacity;
    ticket_hold(batch->production.ticket, QUOTA_REPLY_BYTES, size);
}

static bool may_keep(const struct batch *batch, uint64_t kept, uint64_t more)
{
    const struct ticket *ticket = batch->production.ticket;
    uint64_t shared = ticket ? scheduler_held(ticket->scheduler, QUOTA_REPLY_BYTES) : 0;
    return kept + more <= KEPT_LIMIT && shared + more <= SHARED_KEPT_LIMIT;
}

/* Chooses what is drawn along with the current array. */
static bool choose_modes(struct batch *batch, struct error *err)
{
    struct layer_order *layers = &batch->layers;
    struct batch_array *arrays = batch->arrays.items;
    layers->modes[0] = arrays[batch->current].mode;
    layers->count = 1;
    uint64_t kept = 0;
    for (size_t i = batch->current + 1; i < batch->arrays.count; i++) {
        uint64_t size = data_size(batch, i);
        if (arrays[i].splatting != arrays[batch->current].splatting || !may_keep(batch, kept, size))
            break;
        if (!bytes_reserve_large(&arrays[i].kept, size, err))
            return false;
        arrays[i].kept.size = size;
        account_for_memory(batch);
        kept += size;
        layers->modes[layers->count++] = arrays[i].mode;
    }
    return true;
}

static bool begin_array(struct batch *batch, struct error *err)
{
    const struct batch_array *array = &batch->arrays.items[batch->current];
    struct npy_shape shape = array->shape;
    if (batch->is_stacked)
        shape = npy_shape_stack(shape, (uint32_t)batch->production.sequence->count);
    char header[NPY_HEADER_SIZE];
    npy_write_header(&shape, header);
    batch->has_begun = true;
    return (!batch->is_archive ||
            zip_start_member(&batch->members[batch->current], &batch->piece, err)) &&
           zip_add_data(&batch->members[batch->current], header, sizeof header, &batch->piece,
                        err) &&
           (array->kept.size > 0 || choose_modes(batch, err));
}

static bool end_array(struct batch *batch, struct error *err)
{
    size_t ended = batch->current++;
    bytes_free(&batch->arrays.items[ended].kept);
    batch->has_begun = false;
    batch->done = 0;
    return !batch->is_archive ||
           (zip_end_member(&batch->members[ended], &batch->piece, err) &&
            (batch->current < batch->arrays.count ||
             zip_end_archive(batch->members, batch->arrays.count, &batch->piece, err)));
}

/* Some frames of the current array, which are written straight to their places. */
struct step {
    struct batch *batch;
    int first, count;
    uint8_t *place; /* in the piece */
    atomic_uint_least32_t crc;
};

/* A stretch of an array's frames. */
struct stretch {
    uint8_t *data;
    int count;
    atomic_uint_least32_t *crc;
};

/* A frame on its way into a stretch. */
struct transfer {
    const struct bytes *from;
    struct stretch to;
    int frame;
    bool sums_crc;
};

static bool put_band(void *context, size_t band, unsigned worker, struct error *err)
{
    (void)worker, (void)err;
    const struct transfer *transfer = context;
    size_t frame_size = transfer->from->size, start = band * BAND_SIZE;
    size_t size = min_u64(BAND_SIZE, frame_size - start), at = transfer->frame * frame_size + start;
    const uint8_t *from = transfer->from->data + start;
    memcpy(transfer->to.data + at, from, size);
    if (transfer->sums_crc)
        *transfer->to.crc ^= zip_crc_share(from, size, transfer->to.count * frame_size - at - size);
    return true;
}

static bool put_frame(const struct batch *batch, const struct batch_array *array,
                      const struct image *image, struct stretch stretch, int frame,
                      struct error *err)
{
    if (image->data.size != npy_data_size(&array->shape))
        return error_set(err, ERROR_INVALID, "the frames of %s differ in shape", array->name);
    struct transfer transfer = {&image->data, stretch, frame, batch->is_archive};
    return parallel_for(divide_up(image->data.size, BAND_SIZE), put_band, &transfer, err);
}

static bool take_frame(void *context, int frame, const struct image *images, struct error *err)
{
    struct step *step = context;
    struct batch *batch = step->batch;
    const struct batch_array *arrays = batch->arrays.items + batch->current;
    bool taken = put_frame(batch, arrays, images,
                           (struct stretch){step->place, step->count, &step->crc}, frame, err);
    for (unsigned i = 1; taken && i < batch->layers.count; i++) {
        struct stretch whole = {arrays[i].kept.data, batch->production.sequence->count,
                                &batch->kept_crcs[batch->current + i]};
        taken = put_frame(batch, &arrays[i], &images[i], whole, step->first + frame, err);
    }
    return taken;
}

static bool draw_step(struct batch *batch, int first, int count, struct production_report *report,
                      struct error *err)
{
    struct bytes *piece = &batch->piece;
    size_t size = count * npy_data_size(&batch->arrays.items[batch->current].shape);
    if (!bytes_reserve_large(piece, size, err))
        return false;
    struct step step = {batch, first, count, .place = piece->data + piece->size};
    struct sequence part = sequence_part(batch->production.sequence, first, count);
    struct production production = batch->production;
    production.sequence = &part;
    struct layer_order order = batch->layers;
    order.take = take_frame;
    order.context = &step;
    if (!produce_layers(&production, &order, report, err))
        return false;
    zip_count_data(&batch->members[batch->current], step.crc, size);
    piece->size += size;
    batch->done += size;
    return true;
}

static bool draw_frames(struct batch *batch, struct production_report *report, struct error *err)
{
    const struct sequence *sequence = batch->production.sequence;
    uint64_t frame_size = npy_data_size(&batch->arrays.items[batch->current].shape);
    int first = (int)(batch->done / frame_size);
    uint64_t room = divide_up(PIECE_SIZE - min_u64(batch->piece.size, PIECE_SIZE - 1), frame_size);
    int count = (int)min_u64(min_u64(sequence->count - first, batch->step_frames), room);
    double start = clock_ms();
    if (!draw_step(batch, first, count, report, err))
        return false;
    double fitting = count * PIECE_MS / (clock_ms() - start);
    batch->step_frames =
        (int)fmin(fmax(fitting, 1), fmin(4.0 * batch->step_frames, sequence->count));
    return true;
}

static bool has_ended(const struct batch *batch)
{
    return batch->current == batch->arrays.count;
}

static bool has_kept_to_give(const struct batch *batch)
{
    return batch->has_begun && batch->done < batch->arrays.items[batch->current].kept.size;
}

static struct image_file give_kept(struct batch *batch)
{
    const struct bytes *kept = &batch->arrays.items[batch->current].kept;
    if (batch->done == 0)
        zip_count_data(&batch->members[batch->current], batch->kept_crcs[batch->current],
                       kept->size);
    struct image_file piece = {.data = kept->data + batch->done,
                               .size = min_u64(kept->size - batch->done, PIECE_SIZE)};
    batch->done += piece.size;
    return piece;
}

static bool advance(struct batch *batch, struct production_report *report, struct error *err)
{
    if (!batch->has_begun)
        return begin_array(batch, err) &&
               (has_kept_to_give(batch) || draw_frames(batch, report, err));
    return batch->done < data_size(batch, batch->current) ? draw_frames(batch, report, err)
                                                          : end_array(batch, err);
}

bool batch_next(struct batch *batch, struct image_file *piece, struct production_report *report,
                struct error *err)
{
    *report = (struct production_report){0};
    struct bytes *made = &batch->piece;
    made->size = 0;
    double end = clock_ms() + PIECE_MS;
    while (!has_ended(batch) && !has_kept_to_give(batch) &&
           (made->size == 0 || (made->size < PIECE_SIZE && clock_ms() < end)))
        if (!advance(batch, report, err))
            return false;
    *piece = made->size == 0 && has_kept_to_give(batch)
                 ? give_kept(batch)
                 : (struct image_file){.data = made->data, .size = made->size};
    account_for_memory(batch);
    batch->written += piece->size;
    if (batch->production.progress) {
        batch->production.progress->total = batch->size;
        batch->production.progress->done = batch->written;
    }
    return true;
}
