#include "renderer/scene/surface.h"

#include "renderer/base/hash.h"
#include "renderer/base/numbers.h"
#include "renderer/base/srgb.h"

enum { SPLAT_SAMPLES = 2 * SURFACE_POINTS };

static const double faint_opacity = 0.1;
/* In framed radii. A larger splat is a blur that stands for no surface of its size. */
static const double largest_deviation = 0.05;
static const double subject_reach = 1.25;
static const double stray_share = 0.02;
static const double solid_area = 1; /* in square radii, overlaps counted */
/* An even spread over this many deviations each way has nearly a Gaussian's variance. */
static const double spread = 1.5;
/* Keeps the noise of nearly black colours out of their logarithm. */
static const double darkest = 0.05;

struct walk {
    const struct records *records;
    const struct order *order;
    const struct scene_info *info;
    uint64_t slots, steps;
};

struct disc {
    struct splat splat;
    struct v3 at;
    double sizes[3];
    int thinnest;
    double area; /* 0 if it is no part of the subject */
    bool is_stray;
};

/* Even steps through the spatial order give a stratified sample. */
static void take_disc(const struct walk *walk, uint64_t step, struct disc *disc)
{
    const struct scene_info *info = walk->info;
    uint32_t index = walk->order->indices[step * walk->slots / walk->steps];
    disc->area = 0;
    disc->thinnest = 0;
    disc->is_stray = false;
    if (index == ORDER_FILLING || record_opacity(record_at(walk->records, index)) < faint_opacity)
        return;
    record_unpack(record_at(walk->records, index), &disc->splat);
    double at[3];
    for (int i = 0; i < 3; i++) {
        at[i] = (disc->splat.position[i] + info->header.origin[i] - info->centre[i]) / info->radius;
        disc->sizes[i] = fmin(disc->splat.scale[i] / info->radius, largest_deviation);
        if (disc->splat.scale[i] < disc->splat.scale[disc->thinnest])
            disc->thinnest = i;
    }
    disc->at = v3_load(at);
    disc->is_stray = !(v3_length(disc->at) < subject_reach);
    if (!disc->is_stray)
        disc->area = disc->splat.opacity * disc->sizes[(disc->thinnest + 1) % 3] *
                     disc->sizes[(disc->thinnest + 2) % 3];
}

static struct surface_point point_on(const struct disc *disc, uint64_t seed)
{
    const float *q = disc->splat.rotation;
    struct m3 axes = m3_transpose(m3_from_quaternion((const double[]){q[0], q[1], q[2], q[3]}));
    struct surface_point point = {.at = disc->at, .normal = axes.rows[disc->thinnest]};
    float color[3];
    for (int i = 0; i < 3; i++) {
        seed = hash_word(hash_word(seed, (uint64_t)i), 0);
        double along = spread * ((double)(seed >> 11) * 0x1p-52 - 1);
        point.at = v3_add(point.at, v3_scale(axes.rows[i], along * disc->sizes[i]));
        color[i] = clamped_color_of_dc(disc->splat.dc[i]);
    }
    point.brightness = log(luminance(color) + darkest);
    return point;
}

void surface_sample(const struct records *records, const struct order *order,
                    const struct scene_info *info, struct surface *surface)
{
    uint64_t slots = (uint64_t)order->chunk_count * CHUNK_SPLATS;
    const struct walk walk = {records, order, info, slots, min_u64(slots, SPLAT_SAMPLES)};
    struct disc disc = {0};
    double total = 0, inside = 0, strays = 0;
    for (uint64_t step = 0; step < walk.steps; step++) {
        take_disc(&walk, step, &disc);
        total += disc.area;
        inside += disc.area > 0;
        strays += disc.is_stray;
    }
    double area = 2 * M_PI * total * (double)slots / (double)walk.steps;
    surface->is_object = strays <= stray_share * inside && area >= solid_area;
    surface->splats = 0;
    double passed = 0;
    size_t count = 0;
    for (uint64_t step = 0; step < walk.steps && total > 0; step++) {
        take_disc(&walk, step, &disc);
        passed += disc.area;
        size_t due = (size_t)lround(passed / total * SURFACE_POINTS);
        surface->splats += count < due;
        for (; count < due; count++)
            surface->points[count] = point_on(&disc, count);
    }
}
