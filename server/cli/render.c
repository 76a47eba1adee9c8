#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "server/cli/commands.h"
#include "server/cli/output.h"
#include "server/cli/render_files.h"
#include "server/cli/studio.h"
#include "server/cli/terminal.h"
#include "server/schedule/batch.h"
#include "server/schedule/remote_objects.h"

/* ffmpeg would run on from this sweep's last frame into those of a longer, earlier one. */
static void mention_stale_frames(const struct frame_request *request, const char *output)
{
    char next[PATH_MAX];
    struct error ignored;
    if (frame_request_is_sweep(request) && output_is_numbered(output) &&
        output_number(output, frame_request_count(request), next, &ignored) &&
        access(next, F_OK) == 0)
        terminal_say("%s is from an earlier run, and follows on from this one's frames", next);
}

static bool draw(const struct studio *studio, const struct sequence *sequence,
                 const struct render_plan *plan, const char *output, struct error *err)
{
    const struct catalog_hold *hold = &studio->hold;
    bool is_sweep = frame_request_is_sweep(&plan->request);
    struct progress_bar bar = {
        .label = "Rendering",
        .unit = batch_suits(&plan->request) && !plan->frame_by_frame ? NULL : "frames",
        .preparing = studio_preparing,
        .context = studio};
    struct production production = {.renderer = studio->renderer,
                                    .sequence = sequence,
                                    .scene = hold->scene,
                                    .objects = &hold->objects,
                                    .env = hold->env,
                                    .progress = is_sweep ? &bar.progress : NULL};
    progress_bar_start(&bar);
    bool ok =
        (plan->frame_by_frame ? render_frame_files : render_one_file)(&production, output, err);
    progress_bar_finish(&bar);
    char notice[NOTICE_SIZE] = "";
    notice_add(notice, hold->notice);
    remote_objects_of_sequence(&hold->objects, sequence, notice);
    if (ok && notice[0])
        terminal_say("%s", notice);
    if (ok)
        mention_stale_frames(&plan->request, output);
    return ok;
}

static struct sequence chosen_part(const struct sequence *sequence, struct sweep_part part)
{
    if (part.count == 0)
        return *sequence;
    int64_t frames = sequence->count;
    int first = (int)(frames * part.index / part.count);
    int end = (int)(frames * (part.index + 1) / part.count);
    return sequence_part(sequence, first, end - first);
}

bool command_render(const struct options *options, struct error *err)
{
    struct render_plan plan = {0};
    struct studio studio = {0};
    struct sequence sequence = {0};
    const struct catalog_hold *hold = &studio.hold;
    bool ok = render_plan_make(options, &plan, err) && studio_open(&studio, options, &plan, err) &&
              sequence_open(&sequence, &plan.request, hold->info, hold->cameras, err);
    struct sequence part = chosen_part(&sequence, options->part);
    ok = ok && (part.count == 0 || draw(&studio, &part, &plan, options->output, err));
    if (!ok && hold->info && !hold->cameras && strncmp(err->field, "camera", strlen("camera")) == 0)
        terminal_say("name the scene's folder, or give its cameras with --cameras PATH");
    sequence_close(&sequence);
    studio_close(&studio);
    render_plan_free(&plan);
    return ok;
}
