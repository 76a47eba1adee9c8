#include "renderer/scene/sky.h"

#include <stdatomic.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/scene/bearing.h"

/* Shells round the centre, from the framed radius out to sixteen times it. */
enum { SHELLS_AN_OCTAVE = 16, SHELL_COUNT = 4 * SHELLS_AN_OCTAVE, TASK_CHUNKS = 128 };

/* Cover is summed in integers, whose sum does not depend on the order of the threads. */
static const double whole_view = 0x1p36;
static const double hiding_share = 0.15;
static const double least_sine = 0.05; /* of the elevation: the ground hides nothing */

struct search {
    const struct records *records;
    const struct order *order;
    const struct scene_info *info;
    atomic_uint_fast64_t cover[SHELL_COUNT]; /* of the view from the centre */
};

static void cover_chunk(const struct search *search, const uint32_t *indices, uint64_t *cover)
{
    for (unsigned i = 0; i < CHUNK_SPLATS && indices[i] != ORDER_FILLING; i++) {
        struct bearing bearing = bearing_of(search->info, record_at(search->records, indices[i]));
        if (bearing.distance <= search->info->radius ||
            bearing.height < least_sine * bearing.distance)
            continue;
        double shell = SHELLS_AN_OCTAVE * log2(bearing.distance / search->info->radius);
        double share = share_of_view(record_at(search->records, indices[i]), bearing.distance);
        if (shell < SHELL_COUNT)
            cover[(int)shell] += (uint64_t)(whole_view * share);
    }
}

/* A chunk is compact, so its two ends tell whether it reaches beyond the subject. */
static bool reaches_beyond(const struct search *search, const uint32_t *indices)
{
    uint32_t last = indices[CHUNK_SPLATS - 1];
    return last == ORDER_FILLING ||
           bearing_of(search->info, record_at(search->records, last)).distance >
               search->info->radius ||
           bearing_of(search->info, record_at(search->records, indices[0])).distance >
               search->info->radius;
}

static bool cover_chunks(void *context, size_t task, unsigned worker, struct error *err)
{
    (void)worker, (void)err;
    struct search *search = context;
    uint64_t cover[SHELL_COUNT] = {0};
    size_t end = min_u64((task + 1) * TASK_CHUNKS, search->order->chunk_count);
    for (size_t chunk = task * TASK_CHUNKS; chunk < end; chunk++)
        if (reaches_beyond(search, search->order->indices + chunk * CHUNK_SPLATS))
            cover_chunk(search, search->order->indices + chunk * CHUNK_SPLATS, cover);
    for (int shell = 0; shell < SHELL_COUNT; shell++)
        search->cover[shell] += cover[shell];
    return true;
}

bool sky_find(const struct records *records, const struct order *order, struct scene_info *info,
              struct error *err)
{
    struct search search = {.records = records, .order = order, .info = info};
    if (!parallel_for(divide_up(order->chunk_count, TASK_CHUNKS), cover_chunks, &search, err))
        return false;
    double covered = 0;
    for (int shell = 0; shell < SHELL_COUNT && info->sky_distance == 0; shell++) {
        covered += (double)search.cover[shell] / whole_view;
        if (covered >= hiding_share)
            info->sky_distance = info->radius * exp2((double)shell / SHELLS_AN_OCTAVE);
    }
    return true;
}
