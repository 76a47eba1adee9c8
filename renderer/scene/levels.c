#include "renderer/scene/levels.h"

#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/base/sort.h"

enum {
    SPAN = 3,         /* of a view, in framed radii like every length below */
    SIDE = 12 * SPAN, /* few enough that the points leave no gaps to see through */
    PIXELS = SIDE * SIDE,
    BEARINGS = 4,
};

static const double pixel_size = (double)SPAN / SIDE;
static const double elevation = M_PI / 6;
static const double stray_share = 0.004;
static const double floor_thickness = 0.05;
/* A floor takes up this share of the framed disc, and of the subject as seen from above. */
static const double least_floor_share = 0.25;

struct study {
    struct v3 at[SURFACE_POINTS]; /* y is up */
    bool is_seen[SURFACE_POINTS];
    double nearest[PIXELS];
    double heights[SURFACE_POINTS];
};

static int pixel_of(double x, double y)
{
    int column = (int)(x / pixel_size + SIDE / 2.0), row = (int)(y / pixel_size + SIDE / 2.0);
    return row >= 0 && row < SIDE && column >= 0 && column < SIDE ? row * SIDE + column : 0;
}

static void clear_view(struct study *study)
{
    for (int i = 0; i < PIXELS; i++)
        study->nearest[i] = -INFINITY;
}

static void mark_seen_from(struct study *study, struct v3 way)
{
    struct m3 view = m3_upright(way);
    clear_view(study);
    for (int i = 0; i < SURFACE_POINTS; i++) {
        struct v3 at = m3_apply(view, study->at[i]);
        double *nearest = &study->nearest[pixel_of(at.x, at.z)];
        *nearest = fmax(*nearest, at.y);
    }
    for (int i = 0; i < SURFACE_POINTS; i++) {
        struct v3 at = m3_apply(view, study->at[i]);
        study->is_seen[i] |= at.y > study->nearest[pixel_of(at.x, at.z)] - pixel_size / 2;
    }
}

/* Nobody looks under a floor, but a ball's underside is part of it. */
static double find_bottom(struct study *study, bool has_floor)
{
    for (int bearing = 0; has_floor && bearing < BEARINGS; bearing++)
        mark_seen_from(study, v3_from_angles(2 * M_PI * bearing / BEARINGS, elevation));
    size_t count = 0;
    for (int i = 0; i < SURFACE_POINTS; i++)
        if (!has_floor || study->is_seen[i])
            study->heights[count++] = study->at[i].y;
    sort_doubles(study->heights, count);
    return study->heights[(size_t)(stray_share * (double)count)];
}

/* Sorts the heights that are seen from straight above, once roofs and treetops are cut away. */
static size_t find_tops(struct study *study, double cut)
{
    clear_view(study);
    for (const struct v3 *at = study->at; at < study->at + SURFACE_POINTS; at++) {
        double *top = &study->nearest[pixel_of(at->x, at->z)];
        *top = at->y < cut ? fmax(*top, at->y) : *top;
    }
    size_t count = 0;
    for (int i = 0; i < PIXELS; i++)
        if (isfinite(study->nearest[i]))
            study->heights[count++] = study->nearest[i];
    sort_doubles(study->heights, count);
    return count;
}

/* The middle of the slab that holds the most tops, or -INFINITY if that is no floor. It keeps short
 * of the cut, which would pass for one. */
static double find_floor(struct study *study)
{
    const double highest = floor_thickness, *tops = study->heights;
    size_t count = find_tops(study, highest + 2 * floor_thickness), most = 0, middle = 0;
    for (size_t low = 0, high = 0; high < count && tops[high] < highest; high++) {
        while (tops[low] < tops[high] - floor_thickness)
            low++;
        if (high - low > most) {
            most = high - low;
            middle = (low + high) / 2;
        }
    }
    double disc = M_PI / (pixel_size * pixel_size);
    return (double)most >= least_floor_share * fmax(disc, (double)count) ? tops[middle] : -INFINITY;
}

bool levels_find(const struct surface *surface, struct v3 up, struct levels *levels,
                 struct error *err)
{
    struct study *study = calloc(1, sizeof *study);
    if (!study)
        return error_out_of_memory(err);
    struct m3 upright = m3_upright(up);
    for (int i = 0; i < SURFACE_POINTS; i++)
        study->at[i] = m3_apply(upright, surface->points[i].at);
    double top = find_floor(study);
    levels->bottom = find_bottom(study, isfinite(top));
    levels->floor = fmax(top, levels->bottom);
    free(study);
    return true;
}
