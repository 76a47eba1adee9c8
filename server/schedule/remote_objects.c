#include "server/schedule/remote_objects.h"

#include <stdio.h>

#include "renderer/base/numbers.h"
#include "renderer/plan/plan.h"
#include "renderer/resources/gpu_scene.h"

/* Ranges and paths change smoothly, so this many frames stand for a longer sweep. */
enum { SAMPLED_FRAMES = 256 };

bool remote_objects_of_frame(const struct object_scenes *scenes, const struct scene_info *info,
                             const struct frame *frame, char notice[NOTICE_SIZE])
{
    struct object_scene chosen[OBJECT_LIMIT];
    struct object_source sources[OBJECT_LIMIT];
    object_scenes_choose(scenes, &frame->params.objects, chosen);
    for (int i = 0; i < frame->params.objects.count; i++)
        sources[i] = (struct object_source){&chosen[i].scene->info, chosen[i].up, chosen[i].crop};
    struct frame_plan plan;
    frame_plan_make(frame, &(struct plan_sources){.info = info, .objects = sources}, &plan);
    for (unsigned i = 1; i < plan.instance_count; i++) {
        if (!plan.instances[i].is_remote)
            continue;
        char message[160];
        snprintf(message, sizeof message,
                 "objects[%u] casts no shadow, since it stands more than %d times shadow_range "
                 "away: move it nearer, or raise that",
                 i - 1, STAGE_DISTANCE_LIMIT);
        notice_add(notice, message);
        return true;
    }
    return false;
}

static bool look_at_frame(const struct object_scenes *scenes, const struct sequence *sequence,
                          int index, char notice[NOTICE_SIZE])
{
    struct frame_params params;
    struct frame frame;
    struct error ignored; /* drawing the frame reports it */
    if (!sequence_frame(sequence, index, &params, &frame, &ignored))
        return false;
    for (int mode = 0; mode < MODE_LIMIT; mode++)
        if (params.layers >> mode & 1 &&
            sequence_layer(sequence, &params, mode, &frame, &ignored) &&
            remote_objects_of_frame(scenes, sequence->info, &frame, notice))
            return true;
    return !params.layers && remote_objects_of_frame(scenes, sequence->info, &frame, notice);
}

void remote_objects_of_sequence(const struct object_scenes *scenes, const struct sequence *sequence,
                                char notice[NOTICE_SIZE])
{
    uint64_t keys = json_array_size(sequence->request->keys), last = sequence->count - 1;
    uint64_t steps = min_u64(last, max_u64(keys, SAMPLED_FRAMES));
    for (uint64_t step = 0; scenes->count > 0 && step <= steps; step++)
        if (look_at_frame(scenes, sequence, (int)(step * last / max_u64(steps, 1)), notice))
            return;
}
