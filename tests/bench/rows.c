#include "tests/bench/rows.h"

#include <string.h>

#include "renderer/base/numbers.h"
#include "tests/bench/commands.h"
#include "tests/bench/measure.h"

enum extra { CROWD = 1, PASSES = 2, LIBPNG = 4, CAPTURES_ONLY = 8 };

struct row {
    const char *name;
    enum row_group group;
    struct shot shot;
    unsigned extras;
    scenario *run; /* in place of a shot */
    const char *help;
};

#define CAPTURED "mode=captured"
#define RELIT "mode=combined&shadows=false"
#define SHADOWED "mode=combined&shadows=true"
#define STUDIO SHADOWED "&env=studio&intensity=3"
#define LAMP(x) "%7B%22type%22:%22point%22,%22position%22:[" #x ",-3,1]%7D"
#define KEYS "keys=[%7B%22fov%22:0.6%7D,%7B%22fov%22:1%7D]&frames=24"
#define LAYERS "layers=captured,depth,normal_map"

/* clang-format off */
static const struct row rows[] = {
    {"ellipsoid-start", GROUP_ELLIPSOID, .run = scenario_start, .help = "start-up with no scene"},
    {"ellipsoid", GROUP_ELLIPSOID, {RELIT, MOVE_CAMERA, {960, 540}}, .extras = CROWD | PASSES},
    {"ellipsoid-light", GROUP_ELLIPSOID, {RELIT, MOVE_LIGHT, {960, 540}}, .extras = CROWD},
    {"ellipsoid-1080p", GROUP_ELLIPSOID, {RELIT, MOVE_CAMERA, {1920, 1080}}, .extras = LIBPNG},
    {"map-load", GROUP_ELLIPSOID, .run = scenario_map, .help = "reading and filtering a large map"},
    {"overdraw", GROUP_ELLIPSOID, .run = scenario_overdraw, .help = "a slider beside huge splats"},
    {"listing", GROUP_ELLIPSOID, .run = scenario_listing, .help = "the list of a small and a large tree"},
    {"idle", GROUP_ELLIPSOID, .run = scenario_idle, .help = "CPU time with nothing to do"},

    {"start", GROUP_SCENE, .run = scenario_start, .help = "process start to first PNG, and memory"},
    {"prepare", GROUP_SCENE, .run = scenario_prepare, .help = "the first relit frame, and memory"},
    {"mixed", GROUP_SCENE, .run = scenario_mixed, .help = "kinds of request in turn, and each one's first"},
    {"captured", GROUP_SCENE, {CAPTURED, MOVE_CAMERA, {0}}, .extras = CROWD | PASSES | LIBPNG},
    {"relit", GROUP_SCENE, {RELIT, MOVE_CAMERA, {0}}, .extras = CROWD | PASSES},
    {"relit-shadows", GROUP_SCENE, {SHADOWED, MOVE_CAMERA, {0}}, .extras = 0},
    {"light", GROUP_SCENE, {RELIT, MOVE_LIGHT, {0}}, .extras = CROWD | PASSES},
    {"light-shadows", GROUP_SCENE, {SHADOWED, MOVE_LIGHT, {0}}, .extras = PASSES},
    {"light-per-splat", GROUP_SCENE, {RELIT "&shading=splat", MOVE_LIGHT, {0}}, .extras = 0},
    {"map", GROUP_SCENE, {RELIT "&env=studio", MOVE_MAP, {0}}, .extras = 0},
    {"studio-light", GROUP_SCENE, {STUDIO, MOVE_LIGHT, {0}}, .extras = CROWD | PASSES},
    {"studio-map", GROUP_SCENE, {STUDIO, MOVE_MAP, {0}}, .extras = PASSES},
    {"studio-camera", GROUP_SCENE, {STUDIO, MOVE_CAMERA, {0}}, .extras = PASSES},
    {"studio-ground", GROUP_SCENE, {STUDIO "&ground=true", MOVE_MAP, {0}}, .extras = 0},
    {"studio-lamps", GROUP_SCENE, {STUDIO "&lights=[" LAMP(-2) "," LAMP(2) "]", MOVE_LIGHT, {0}}, .extras = 0},
    {"studio-mirror", GROUP_SCENE, {STUDIO "&metallic=1&roughness=0.12", MOVE_LIGHT, {0}}, .extras = 0},
    {"spot", GROUP_SCENE, {SHADOWED, MOVE_SPOT, {0}}, .extras = 0},
    {"area", GROUP_SCENE, {SHADOWED, MOVE_AREA, {0}}, .extras = 0},
    {"own-light", GROUP_SCENE, {SHADOWED "&env=captured", MOVE_MAP, {0}}, .extras = CAPTURES_ONLY},
    {"own-light-camera", GROUP_SCENE, {SHADOWED "&env=captured", MOVE_CAMERA, {0}}, .extras = CAPTURES_ONLY},
    {"base-color", GROUP_SCENE, {"mode=base_color", MOVE_CAMERA, {0}}, .extras = 0},
    {"occlusion", GROUP_SCENE, {"mode=occlusion", MOVE_CAMERA, {0}}, .extras = 0},
    {"shadow", GROUP_SCENE, {"mode=shadow&shadows=true", MOVE_CAMERA, {0}}, .extras = 0},
    {"indirect", GROUP_SCENE, {"mode=indirect&shadows=true", MOVE_CAMERA, {0}}, .extras = 0},
    {"depth", GROUP_SCENE, {"mode=depth", MOVE_CAMERA, {0}}, .extras = 0},
    {"median-depth", GROUP_SCENE, {"mode=median_depth", MOVE_CAMERA, {0}}, .extras = 0},
    {"normal-map", GROUP_SCENE, {"mode=normal_map", MOVE_CAMERA, {0}}, .extras = 0},
    {"turned", GROUP_SCENE, {CAPTURED "&time=0.25", MOVE_CAMERA, {0}}, .extras = 0},
    {"object", GROUP_SCENE, {CAPTURED, MOVE_OBJECT, {0}}, .extras = 0},
    {"object-crowd", GROUP_SCENE, {CAPTURED, MOVE_CROWD, {0}}, .extras = 0},
    {"object-mask", GROUP_SCENE, {"mode=object", MOVE_OBJECT, {0}}, .extras = 0},
    {"object-relit", GROUP_SCENE, {STUDIO, MOVE_OBJECT, {0}}, .extras = PASSES},
    {"lens-fisheye", GROUP_SCENE, {CAPTURED "&lens=fisheye", MOVE_CAMERA, {0}}, .extras = 0},
    {"lens-distortion", GROUP_SCENE, {CAPTURED "&distortion=-0.1,0.02", MOVE_CAMERA, {0}}, .extras = 0},
    {"lens-panorama", GROUP_SCENE, {CAPTURED "&lens=equirect", MOVE_CAMERA, {0}}, .extras = 0},
    {"lens-parallel", GROUP_SCENE, {CAPTURED "&lens=orthographic", MOVE_CAMERA, {0}}, .extras = 0},
    {"keys", GROUP_SCENE, {CAPTURED "&" KEYS, MOVE_CAMERA, {960, 540}}, .extras = 0},
    {"data-set", GROUP_SCENE, .run = scenario_data_set, .help = "small views in arrays, to four clients"},
    {"png-alpha", GROUP_SCENE, {CAPTURED "&background=transparent", MOVE_CAMERA, {0}}, .extras = 0},
    {"jpeg", GROUP_SCENE, {CAPTURED "&format=jpeg", MOVE_CAMERA, {0}}, .extras = CROWD | PASSES},
    {"jpeg-444", GROUP_SCENE, {CAPTURED "&format=jpeg&quality=95", MOVE_CAMERA, {0}}, .extras = 0},
    {"exr", GROUP_SCENE, {CAPTURED "&format=exr", MOVE_CAMERA, {0}}, .extras = 0},
    {"exr-layers", GROUP_SCENE, {LAYERS "&format=exr", MOVE_CAMERA, {0}}, .extras = 0},
    {"npy", GROUP_SCENE, {CAPTURED "&format=npy", MOVE_CAMERA, {0}}, .extras = 0},
    {"npy-half", GROUP_SCENE, {CAPTURED "&format=npy&dtype=float16", MOVE_CAMERA, {0}}, .extras = 0},
    {"npy-bytes", GROUP_SCENE, {CAPTURED "&format=npy&dtype=uint8", MOVE_CAMERA, {0}}, .extras = 0},
    {"npz-layers", GROUP_SCENE, {LAYERS "&format=npz", MOVE_CAMERA, {0}}, .extras = 0},
    {"png-16", GROUP_SCENE, {CAPTURED "&bits=16", MOVE_CAMERA, {0}}, .extras = 0},
    {"size-256", GROUP_SCENE, {CAPTURED, MOVE_CAMERA, {256, 256}}, .extras = 0},
    {"size-540p", GROUP_SCENE, {CAPTURED, MOVE_CAMERA, {960, 540}}, .extras = 0},
    {"size-4k", GROUP_SCENE, {CAPTURED, MOVE_CAMERA, {3840, 2160}}, .extras = 0},
    {"sharing", GROUP_SCENE, .run = scenario_sharing, .help = "a slider beside 8K frames and loads"},
    {"pause", GROUP_SCENE, .run = scenario_pause, .help = "frames after the GPU has rested"},
    {"png-small", GROUP_SCENE, {CAPTURED "&compression=small", MOVE_CAMERA, {0}}, .extras = 0},
    {"exr-small", GROUP_SCENE, {CAPTURED "&format=exr&compression=small", MOVE_CAMERA, {0}}, .extras = 0},
    {"command", GROUP_SCENE, .run = command_frame, .help = "one frame from the command line"},
    {"sweep", GROUP_SCENE, .run = command_sweep, .help = "a light sweep from the command line"},
    {"command-keys", GROUP_SCENE, .run = command_flight, .help = "a flight through keys"},
    {"command-npz", GROUP_SCENE, .run = command_data_set, .help = "a data set in one file"},
    {"command-eval", GROUP_SCENE, .run = command_eval, .help = "camera=all, and its scores"},
    {"command-compare", GROUP_SCENE, .run = command_compare, .help = "two pictures compared"},
    {"command-info", GROUP_SCENE, .run = command_info, .help = "a scene described"},
};
/* clang-format on */

enum { NAME_COLUMN = 16, LINE_WIDTH = 100 };

void rows_describe(FILE *out)
{
    static const char *const movers[] = {
        [MOVE_CAMERA] = "camera",    [MOVE_LIGHT] = "light",      [MOVE_MAP] = "map",
        [MOVE_OBJECT] = "an object", [MOVE_CROWD] = "64 objects", [MOVE_SPOT] = "a spot lamp",
        [MOVE_AREA] = "an area lamp"};
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        fprintf(out, "  %-*s ", NAME_COLUMN, row->name);
        if (row->run)
            fprintf(out, "%s\n", row->help);
        else
            fprintf(out, "%s, %s moving\n", row->shot.parameters, movers[row->shot.motion]);
    }
}

bool rows_any_wanted(const struct bench *bench, enum row_group group)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (row->group == group && bench_wants(bench, row->name))
            return true;
    }
    return false;
}

static void print_heading(const struct subject *subject)
{
    printf("\n%s: %lld splats, %u views, on %s\n", subject->path ? subject->path : subject->id,
           subject->splats, subject->view_count, subject->device);
    printf("%-*s %9s %8s %8s %8s %8s %8s %7s %8s %8s %5s\n", NAME_COLUMN, "row", "size", "splat",
           "shade", "encode", "request", "p99", "samples", "kB", "frames/s", "cores");
}

static bool print_latency(const struct subject *subject, const struct shot *shot, struct error *err)
{
    struct tally tally = {0};
    bool measured = measure_latency(subject, shot, false, &tally, err);
    struct size size = shot_size(shot, subject->bench);
    if (measured)
        printf("%4dx%-4d %8.3f %8.3f %8.3f %8.3f %8.3f %7zu %8.1f", size.width, size.height,
               tally_median(&tally, "splat"), tally_median(&tally, "shade"),
               tally_median(&tally, "encode"), tally_median(&tally, "request"),
               tally_percentile(&tally, "request", 0.99), tally.replies,
               tally_median(&tally, "bytes") / 1000);
    tally_free(&tally);
    return measured;
}

static bool print_throughput(const struct subject *subject, const struct shot *shot,
                             struct error *err)
{
    struct throughput found;
    if (!measure_throughput(subject, shot, &found, err))
        return false;
    printf(" %8.*f %5.1f", found.frames_per_second < 100, found.frames_per_second,
           found.daemon_cores);
    return true;
}

static bool print_passes(const struct subject *subject, const struct shot *shot, struct error *err)
{
    struct tally tally = {0};
    bool measured = measure_latency(subject, shot, true, &tally, err);
    int column = LINE_WIDTH;
    for (size_t i = 0; measured && i < tally.series_count; i++) {
        const char *name = tally.series[i].name;
        if (strncmp(name, PASS_PREFIX, strlen(PASS_PREFIX)) != 0)
            continue;
        if (column + strlen(name) > LINE_WIDTH)
            column = printf("\n%*s", NAME_COLUMN - 1, "");
        column += printf("  %s %.3f", name + strlen(PASS_PREFIX), tally_median(&tally, name));
    }
    tally_free(&tally);
    return measured;
}

static bool print_libpng(const struct subject *subject, const struct shot *shot, struct error *err)
{
    struct baseline found;
    if (!measure_libpng(subject, shot, &found, err))
        return false;
    printf("\n%*s libpng at its defaults, on one of these frames: %.0f ms and %.1f kB; ours is "
           "%.3f times that size",
           NAME_COLUMN, "", found.ms, (double)found.size / 1000,
           (double)found.our_size / (double)found.size);
    return true;
}

static bool print_command(const struct subject *subject, const struct shot *shot, struct error *err)
{
    double ms;
    return command_time_shot(subject, shot, &ms, err) &&
           printf("\n%*s from relightd render in %.0f ms", NAME_COLUMN, "", ms) > 0;
}

static bool run_row(struct subject *subject, const struct row *row, struct error *err)
{
    printf("%-*s ", NAME_COLUMN, row->name);
    fflush(stdout);
    if (row->run)
        return row->run(subject, err);
    if (row->extras & CAPTURES_ONLY && !subject->is_capture)
        return puts("needs a scene with no stored materials") != EOF;
    const struct shot *shot = &row->shot;
    return print_latency(subject, shot, err) &&
           (!(row->extras & CROWD) || print_throughput(subject, shot, err)) &&
           (!(row->extras & PASSES) || print_passes(subject, shot, err)) &&
           (!(row->extras & LIBPNG) || print_libpng(subject, shot, err)) &&
           (!subject->bench->runs_commands || print_command(subject, shot, err)) &&
           putchar('\n') != EOF;
}

static bool start(struct subject *subject, enum row_group group, struct error *err)
{
    if (group == GROUP_SCENE)
        return subject_start(subject, subject->bench->size, err);
    return (!bench_wants(subject->bench, "map-load") || scenario_write_map(subject->bench, err)) &&
           (!bench_wants(subject->bench, "overdraw") ||
            scenario_write_overdraw(subject->bench, err)) &&
           subject_start(subject, (struct size){960, 540}, err);
}

bool rows_run(struct subject *subject, enum row_group group)
{
    struct error err = {0};
    bool started = start(subject, group, &err), all_ran = started;
    if (started) {
        print_heading(subject);
        daemon_await_quiet(&subject->daemon); /* the start has been timed by now */
    } else {
        printf("\n%s: FAILED: %s\n", subject->path ? subject->path : subject->id, err.message);
    }
    for (const struct row *row = rows; started && row < rows + COUNT_OF(rows); row++) {
        if (row->group != group || !bench_wants(subject->bench, row->name) ||
            run_row(subject, row, &err))
            continue;
        printf(" FAILED: %s\n", err.message);
        all_ran = false;
    }
    fflush(stdout);
    daemon_stop(&subject->daemon);
    return all_ran;
}
