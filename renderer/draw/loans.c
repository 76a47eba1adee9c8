#include "renderer/draw/loans.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "renderer/base/clock.h"

enum {
    SLOT_COUNT = 48,
    /* The GPU writes three times as slowly to memory that is still in a core's cache. So a buffer
     * rests until this many bytes of later images have passed through, or there is no more room. */
    REST_BYTES = 8 << 20,
    MOST_RESTING = 12,
    BYTE_LIMIT = 256 << 20,     /* of all the buffers, lent or back */
    SMALLEST_IMAGE = 64 * 1024, /* below it, a copy takes microseconds */
};

struct slot {
    struct loans *loans;
    struct gpu_buffer *buffer; /* NULL in an empty slot */
    bool is_lent;
    size_t image_size;
    double returned_ms;
    uint64_t returned_at; /* the bytes that had come back by then */
};

struct loans {
    pthread_mutex_t lock;
    uint64_t bytes;
    uint64_t bytes_returned; /* of images, in all */
    struct slot slots[SLOT_COUNT];
};

struct loans *loans_create(struct error *err)
{
    struct loans *loans = calloc(1, sizeof *loans);
    if (loans)
        pthread_mutex_init(&loans->lock, NULL);
    else
        error_out_of_memory(err);
    return loans;
}

void loans_destroy(struct loans *loans)
{
    if (!loans)
        return;
    loans_trim(loans, INFINITY);
    pthread_mutex_destroy(&loans->lock);
    free(loans);
}

static bool is_spare(const struct slot *slot)
{
    return slot->buffer && !slot->is_lent;
}

static struct gpu_buffer *empty_slot(struct slot *slot)
{
    struct gpu_buffer *buffer = slot->buffer;
    slot->loans->bytes -= buffer->size;
    slot->buffer = NULL;
    return buffer;
}

/* Buffers are freed once the lock is let go, since that can take milliseconds. */
struct discards {
    unsigned count;
    struct gpu_buffer *buffers[SLOT_COUNT];
};

static void discard(struct slot *slot, struct discards *discards)
{
    discards->buffers[discards->count++] = empty_slot(slot);
}

static void free_discards(const struct discards *discards)
{
    for (unsigned i = 0; i < discards->count; i++)
        gpu_buffer_destroy(discards->buffers[i]);
}

static struct slot *find_rested(struct loans *loans, uint64_t size)
{
    struct slot *oldest = NULL;
    unsigned fitting = 0, filled = 0;
    for (struct slot *slot = loans->slots; slot < loans->slots + SLOT_COUNT; slot++) {
        filled += slot->buffer != NULL;
        if (!is_spare(slot) || slot->buffer->size < size)
            continue;
        fitting++;
        if (!oldest || slot->returned_at < oldest->returned_at)
            oldest = slot;
    }
    bool has_room =
        fitting < MOST_RESTING && filled < SLOT_COUNT && loans->bytes + size <= BYTE_LIMIT;
    bool rests = oldest && has_room && loans->bytes_returned - oldest->returned_at < REST_BYTES;
    return rests ? NULL : oldest;
}

void loans_reuse(struct loans *loans, uint64_t size, struct gpu_buffer **buffer)
{
    if (*buffer && (*buffer)->size >= size)
        return;
    struct gpu_buffer *outgrown = NULL;
    pthread_mutex_lock(&loans->lock);
    struct slot *best = find_rested(loans, size);
    if (best) {
        outgrown = *buffer;
        *buffer = empty_slot(best);
    }
    pthread_mutex_unlock(&loans->lock);
    gpu_buffer_destroy(outgrown);
}

static void take_back(void *handle)
{
    struct slot *slot = handle;
    pthread_mutex_lock(&slot->loans->lock);
    slot->is_lent = false;
    slot->returned_ms = clock_ms();
    slot->returned_at = slot->loans->bytes_returned += slot->image_size;
    pthread_mutex_unlock(&slot->loans->lock);
}

/* Spares that are too small for today's frames make way, but those that would be reused do not. */
static struct slot *find_room(struct loans *loans, uint64_t size, struct discards *discards)
{
    struct slot *found = NULL;
    for (struct slot *slot = loans->slots; slot < loans->slots + SLOT_COUNT && !found; slot++)
        found = slot->buffer ? NULL : slot;
    for (struct slot *slot = loans->slots; slot < loans->slots + SLOT_COUNT; slot++) {
        if (found && loans->bytes + size <= BYTE_LIMIT)
            break;
        if (is_spare(slot) && slot->buffer->size < size) {
            discard(slot, discards);
            found = slot;
        }
    }
    return loans->bytes + size <= BYTE_LIMIT ? found : NULL;
}

bool loans_lend(struct loans *loans, struct gpu_buffer **buffer, struct image *image)
{
    uint64_t size = (*buffer)->size;
    if (image->data.size < SMALLEST_IMAGE || size > LARGEST_LOAN)
        return false;
    struct discards discards = {0};
    pthread_mutex_lock(&loans->lock);
    struct slot *slot = find_room(loans, size, &discards);
    if (slot) {
        *slot = (struct slot){
            .loans = loans, .buffer = *buffer, .is_lent = true, .image_size = image->data.size};
        loans->bytes += size;
        image->loan = (struct loan){.end = take_back, .handle = slot};
        *buffer = NULL;
    }
    pthread_mutex_unlock(&loans->lock);
    free_discards(&discards);
    return slot != NULL;
}

void loans_trim(struct loans *loans, double time_ms)
{
    struct discards discards = {0};
    pthread_mutex_lock(&loans->lock);
    for (struct slot *slot = loans->slots; slot < loans->slots + SLOT_COUNT; slot++)
        if (is_spare(slot) && slot->returned_ms <= time_ms)
            discard(slot, &discards);
    pthread_mutex_unlock(&loans->lock);
    free_discards(&discards);
}
