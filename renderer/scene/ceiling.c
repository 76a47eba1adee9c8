#include "renderer/scene/ceiling.h"

#include "renderer/scene/bearing.h"

enum { LEVELS = 24, SLAB_LEVELS = 3, SECTORS = 8, SAMPLE_LIMIT = 50000 };

/* Sines of the elevation: overhead is above the first, and the walls are within the second. */
static const double overhead_sine = 0.6, wall_sine = 0.3;
static const double flat_share = 0.7;       /* of what is overhead, in one slab */
static const double furniture_share = 0.03; /* of the splats */
static const double headroom_share = 0.8;

/* Covers are shares of the whole view from the centre, and count each layer of splats. */
struct survey {
    double overhead[LEVELS]; /* by height, up to the radius */
    double overhead_cover, wall_cover;
    double overhead_sectors[SECTORS], wall_sectors[SECTORS];
    double wall_distance; /* times `wall_cover` */
};

struct sampler {
    const struct records *records;
    const struct order *order;
    size_t stride, next;
};

static const uint32_t *next_record(struct sampler *sampler)
{
    while (sampler->next < (size_t)sampler->order->chunk_count * CHUNK_SPLATS) {
        uint32_t index = sampler->order->indices[sampler->next];
        sampler->next += sampler->stride;
        if (index != ORDER_FILLING)
            return record_at(sampler->records, index);
    }
    return NULL;
}

static int sector_of(struct v3 offset, struct v3 up)
{
    struct v3 east = v3_cross(up, fabs(up.x) < 0.7 ? (struct v3){1, 0, 0} : (struct v3){0, 1, 0});
    double turn = atan2(v3_dot(offset, east), v3_dot(offset, v3_cross(up, east))) / (2 * M_PI);
    return (int)(SECTORS * (turn + 1)) % SECTORS;
}

/* Whether a band that is this share of the view is closed in every sector but so many, such as
 * doors. */
static bool is_closed(const double sectors[SECTORS], double band, int gaps)
{
    for (int i = 0; i < SECTORS; i++)
        gaps -= sectors[i] < band / SECTORS;
    return gaps >= 0;
}

static struct survey look_round(struct sampler sampler, const struct scene_info *info)
{
    struct survey survey = {0};
    for (const uint32_t *record = next_record(&sampler); record; record = next_record(&sampler)) {
        struct bearing bearing = bearing_of(info, record);
        /* What stands at the centre itself would fill the view. */
        if (bearing.distance < 0.15 * info->radius || bearing.distance > 1.3 * info->radius)
            continue;
        double share = share_of_view(record, bearing.distance) * (double)sampler.stride;
        int sector = sector_of(bearing.offset, v3_load(info->header.up));
        if (bearing.height > overhead_sine * bearing.distance) {
            survey.overhead[(int)fmin(LEVELS * bearing.height / info->radius, LEVELS - 1)] += share;
            survey.overhead_cover += share;
            survey.overhead_sectors[sector] += share;
        } else if (fabs(bearing.height) < wall_sine * bearing.distance) {
            survey.wall_cover += share;
            survey.wall_sectors[sector] += share;
            survey.wall_distance += share * bearing.distance;
        }
    }
    return survey;
}

/* The height of a flat slab that holds most of what is overhead, or 0. */
static double roof_height(const struct survey *survey, double radius)
{
    double most = flat_share * survey->overhead_cover, height = 0;
    for (int first = 0; first + SLAB_LEVELS <= LEVELS; first++) {
        double cover = 0, moment = 0;
        for (int level = first; level < first + SLAB_LEVELS; level++) {
            cover += survey->overhead[level];
            moment += survey->overhead[level] * (level + 0.5);
        }
        height = cover > most ? radius * moment / (cover * LEVELS) : height;
        most = fmax(cover, most);
    }
    return height;
}

/* It tells a room from a closed box that was photographed from outside. */
static bool is_furnished(struct sampler sampler, const struct scene_info *info, double roof,
                         double walls)
{
    double inside = 0, all = 0;
    for (const uint32_t *record = next_record(&sampler); record; record = next_record(&sampler)) {
        struct bearing bearing = bearing_of(info, record);
        double aside2 = bearing.distance * bearing.distance - bearing.height * bearing.height;
        all += record_opacity(record);
        if (aside2 < 0.5 * walls * walls && fabs(bearing.height) < 0.7 * roof)
            inside += record_opacity(record);
    }
    return inside > furniture_share * all;
}

void ceiling_find(const struct records *records, const struct order *order, struct scene_info *info)
{
    if (info->header.has_materials)
        return;
    struct sampler sampler = {.records = records,
                              .order = order,
                              .stride =
                                  (size_t)order->chunk_count * CHUNK_SPLATS / SAMPLE_LIMIT | 1};
    struct survey survey = look_round(sampler, info);
    double roof = roof_height(&survey, info->radius);
    if (roof > 0 && is_closed(survey.overhead_sectors, (1 - overhead_sine) / 2, 0) &&
        is_closed(survey.wall_sectors, wall_sine, 2) &&
        is_furnished(sampler, info, roof, survey.wall_distance / survey.wall_cover))
        info->headroom = headroom_share * roof;
}
