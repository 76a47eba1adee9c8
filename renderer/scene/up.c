/* Three things tell up from down: light comes from above, things stand on a ground, and an object
 * stands on an end that can bear it. Each is scored so that about 1 is beyond doubt, and changes
 * sign with the direction. Lengths are in framed radii. */
#include "renderer/scene/up.h"

#include <stdlib.h>

#include "renderer/base/numbers.h"

enum {
    LEAST_SPLATS = 500,
    SPAN = 3,            /* of every grid below: from -1.5 to 1.5 */
    COLUMNS = 24 * SPAN, /* along each side of the view from above */
    CELLS = 7,           /* along each side of the grid of neighbourhoods */
    BINS = 512 * SPAN,
    BEARINGS = 16,
};

static const double clear_correlation = 0.25;
static const double level_cosine = 0.9;
static const double ground_thickness = 0.08;
static const double least_ground = 0.15, clear_ground = 1.0 / 3; /* shares of all surface */
static const double end_share = 0.05;                            /* of the height */
static const double stable_reach = 1.0 / 3;
static const double base_weight = 0.5; /* trees and goblets are top-heavy */
/* The habit yields to one sign of this strength, or to a weaker sum that a second sign supports. */
static const double clear_score = 0.5, supported_score = 1.0 / 3, least_support = 0.1;
/* A ground that sets the axis reaches this far each way, and has this share standing on it. */
static const double wide_reach = 0.6, least_standing = 0.1;
static const double axis_cosine = 0.9986; /* 3 degrees */

struct neighbourhood {
    double count, exposure, brightness;
};

struct study {
    const struct surface *surface;
    /* The rest is for the direction in hand, which is y. */
    struct v3 at[SURFACE_POINTS];
    double levelness[SURFACE_POINTS], exposure[SURFACE_POINTS];
    bool chosen[SURFACE_POINTS];
    double tops[COLUMNS][COLUMNS], bottoms[COLUMNS][COLUMNS];
    struct neighbourhood cells[CELLS][CELLS][CELLS];
};

struct signs {
    struct v3 up;
    double light, ground, base;
    bool has_wide_ground;
};

static int grid_index(double coordinate, int size)
{
    int index = (int)((coordinate / SPAN + 0.5) * size);
    return index < 0 ? 0 : index < size ? index : size - 1;
}

static double clamp_to_one(double value)
{
    return fmin(fmax(value, -1), 1);
}

/* Positive for a point that is in view from above only, and negative from below. */
static void find_exposures(struct study *study)
{
    for (int i = 0; i < COLUMNS * COLUMNS; i++) {
        study->tops[i / COLUMNS][i % COLUMNS] = -SPAN;
        study->bottoms[i / COLUMNS][i % COLUMNS] = SPAN;
    }
    for (const struct v3 *at = study->at; at < study->at + SURFACE_POINTS; at++) {
        int x = grid_index(at->x, COLUMNS), z = grid_index(at->z, COLUMNS);
        study->tops[x][z] = fmax(study->tops[x][z], at->y);
        study->bottoms[x][z] = fmin(study->bottoms[x][z], at->y);
    }
    const double depth = (double)SPAN / COLUMNS;
    for (int i = 0; i < SURFACE_POINTS; i++) {
        struct v3 at = study->at[i];
        int x = grid_index(at.x, COLUMNS), z = grid_index(at.z, COLUMNS);
        int side = (at.y > study->tops[x][z] - depth) - (at.y < study->bottoms[x][z] + depth);
        study->exposure[i] = side * study->levelness[i];
    }
}

static struct neighbourhood *neighbourhood_of(struct study *study, int point)
{
    struct v3 at = study->at[point];
    return &study->cells[grid_index(at.x, CELLS)][grid_index(at.y, CELLS)][grid_index(at.z, CELLS)];
}

/* How brightness goes with exposure among neighbours, so that dark hair on a pale body counts for
 * little. What chance would give is taken off. */
static double light_sign(struct study *study)
{
    find_exposures(study);
    memset(study->cells, 0, sizeof study->cells);
    for (int i = 0; i < SURFACE_POINTS; i++) {
        struct neighbourhood *cell = neighbourhood_of(study, i);
        cell->count++;
        cell->exposure += study->exposure[i];
        cell->brightness += study->surface->points[i].brightness;
    }
    const double least_contrast = 1e-3;
    double product = 0, exposures = 1, contrasts = SURFACE_POINTS * least_contrast * least_contrast;
    for (int i = 0; i < SURFACE_POINTS; i++) {
        const struct neighbourhood *cell = neighbourhood_of(study, i);
        double exposure = study->exposure[i] - cell->exposure / cell->count;
        double contrast = study->surface->points[i].brightness - cell->brightness / cell->count;
        product += exposure * contrast;
        exposures += exposure * exposure;
        contrasts += contrast * contrast;
    }
    double correlation = product / sqrt(exposures * contrasts);
    double beyond_chance = fmax(fabs(correlation) - 1 / sqrt(study->surface->splats), 0);
    return clamp_to_one(copysign(beyond_chance, correlation) / clear_correlation);
}

static double percentile(const uint32_t bins[BINS], double share)
{
    double total = 0, passed = 0;
    for (int i = 0; i < BINS; i++)
        total += bins[i];
    int bin = 0;
    for (; bin < BINS - 1 && passed + bins[bin] < share * total; bin++)
        passed += bins[bin];
    return ((bin + 0.5) / BINS - 0.5) * SPAN;
}

/* Seen from above: how far the chosen points reach from the middle of the whole, as a share of how
 * far the whole does, on the side where that is least. Below 0, it would topple off them. */
static double least_reach(const struct study *study)
{
    const double edge = 0.97;
    struct v3 middle = {0};
    for (int i = 0; i < SURFACE_POINTS; i++)
        middle = v3_add(middle, v3_scale(study->at[i], 1.0 / SURFACE_POINTS));
    double least = INFINITY;
    for (int bearing = 0; bearing < BEARINGS; bearing++) {
        struct v3 way = v3_from_angles(2 * M_PI * bearing / BEARINGS, 0);
        uint32_t all[BINS] = {0}, chosen[BINS] = {0};
        for (int i = 0; i < SURFACE_POINTS; i++) {
            int bin = grid_index(v3_dot(v3_sub(study->at[i], middle), way), BINS);
            all[bin]++;
            chosen[bin] += study->chosen[i];
        }
        least = fmin(least, percentile(chosen, edge) / fmax(percentile(all, edge), 1.0 / BINS));
    }
    return least;
}

static double stability(struct study *study, double low, double high)
{
    for (int i = 0; i < SURFACE_POINTS; i++)
        study->chosen[i] = study->at[i].y >= low && study->at[i].y <= high;
    return fmax(clamp_to_one(least_reach(study) / stable_reach), 0);
}

static double base_sign(struct study *study)
{
    const double stray = 0.005;
    uint32_t heights[BINS] = {0};
    for (int i = 0; i < SURFACE_POINTS; i++)
        heights[grid_index(study->at[i].y, BINS)]++;
    double low = percentile(heights, stray), high = percentile(heights, 1 - stray);
    double end = end_share * (high - low);
    return base_weight * (stability(study, -SPAN, low + end) - stability(study, high - end, SPAN));
}

/* The ground is the slab that holds the most level surface. */
static void find_ground(struct study *study, struct signs *signs)
{
    const int slab = (int)(ground_thickness / SPAN * BINS);
    uint32_t level[BINS] = {0}, held = 0, most = 0;
    for (int i = 0; i < SURFACE_POINTS; i++)
        level[grid_index(study->at[i].y, BINS)] += study->levelness[i] > level_cosine;
    double weighted = 0, height = 0;
    for (int bin = 0; bin < BINS; bin++) {
        uint32_t leaving = bin >= slab ? level[bin - slab] : 0;
        held += level[bin] - leaving;
        weighted += (double)bin * level[bin] - (double)(bin - slab) * leaving;
        if (held > most)
            height = ((weighted / held + 0.5) / BINS - 0.5) * SPAN;
        most = held > most ? held : most;
    }
    double share = (double)most / SURFACE_POINTS, above = 0, below = 0;
    if (share < least_ground)
        return;
    for (int i = 0; i < SURFACE_POINTS; i++) {
        double rise = study->at[i].y - height;
        above += rise > ground_thickness ? 1.0 / SURFACE_POINTS : 0;
        below += rise < -ground_thickness ? 1.0 / SURFACE_POINTS : 0;
        study->chosen[i] = fabs(rise) < ground_thickness / 2 && study->levelness[i] > level_cosine;
    }
    const double bumps = 0.02; /* so that next to nothing on one side says next to nothing */
    signs->ground = fmin(share / clear_ground, 1) * (above - below) / (above + below + bumps);
    signs->has_wide_ground =
        fabs(above - below) > least_standing && least_reach(study) > wide_reach;
}

static double score(struct signs signs)
{
    return signs.light + signs.ground + signs.base;
}

static struct signs reversed(struct signs signs)
{
    return (struct signs){v3_sub((struct v3){0}, signs.up), -signs.light, -signs.ground,
                          -signs.base, signs.has_wide_ground};
}

/* Any axis but the habit's needs a wide ground; without one, its other signs are not read. */
static struct signs read_signs(struct study *study, struct v3 up, bool needs_ground)
{
    struct m3 upright = m3_upright(up);
    for (int i = 0; i < SURFACE_POINTS; i++) {
        study->at[i] = m3_apply(upright, study->surface->points[i].at);
        study->levelness[i] = fabs(v3_dot(study->surface->points[i].normal, up));
    }
    struct signs signs = {.up = up};
    find_ground(study, &signs);
    if (needs_ground && !signs.has_wide_ground)
        return signs;
    signs.light = light_sign(study);
    /* The ends of a thin scatter, or of a part cut from a wider scene, bear nothing. */
    signs.base = study->surface->is_object ? base_sign(study) : 0;
    return signs;
}

/* The commonest direction of normals near `axis`, by a mean shift that narrows; `axis` itself if
 * that is nearly it. */
static struct v3 common_normal(const struct surface *surface, struct v3 axis)
{
    static const double cosines[] = {0.6, 0.75, 0.85, 0.9, 0.95, 0.95};
    struct v3 mean = axis;
    for (size_t round = 0; round < COUNT_OF(cosines); round++) {
        struct v3 sum = mean;
        for (int i = 0; i < SURFACE_POINTS; i++) {
            double cosine = v3_dot(surface->points[i].normal, mean);
            if (fabs(cosine) > cosines[round])
                sum = v3_add(sum, v3_scale(surface->points[i].normal, copysign(1, cosine)));
        }
        mean = v3_unit(sum);
    }
    return fabs(v3_dot(mean, axis)) > axis_cosine ? axis : mean;
}

static bool is_clear(struct signs signs)
{
    double support = score(signs) - fmax(fmax(signs.light, signs.ground), signs.base);
    return score(signs) >= (support >= least_support ? supported_score : clear_score);
}

/* A wall with things before it looks like a ground, so another axis needs the light to agree. */
static struct v3 judge(struct study *study, struct v3 habit)
{
    struct signs best = read_signs(study, habit, false);
    if (is_clear(reversed(best)))
        best = reversed(best);
    double to_beat = fmax(score(best), 0);
    struct m3 axes = m3_diagonal((struct v3){1, 1, 1});
    for (int i = 0; i < 3; i++) {
        struct v3 normal = common_normal(study->surface, axes.rows[i]);
        double cosine = fabs(v3_dot(normal, habit));
        if (cosine > axis_cosine)
            continue;
        struct signs signs = read_signs(study, normal, true);
        signs = signs.ground < 0 ? reversed(signs) : signs;
        bool is_tilt = cosine > M_SQRT1_2;
        bool is_better = is_tilt
                             ? is_clear(signs) && score(signs) > to_beat - clear_score
                             : signs.light >= least_support && score(signs) > to_beat + clear_score;
        if (signs.has_wide_ground && is_better) {
            best = signs;
            to_beat = score(signs) + clear_score;
        }
    }
    return best.up;
}

bool up_judge(const struct surface *surface, struct splat_header *header, struct error *err)
{
    if (header->up_is_stated || surface->splats < LEAST_SPLATS)
        return true;
    struct study *study = malloc(sizeof *study);
    if (!study)
        return error_out_of_memory(err);
    study->surface = surface;
    v3_store(header->up, judge(study, v3_load(header->up)));
    free(study);
    return true;
}
