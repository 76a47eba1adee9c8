#include "renderer/plan/flight.h"

#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/params/param_value.h"
#include "renderer/params/rules.h"
#include "renderer/plan/view.h"

/* A radian of turning or zooming takes as long as going this share of the way to the target. It is
 * small, so that the eye's own speed is what is even wherever the camera circles a subject. */
#define TURN_LEVER 0.25
/* Views closer than this share of that are one view. */
#define STILL_SHARE 1e-6

enum { STEPS = 32 }; /* in which a piece is measured */

/* The camera turns by YAW about up, then BANK tilts its right out of the horizontal, and PITCH is
 * about its right. So it is level between level views, and may look straight down. */
enum { YAW, BANK, PITCH, DISTANCE, LOG_FX, LOG_FY, CX, CY, NUMBER_COUNT };

struct station {
    struct v3 anchor; /* DISTANCE in front of the eye */
    double numbers[NUMBER_COUNT];
};

struct flight {
    size_t count;
    struct station *stations;
    double *spans;
    double *times; /* at the start, and at the end of every step of every piece */
    struct m3 upright;
    bool circles; /* every view is an orbit, and the anchors are their targets */
    double last_yaw, lever;
};

struct flight *flight_create(size_t view_count, struct error *err)
{
    struct flight *flight = malloc(sizeof *flight);
    if (flight)
        *flight = (struct flight){.stations = calloc(view_count, sizeof *flight->stations),
                                  .spans = calloc(view_count, sizeof *flight->spans),
                                  .times = calloc(view_count * STEPS, sizeof *flight->times),
                                  .circles = true};
    if (flight && flight->stations && flight->spans && flight->times)
        return flight;
    flight_destroy(flight);
    error_out_of_memory(err);
    return NULL;
}

void flight_destroy(struct flight *flight)
{
    if (!flight)
        return;
    free(flight->stations);
    free(flight->spans);
    free(flight->times);
    free(flight);
}

static void find_angles(struct m3 upright, struct m3 axes, double numbers[NUMBER_COUNT])
{
    struct v3 right = m3_apply(upright, axes.rows[0]);
    struct v3 back = v3_scale(m3_apply(upright, axes.rows[2]), -1);
    numbers[YAW] = atan2(-right.z, right.x);
    numbers[BANK] = atan2(right.y, hypot(right.x, right.z));
    struct v3 level = v3_from_angles(numbers[YAW], 0);
    numbers[PITCH] = atan2(v3_dot(back, v3_cross(level, right)), v3_dot(back, level));
}

static struct m3 axes_of(const struct flight *flight, const struct station *station)
{
    const double *numbers = station->numbers;
    struct v3 right = v3_from_angles(numbers[YAW] + M_PI / 2, numbers[BANK]);
    struct v3 level = v3_from_angles(numbers[YAW], 0);
    struct v3 forward = v3_add(v3_scale(level, -cos(numbers[PITCH])),
                               v3_scale(v3_cross(level, right), -sin(numbers[PITCH])));
    return m3_multiply((struct m3){{right, v3_cross(forward, right), forward}}, flight->upright);
}

static struct v3 eye_of(const struct station *station, struct m3 axes)
{
    return v3_sub(station->anchor, v3_scale(axes.rows[2], station->numbers[DISTANCE]));
}

/* Adds whole turns, until it is nearest to `wanted`. */
static double wound(double angle, double wanted)
{
    return angle + 2 * M_PI * round((wanted - angle) / (2 * M_PI));
}

void flight_add(struct flight *flight, const struct frame *view)
{
    const struct frame_params *params = &view->params;
    const struct frame_camera *camera = &view->camera;
    if (flight->count == 0)
        flight->upright = m3_load(view->upright);
    struct station *station = &flight->stations[flight->count++];
    struct v3 eye = v3_load(camera->eye);
    double distance = v3_length(v3_sub(v3_load(params->target), eye));
    *station = (struct station){
        .anchor = v3_add(eye, v3_scale(v3_load(camera->axes[2]), distance)),
        .numbers = {
            [DISTANCE] = distance, log(camera->fx), log(camera->fy), camera->cx, camera->cy}};
    find_angles(flight->upright, m3_load(camera->axes), station->numbers);
    flight->lever += TURN_LEVER * fmax(distance, camera->near);
    flight->circles =
        flight->circles && !param_given(params, PARAM_POSE) && !view_names_a_camera(params);
    if (flight->count > 1) {
        const double *before = station[-1].numbers;
        double turn = flight->circles ? curve_turn(flight->last_yaw, params->yaw) : 0;
        station->numbers[YAW] = wound(station->numbers[YAW], before[YAW] + turn);
        station->numbers[PITCH] = wound(station->numbers[PITCH], before[PITCH]);
    }
    flight->last_yaw = params->yaw;
}

static struct station station_at(const struct flight *flight, const struct curve_place *place)
{
    struct station station;
    struct v3 anchors[CURVE_POINTS];
    for (int i = 0; i < CURVE_POINTS; i++)
        anchors[i] = flight->stations[place->points[i]].anchor;
    station.anchor = curve_point(place, anchors);
    for (int number = 0; number < NUMBER_COUNT; number++) {
        double values[CURVE_POINTS];
        for (int i = 0; i < CURVE_POINTS; i++)
            values[i] = flight->stations[place->points[i]].numbers[number];
        station.numbers[number] = curve_number(place, values);
    }
    return station;
}

static double time_between(const struct flight *flight, const struct station *a,
                           const struct station *b)
{
    double turn = 0;
    for (int angle = YAW; angle <= PITCH; angle++)
        turn = hypot(turn, b->numbers[angle] - a->numbers[angle]);
    double zoom = fabs(b->numbers[LOG_FY] - a->numbers[LOG_FY]);
    struct v3 way = v3_sub(eye_of(b, axes_of(flight, b)), eye_of(a, axes_of(flight, a)));
    return fmax(v3_length(way), flight->lever * fmax(turn, zoom));
}

/* Times its steps from its own start, and gives their sum. */
static double measure(const struct flight *flight, struct curve_place place, double *times)
{
    struct station last = flight->stations[place.points[CURVE_FROM]];
    double time = 0;
    for (int step = 0; step < STEPS; step++) {
        place.share = (step + 1.0) / STEPS;
        struct station next = station_at(flight, &place);
        times[step] = time += time_between(flight, &last, &next);
        last = next;
    }
    return time;
}

static bool is_still(const struct flight *flight, size_t piece)
{
    const struct station *from = &flight->stations[piece];
    return time_between(flight, from, from + 1) <= STILL_SHARE * flight->lever;
}

/* A piece in which the camera rests, as while a light moves, lasts as long as the others do. */
static void find_spans(struct flight *flight, size_t pieces)
{
    double sum = 0, times[STEPS];
    size_t moving = 0;
    for (size_t piece = 0; piece < pieces; piece++) {
        if (is_still(flight, piece))
            continue;
        struct curve_place alone = {{piece, piece, piece + 1, piece + 1}, .spans = {0, 1, 0}};
        sum += flight->spans[piece] = measure(flight, alone, times);
        moving++;
    }
    for (size_t piece = 0; piece < pieces; piece++)
        if (flight->spans[piece] == 0)
            flight->spans[piece] = moving ? sum / (double)moving : 1;
}

void flight_time(struct flight *flight)
{
    flight->lever /= (double)flight->count;
    for (size_t i = 0; i < flight->count && !flight->circles; i++) {
        struct station *station = &flight->stations[i];
        station->anchor = eye_of(station, axes_of(flight, station));
        station->numbers[DISTANCE] = 0;
    }
    size_t pieces = flight->count - 1;
    find_spans(flight, pieces);
    for (size_t piece = 0; piece < pieces; piece++) {
        double start = flight->times[piece * STEPS], *times = flight->times + piece * STEPS + 1;
        bool rests = is_still(flight, piece);
        if (!rests)
            measure(flight, curve_place_of(flight->spans, pieces, piece, 0), times);
        for (int step = 0; step < STEPS; step++)
            times[step] = start + (rests ? flight->spans[piece] * (step + 1) / STEPS : times[step]);
    }
}

struct curve_place flight_place(const struct flight *flight, double share)
{
    const double *times = flight->times;
    size_t pieces = flight->count - 1, low = 0, high = pieces * STEPS;
    double time = share * times[high];
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(times[middle] <= time ? &low : &high) = middle;
    }
    double within = times[high] > times[low] ? (time - times[low]) / (times[high] - times[low]) : 0;
    return curve_place_of(flight->spans, pieces, low / STEPS,
                          ((double)(low % STEPS) + within) / STEPS);
}

void flight_put_camera(const struct flight *flight, const struct curve_place *place,
                       struct frame_params *params)
{
    static const enum param_id replaced[] = {PARAM_YAW,    PARAM_PITCH,       PARAM_DISTANCE,
                                             PARAM_CAMERA, PARAM_CAMERA_NAME, PARAM_AXES,
                                             PARAM_FOV};
    static const enum param_id put[] = {PARAM_POSE, PARAM_FX, PARAM_FY, PARAM_CX, PARAM_CY};
    for (size_t i = 0; i < COUNT_OF(replaced); i++)
        params_forget(params, replaced[i]);
    for (size_t i = 0; i < COUNT_OF(put); i++)
        params->given[put[i]] = true;
    struct station station = station_at(flight, place);
    struct m3 axes = axes_of(flight, &station);
    double pose[VALUE_NUMBER_LIMIT];
    pose_store(pose, axes, eye_of(&station, axes));
    param_put_numbers(&param_table[PARAM_POSE], pose, params);
    params->fx = exp(station.numbers[LOG_FX]);
    params->fy = exp(station.numbers[LOG_FY]);
    params->cx = station.numbers[CX];
    params->cy = station.numbers[CY];
}
