#include "tests/bench/commands.h"

#include <stdio.h>

#include "renderer/base/clock.h"

/* Runs the command on the subject. There may be up to four more `arguments`. */
static bool time_command(const struct subject *subject, const char *command,
                         const char *const arguments[4], double *ms, struct error *err)
{
    const char *line[] = {command,      subject->path ? subject->path : subject->id,
                          arguments[0], arguments[1],
                          arguments[2], arguments[3],
                          NULL};
    double start = clock_ms();
    bool ran = command_run(subject->bench, line, err);
    *ms = clock_ms() - start;
    return ran;
}

bool command_time_shot(const struct subject *subject, const struct shot *shot, double *ms,
                       struct error *err)
{
    char query[QUERY_SIZE];
    subject_query(subject, shot, 0, subject->path ? subject->bench->object : "ellipsoid", query);
    return time_command(subject, "render", (const char *[4]){"--query", query, "-o", "-"}, ms, err);
}

/* `output` is "-", or a name in the folder "out". A height of 0 leaves the view its own shape. */
static bool time_render(const struct subject *subject, struct size size, const char *view,
                        const char *parameters, const char *output, double *ms, struct error *err)
{
    char query[512], name[64];
    int used = snprintf(query, sizeof query, "%s&%s&width=%d", view, parameters, size.width);
    if (size.height > 0)
        snprintf(query + used, sizeof query - used, "&height=%d", size.height);
    snprintf(name, sizeof name, "out/%s", output);
    struct path path = bench_path(subject->bench, name);
    return time_command(subject, "render",
                        (const char *[4]){"--query", query, "-o", *output == '-' ? "-" : path.text},
                        ms, err);
}

static bool time_first_view(const struct subject *subject, const char *parameters,
                            const char *output, double *ms, struct error *err)
{
    return time_render(subject, subject->bench->size, subject->views[0].placement, parameters,
                       output, ms, err);
}

static bool clean_up(const struct subject *subject, bool ran)
{
    remove_tree(bench_path(subject->bench, "out").text);
    return ran;
}

bool command_frame(struct subject *subject, struct error *err)
{
    double ms;
    bool ran = time_first_view(subject, "format=png", "frame.png", &ms, err);
    if (ran)
        printf("one frame from relightd render in %.0f ms\n", ms);
    return clean_up(subject, ran);
}

bool command_sweep(struct subject *subject, struct error *err)
{
    const char *sweep = "mode=combined&azimuth=0..360deg&frames=240";
    double files_ms, stream_ms;
    bool ran = time_first_view(subject, sweep, "%04d.png", &files_ms, err) &&
               time_first_view(subject, sweep, "-", &stream_ms, err);
    if (ran)
        printf("240 frames of a circling light from relightd render: %.0f ms to files, %.0f ms to "
               "a pipe\n",
               files_ms, stream_ms);
    return clean_up(subject, ran);
}

bool command_flight(struct subject *subject, struct error *err)
{
    const char *keys = "keys=[{\"yaw\":0},{\"yaw\":2,\"pitch\":0.6},{\"yaw\":4}]&frames=240";
    double ms;
    bool ran =
        time_render(subject, subject->bench->size, "mode=captured", keys, "%04d.png", &ms, err);
    if (ran)
        printf("240 frames through three keys, to files, in %.0f ms\n", ms);
    return clean_up(subject, ran);
}

bool command_data_set(struct subject *subject, struct error *err)
{
    double ms;
    bool ran = time_render(subject, (struct size){640, 360}, "yaw=0..360deg&frames=200",
                           "layers=captured,depth,alpha&dtype=uint8", "views.npz", &ms, err);
    if (ran)
        printf("200 640x360 views with colour, depth and alpha, to an npz, in %.0f ms\n", ms);
    return clean_up(subject, ran);
}

bool command_eval(struct subject *subject, struct error *err)
{
    if (!subject->has_cameras) {
        puts("needs a scene with cameras");
        return true;
    }
    struct path photos = bench_path(subject->bench, "out");
    double render_ms, eval_ms;
    bool ran =
        time_render(subject, (struct size){.width = subject->bench->size.width}, "camera=all",
                    "mode=captured", "{name}.png", &render_ms, err) &&
        time_command(subject, "eval", (const char *[4]){"--photos", photos.text}, &eval_ms, err);
    if (ran)
        printf("all cameras drawn in %.0f ms, and scored against those pictures in %.0f ms\n",
               render_ms, eval_ms);
    return clean_up(subject, ran);
}

bool command_compare(struct subject *subject, struct error *err)
{
    struct path picture = bench_path(subject->bench, "out/frame.png");
    const char *const line[] = {"compare", picture.text, picture.text, NULL};
    bool ran = time_first_view(subject, "mode=captured", "frame.png", &(double){0}, err);
    double start = clock_ms();
    ran = ran && command_run(subject->bench, line, err);
    if (ran)
        printf("PSNR and SSIM of two PNGs in %.0f ms\n", clock_ms() - start);
    return clean_up(subject, ran);
}

bool command_info(struct subject *subject, struct error *err)
{
    double ms;
    if (!time_command(subject, "info", (const char *[4]){NULL}, &ms, err))
        return false;
    printf("the scene read and described in %.0f ms\n", ms);
    return true;
}
