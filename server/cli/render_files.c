#include "server/cli/render_files.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/plan/view.h"
#include "server/cli/output.h"
#include "server/cli/photos.h"
#include "server/schedule/batch.h"

static bool read_batch(void *batch, struct image_file *piece, struct error *err)
{
    struct production_report ignored;
    return batch_next(batch, piece, &ignored, err);
}

static bool write_batch(const struct production *production, bool is_stacked, const char *path,
                        struct error *err)
{
    struct batch *batch = batch_create(production, is_stacked, err);
    bool ok = batch && output_write_pieces(path, (struct output_source){read_batch, batch}, err);
    batch_destroy(batch);
    return ok;
}

static bool write_file(const struct production *production, bool is_stacked, const char *path,
                       struct error *err)
{
    const struct frame_request *request = production->sequence->request;
    if (batch_suits(request))
        return write_batch(production, is_stacked, path, err);
    struct image_file file = {0};
    struct production_report ignored;
    bool ok = output_prepare(path, err) && produce_file(production, &file, &ignored, err) &&
              output_write(path, &file, err);
    image_file_free(&file);
    return ok;
}

bool render_one_file(const struct production *production, const char *output, struct error *err)
{
    return write_file(production, frame_request_is_sweep(production->sequence->request), output,
                      err);
}

struct naming {
    const char *pattern;
    const struct sequence *sequence; /* whole, so that every part sees a clash of names */
    int first;                       /* where in it the frames to write start */
    char **names;                    /* of the scene's cameras, if the pattern has {name} */
    size_t *cameras;                 /* of each frame, likewise */
};

static bool find_camera(struct naming *naming, int index, bool *is_taken, struct error *err)
{
    const struct camera_set *cameras = naming->sequence->cameras;
    struct frame_params params;
    struct frame frame;
    if (!sequence_frame(naming->sequence, index, &params, &frame, err))
        return false;
    if (!view_names_a_camera(&params))
        return error_set(
            err, ERROR_INVALID,
            "{name} needs a camera for each frame, as with camera=all; else use %%04d");
    size_t camera = (size_t)(view_choose_camera(&params, cameras, err) - cameras->cameras);
    if (is_taken[camera] && !output_is_numbered(naming->pattern))
        return error_set(err, ERROR_INVALID, "several frames would be named %s: add %%04d",
                         naming->names[camera]);
    is_taken[camera] = true;
    naming->cameras[index] = camera;
    return true;
}

static bool find_cameras(struct naming *naming, struct error *err)
{
    const struct sequence *sequence = naming->sequence;
    if (!sequence->cameras)
        return error_set_field(err, "camera", "{name} needs cameras, and this scene has none");
    naming->names = photo_names_make(sequence->cameras, err);
    naming->cameras = calloc((size_t)sequence->count, sizeof *naming->cameras);
    bool *is_taken = calloc(sequence->cameras->count, sizeof *is_taken);
    bool found = naming->names && naming->cameras && is_taken;
    if (!found)
        error_out_of_memory(err);
    for (int index = 0; found && index < sequence->count; index++)
        found = find_camera(naming, index, is_taken, err);
    free(is_taken);
    return found;
}

/* The number goes in first, since a name may hold a % of its own. */
static bool name_frame(const struct naming *naming, int index, char path[PATH_MAX],
                       struct error *err)
{
    char numbered[PATH_MAX];
    const char *pattern = naming->pattern;
    index += naming->first;
    if (output_is_numbered(pattern)) {
        if (!output_number(pattern, naming->sequence->request->params.frame + index, numbered, err))
            return false;
        pattern = numbered;
    }
    return output_name(pattern, naming->names ? naming->names[naming->cameras[index]] : "", path,
                       err);
}

static bool write_frame(void *context, int index, const struct image_file *file, struct error *err)
{
    char path[PATH_MAX];
    return name_frame(context, index, path, err) && output_write(path, file, err);
}

static bool write_layered_frames(const struct production *production, const struct naming *naming,
                                 struct error *err)
{
    struct progress *progress = production->progress;
    for (int index = 0; index < production->sequence->count; index++) {
        struct sequence part = sequence_part(production->sequence, index, 1);
        struct production one = *production;
        one.sequence = &part;
        one.progress = NULL;
        char path[PATH_MAX];
        if (!name_frame(naming, index, path, err) || !write_file(&one, false, path, err))
            return false;
        if (progress) {
            progress->total = (uint64_t)production->sequence->count;
            progress->done++;
        }
    }
    return true;
}

bool render_frame_files(const struct production *production, const char *output, struct error *err)
{
    const struct sequence *part = production->sequence;
    const struct frame_params *params = &part->request->params;
    struct sequence whole = sequence_part(part, -part->first, frame_request_count(part->request));
    struct naming naming = {.pattern = output, .sequence = &whole, .first = part->first};
    struct production_report ignored;
    bool ok = (!output_is_named(output) || find_cameras(&naming, err)) &&
              (params->layers || params->format == FORMAT_NPZ
                   ? write_layered_frames(production, &naming, err)
                   : produce_frames(production, write_frame, &naming, &ignored, err));
    photo_names_free(naming.names);
    free(naming.cameras);
    return ok;
}
