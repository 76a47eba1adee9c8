// What every pass of the rasteriser shares. First define ARGS as the type of its arguments.

#include "shaders/lib/splat.glsl"

layout(buffer_reference) buffer Control;
layout(buffer_reference) buffer Report;

#include "shaders/layout/raster.h"

layout(buffer_reference, scalar, buffer_reference_align = 16) buffer Control { raster_control it; };
layout(buffer_reference, scalar, buffer_reference_align = 16) buffer Report { raster_report it; };

PASS_ARGS(ARGS);

const uint LAYER = VARIANT & RASTER_LAYER_MASK;
const bool STAGED = (VARIANT & RASTER_STAGED) != 0;
const bool SURFELS = (VARIANT & RASTER_SURFELS) != 0;

const float LOG2_LEAST_ALPHA = -7.994353437; // of 1/255
const float LOG2_E = 1.442695041;

work_count work_for(uint count)
{
    return work_count(min(count, GROUPS_ROW), (count + GROUPS_ROW - 1) / GROUPS_ROW, 1, count);
}

// Adds `items` to a work_count in device memory, and sets `first` to the first one's number.
#define EXTEND_WORK(work, items, first)                               \
    {                                                                 \
        first = atomicAdd(work.count, items);                         \
        atomicMax(work.groups_x, work_for(first + (items)).groups_x); \
        atomicMax(work.groups_y, work_for(first + (items)).groups_y); \
        work.groups_z = 1;                                            \
    }

// Tiles are numbered within the region, as x:8, y:8.
uvec2 unpack_tile(uint word)
{
    return uvec2(word & 0xff, word >> 8 & 0xff);
}

uint pack_tile(uvec2 tile)
{
    return tile.x | tile.y << 8;
}

uint tile_number(uvec2 tile)
{
    return tile.y * args.region.tiles_wide + tile.x;
}

uvec2 tile_corner(uvec2 tile)
{
    return (tile + uvec2(args.region.first_tile_x, args.region.first_tile_y)) * args.region.tile_side;
}
