#include "renderer/draw/loans.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "renderer/base/clock.h"

enum {
    SLOT_COUNT = 48,
    BYTE_LIMIT = 256 << 20,      /* of all the buffers, lent or back */
    LARGEST_BUFFER = 64 << 20,   /* so that no one reader takes it all */
    SMALLEST_IMAGE = 128 * 1024, /* below it, a copy takes microseconds */
};

struct slot {
    struct loans *loans;
    struct gpu_buffer *buffer; /* NULL in an empty slot */
    bool is_lent;
    double returned_ms;
};

struct loans {
    pthread_mutex_t lock;
    uint64_t bytes;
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

void loans_reuse(struct loans *loans, uint64_t size, struct gpu_buffer **buffer)
{
    if (*buffer && (*buffer)->size >= size)
        return;
    struct gpu_buffer *outgrown = NULL;
    struct slot *best = NULL;
    pthread_mutex_lock(&loans->lock);
    for (struct slot *slot = loans->slots; slot < loans->slots + SLOT_COUNT; slot++) {
        if (is_spare(slot) && slot->buffer->size >= size &&
            (!best || slot->buffer->size < best->buffer->size))
            best = slot;
    }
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
    pthread_mutex_unlock(&slot->loans->lock);
}

/* Spares that are too small for today's frames make way, but those that would be reused do not. */
static struct slot *find_room(struct loans *loans, uint64_t size)
{
    struct slot *found = NULL;
    for (struct slot *slot = loans->slots; slot < loans->slots + SLOT_COUNT && !found; slot++)
        found = slot->buffer ? NULL : slot;
    for (struct slot *slot = loans->slots; slot < loans->slots + SLOT_COUNT; slot++) {
        if (found && loans->bytes + size <= BYTE_LIMIT)
            break;
        if (is_spare(slot) && slot->buffer->size < size) {
            gpu_buffer_destroy(empty_slot(slot));
            found = slot;
        }
    }
    return loans->bytes + size <= BYTE_LIMIT ? found : NULL;
}

bool loans_lend(struct loans *loans, struct gpu_buffer **buffer, struct image *image)
{
    uint64_t size = (*buffer)->size;
    if (image->data.size < SMALLEST_IMAGE || size > LARGEST_BUFFER)
        return false;
    pthread_mutex_lock(&loans->lock);
    struct slot *slot = find_room(loans, size);
    if (slot) {
        *slot = (struct slot){.loans = loans, .buffer = *buffer, .is_lent = true};
        loans->bytes += size;
        image->loan = (struct loan){.end = take_back, .handle = slot};
        *buffer = NULL;
    }
    pthread_mutex_unlock(&loans->lock);
    return slot != NULL;
}

void loans_trim(struct loans *loans, double time_ms)
{
    pthread_mutex_lock(&loans->lock);
    for (struct slot *slot = loans->slots; slot < loans->slots + SLOT_COUNT; slot++) {
        if (is_spare(slot) && slot->returned_ms <= time_ms)
            gpu_buffer_destroy(empty_slot(slot));
    }
    pthread_mutex_unlock(&loans->lock);
}
