// What one subgroup does to its block's samples, a packet of splats at a time. A lane holds a run of
// samples in a row, so that they share the work on y and the reading of the splat. Where that
// leaves lanes over, clusters of lanes each blend their own part of the packet, and the parts are
// then laid over one another.

const bool FINE = (VARIANT & RASTER_FINE) != 0;
const uint BLOCK_SIDE = (FINE ? FINE_TILE_SIDE : TILE_SIDE) / 4;
const uint BLOCK_SAMPLES = BLOCK_SIDE * BLOCK_SIDE;
const uint LEAST_RUN = FINE ? 2 : 1;
const uint SAMPLES = BLOCK_SAMPLES / LANES > LEAST_RUN ? BLOCK_SAMPLES / LANES : LEAST_RUN;
const uint CLUSTER_LANES = BLOCK_SAMPLES / SAMPLES;
const uint CLUSTERS = FINE ? LANES / CLUSTER_LANES : 1;
const uint PACKET_SPLATS = ON_CPU || LANES > 32 ? LANES : 32;

const bool HAS_MATERIALS = (VARIANT & RASTER_MATERIALS) != 0;
// LAYER_NUMBERS holds the weights of this many scenes, and then their numbers. It is never FINE.
const uint TALLIES = 4;
const bool FOR_SHADOWS = (VARIANT & RASTER_FOR_SHADOWS) != 0;
const bool DEPTH_PLANES = FOR_SHADOWS && !SURFELS;
// Else colour; then normal and depth; then the material. A surface ends with its front depth, or for
// shadows with two more means of its depth: see times_drawn.
const uint NORMAL_CHANNEL = 3, DEPTH_CHANNEL = 6;
const uint FRONT_CHANNEL = LAYER == LAYER_NUMBERS ? 2 * TALLIES : LAYER != LAYER_SURFACE ? 3 : STAGED ? 11 : HAS_MATERIALS ? 9 : 7;
const uint CHANNELS = FRONT_CHANNEL + (LAYER != LAYER_SURFACE ? 0 : FOR_SHADOWS ? 2 : 1);
const uint SUMMED_CHANNELS = FOR_SHADOWS ? CHANNELS : FRONT_CHANNEL;

// In a packet, a splat is one number of its ellipse and then a value for each channel, four to a
// vector. The rest of its shape follows.
const uint SHAPE = LAYER != LAYER_SURFACE ? 1 : HAS_MATERIALS ? 3 : 2;
// On a card, the lane that loads a splat works out its part of each row, which leaves the lanes that
// blend it less to read and to do.
const bool ROWS_AHEAD = !ON_CPU && !SURFELS;
const uint VECTORS = SHAPE + (SURFELS ? 4 : !ROWS_AHEAD ? 2 : DEPTH_PLANES ? 1 : 0);

// Alpha is worked out 2^126 / 255 times too small, so that exp2's underflow to zero is the cut at
// 1/255 and costs no instruction. Transmittance is held OPEN times too large. That is a power of
// two, so that an untouched sample's coverage is exactly zero; it leaves weights 255/256 of the truth.
const float ALPHA_BIAS = -126.0 - LOG2_LEAST_ALPHA;
const float OPEN = 3.32306998946228968e35;
const float WEIGHT_SCALE = 256.0 / 255.0;
const float GREATEST_POWER = log2(0.99) + ALPHA_BIAS;
// A block is finished when all its samples are this dark. In display values that is one level.
const float FINISHED = LAYER == LAYER_CAPTURED || FOR_SHADOWS ? OPEN / 255.0 : 1e-3 * OPEN;

shared vec4 packets[gl_WorkGroupSize.x / LANES][VECTORS][PACKET_SPLATS];
// The padding keeps the rows on different banks.
shared vec2 packet_rows[gl_WorkGroupSize.x / LANES][ROWS_AHEAD ? BLOCK_SIDE : 1][PACKET_SPLATS + 2 * CLUSTERS];
// On a CPU device a shuffle is one instruction and a load some dozens, so each lane keeps a splat.
vec4 held[VECTORS];

float transmittance[SAMPLES];
float sums[SAMPLES][CHANNELS];
// With several clusters those two restart at each packet, but for the front depth, and these hold the
// packets before.
float earlier_transmittance[SAMPLES];
float earlier_sums[SAMPLES][CHANNELS]; // this cluster's share

uint cluster()
{
    return CLUSTERS == 1 ? 0 : gl_SubgroupInvocationID / CLUSTER_LANES;
}

uvec2 sample_in_block(uint i)
{
    uint first = gl_SubgroupInvocationID % CLUSTER_LANES * SAMPLES;
    return uvec2(first % BLOCK_SIDE + i % BLOCK_SIDE, first / BLOCK_SIDE + i / BLOCK_SIDE);
}

// Along a row, a Gaussian's power is y - (x + a column)^2.
vec2 gaussian_row(vec4 v[7], float row)
{
    vec4 shape = v[SHAPE + 1];
    float along_y = fma(shape.y, row, v[SHAPE].w);
    return vec2(fma(shape.x, row, v[SHAPE].z), min(fma(-along_y, along_y, shape.z), shape.w));
}

// Alpha stops at 0.99. That is done for a whole row of the block, by keeping its y below this, and so
// the rest of a row that would pass it is up to 1% fainter. `first` is x in the first row.
float row_limit(Ellipse e, float first)
{
    const float HALF = 0.5 * (BLOCK_SIDE - 1);
    float least = max(fma(-HALF, e.a + abs(e.b), abs(fma(HALF, e.a + e.b, first))), 0.0);
    return fma(least, least, GREATEST_POWER);
}

void load_splat(uint slot, uint id, vec2 origin, bool is_real)
{
    Record r = load_record(id);
    Ellipse e = r.ellipse;
    vec2 d = origin - e.centre;
    float peak = is_real ? e.peak + ALPHA_BIAS : -1000.0;
    vec4 v[7];
    v[0] = vec4(e.a, unpack_color(r.payload));
    if (SURFELS) {
        Surfel s = load_surfel(id);
        d = origin - s.centre;
        v[SHAPE] = vec4(d.x * s.across + d.y * s.down + vec3(0.0, 0.0, s.area), peak);
        v[SHAPE + 1] = vec4(s.across, s.area * s.depth);
        v[SHAPE + 2] = vec4(s.down, s.depth);
        v[SHAPE + 3] = vec4(d - s.filter_offset, 0.0, 0.0);
    } else {
        v[SHAPE] = vec4(0.0, 0.0, fma(e.a, d.x, e.b * d.y), e.c * d.y);
        v[SHAPE + 1] = vec4(e.b, e.c, peak, row_limit(e, v[SHAPE].z));
    }
    if (LAYER == LAYER_SURFACE) {
        Extras extras = load_extras(id);
        if (DEPTH_PLANES) {
            v[SHAPE].xy = extras.slope * sample_width(extras.depth);
            extras.depth += dot(v[SHAPE].xy, d);
        }
        v[1] = vec4(extras.normal, extras.depth);
        if (HAS_MATERIALS)
            v[2] = extras.material;
    }
    [[unroll]] for (uint i = 0; i < VECTORS; i++)
        if (ON_CPU)
            held[i] = v[i];
        else
            packets[gl_SubgroupID][i][slot] = v[i];
    [[unroll]] for (uint row = 0; row < (ROWS_AHEAD ? BLOCK_SIDE : 0); row++)
        packet_rows[gl_SubgroupID][row][slot] = gaussian_row(v, row);
}

float channel_value(vec4 v[7], uint channel)
{
    return v[(channel + 1) / 4][(channel + 1) % 4];
}

float gaussian_power(vec4 v[7], uint slot, uvec2 at)
{
    vec2 row = ROWS_AHEAD ? packet_rows[gl_SubgroupID][at.y][slot] : gaussian_row(v, at.y);
    float along_x = fma(v[0].x, at.x, row.x);
    return fma(-along_x, along_x, row.y);
}

float surfel_power(vec4 v[7], vec2 at, out float depth)
{
    vec4 first = v[SHAPE], across = v[SHAPE + 1], down = v[SHAPE + 2];
    vec3 q = first.xyz + at.y * down.xyz + at.x * across.xyz;
    vec2 hit = q.xy / q.z, from_filter = v[SHAPE + 3].xy + at;
    float on_surfel = dot(hit, hit), on_screen = dot(from_filter, from_filter) / SURFEL_FILTER_VARIANCE;
    float hit_depth = across.w / q.z;
    bool hit_wins = on_surfel <= on_screen;
    depth = on_surfel <= max(on_screen, 9.0) ? hit_depth : down.w;
    return q.z != 0.0 && hit_depth >= args.view.near
               ? min(first.w - 0.5 * LOG2_E * (hit_wins ? on_surfel : on_screen), GREATEST_POWER)
               : -1000.0;
}

// A channel may be blended as if every splat were drawn several times, which favours the front. That
// keeps out of a capture's normal what its trainer has let show through a surface.
uint times_drawn(uint channel)
{
    bool is_capture = !HAS_MATERIALS || STAGED && args.view.material_plane == 0;
    bool is_front_normal = channel >= NORMAL_CHANNEL && channel < DEPTH_CHANNEL && is_capture;
    return !FOR_SHADOWS ? 1 : is_front_normal || channel == FRONT_CHANNEL ? 4 : channel > FRONT_CHANNEL ? 2 : 1;
}

// What a transmittance comes to there.
float in_channel(uint channel, float share)
{
    return times_drawn(channel) == 1 ? share : times_drawn(channel) == 2 ? share * share : share * share * (share * share);
}

// A scene that has no tally yet takes over the lightest, if it outweighs that.
void tally(uint i, float number, float weight)
{
    float least = weight;
    uint chosen = TALLIES;
    bool is_known = false;
    [[unroll]] for (uint t = 0; t < TALLIES; t++) {
        bool is_own = sums[i][(TALLIES + t) % CHANNELS] == number, is_lighter = !is_known && sums[i][t % CHANNELS] < least;
        chosen = is_own || is_lighter ? t : chosen;
        least = min(least, sums[i][t % CHANNELS]);
        is_known = is_known || is_own;
    }
    [[unroll]] for (uint t = 0; t < TALLIES; t++)
        if (t == chosen) {
            sums[i][t % CHANNELS] = weight + (is_known ? sums[i][t % CHANNELS] : 0.0);
            sums[i][(TALLIES + t) % CHANNELS] = number;
        }
}

// The front depth can be found only where `transmittance` is the true one.
void blend_splat(uint slot, bool finds_front)
{
    vec4 v[7];
    [[unroll]] for (uint i = 0; i < VECTORS; i++)
        if (ON_CPU)
            v[i] = subgroupShuffle(held[i], slot);
        else
            v[i] = packets[gl_SubgroupID][i][slot];
    [[unroll]] for (uint i = 0; i < SAMPLES; i++) {
        uvec2 at = sample_in_block(i);
        float depth;
        float power = SURFELS ? surfel_power(v, at, depth) : gaussian_power(v, slot, at);
        precise float weight = exp2(power) * transmittance[i];
        float behind = fma(weight, -OPEN * WEIGHT_SCALE, transmittance[i]);
        if (DEPTH_PLANES)
            depth = fma(v[SHAPE].x, at.x, fma(v[SHAPE].y, at.y, channel_value(v, DEPTH_CHANNEL)));
        if (LAYER == LAYER_NUMBERS)
            tally(i, channel_value(v, 0), weight);
        [[unroll]] for (uint c = 0; c < (LAYER == LAYER_NUMBERS ? 0 : CHANNELS); c++) {
            uint from = c >= FRONT_CHANNEL ? DEPTH_CHANNEL : c;
            float value = (SURFELS || DEPTH_PLANES) && from == DEPTH_CHANNEL ? depth : channel_value(v, from);
            if (times_drawn(c) > 1)
                sums[i][c] = fma(in_channel(c, transmittance[i] * (1.0 / OPEN)) - in_channel(c, behind * (1.0 / OPEN)), value, sums[i][c]);
            else if (c == FRONT_CHANNEL)
                sums[i][c] = finds_front && transmittance[i] >= FRONT_LEVEL * OPEN ? value : sums[i][c];
            else
                sums[i][c] = fma(weight, value, sums[i][c]);
        }
        transmittance[i] = behind;
    }
}

void clear_samples()
{
    [[unroll]] for (uint i = 0; i < SAMPLES; i++) {
        transmittance[i] = OPEN;
        [[unroll]] for (uint c = 0; c < SUMMED_CHANNELS; c++)
            sums[i][c] = 0.0;
    }
}

void begin_block()
{
    clear_samples();
    [[unroll]] for (uint i = 0; i < SAMPLES; i++) {
        earlier_transmittance[i] = 1.0;
        [[unroll]] for (uint c = 0; c < CHANNELS; c++)
            sums[i][c] = earlier_sums[i][c] = 0.0;
    }
}

// Lays the clusters' parts over one another, and leaves in `transmittance` what truly reached each
// cluster. Returns whether a sample passed FRONT_LEVEL.
bool join_clusters()
{
    bool passes = false;
    [[unroll]] for (uint i = 0; i < SAMPLES; i++) {
        precise float product = transmittance[i] * (1.0 / OPEN); // over ever more clusters
        float before = earlier_transmittance[i], in_front = before;
        [[unroll]] for (uint stride = CLUSTER_LANES; stride < LANES; stride *= 2) {
            float other = subgroupShuffleXor(product, stride);
            in_front *= (gl_SubgroupInvocationID & stride) != 0 ? other : 1.0;
            product *= other;
        }
        earlier_transmittance[i] = before * product;
        passes = passes || before >= FRONT_LEVEL && earlier_transmittance[i] < FRONT_LEVEL;
        transmittance[i] = in_front * OPEN;
        [[unroll]] for (uint c = 0; c < SUMMED_CHANNELS; c++)
            earlier_sums[i][c] = fma(in_channel(c, in_front), sums[i][c], earlier_sums[i][c]);
    }
    return subgroupAny(passes);
}

// Leaves the whole result in `transmittance` and `sums`, for every cluster.
void end_block()
{
    if (CLUSTERS == 1)
        return;
    [[unroll]] for (uint i = 0; i < SAMPLES; i++) {
        transmittance[i] = earlier_transmittance[i] * OPEN;
        [[unroll]] for (uint c = 0; c < CHANNELS; c++) {
            sums[i][c] = c >= SUMMED_CHANNELS ? sums[i][c] : earlier_sums[i][c];
            [[unroll]] for (uint stride = CLUSTER_LANES; stride < LANES; stride *= 2) {
                float other = subgroupShuffleXor(sums[i][c], stride);
                sums[i][c] = c >= SUMMED_CHANNELS ? max(sums[i][c], other) : sums[i][c] + other;
            }
        }
    }
}

// What lies behind a finished block is taken to be like what was blended, which errs less than black.
void close_block()
{
    [[unroll]] for (uint i = 0; i < SAMPLES; i++) {
        [[unroll]] for (uint c = 0; c < SUMMED_CHANNELS; c++) {
            precise float scale = 1.0 / (1.0 - in_channel(c, transmittance[i] * (1.0 / OPEN)));
            sums[i][c] *= scale;
        }
        transmittance[i] = 0.0;
    }
}

bool block_is_finished()
{
    float clearest = 0.0;
    [[unroll]] for (uint i = 0; i < SAMPLES; i++)
        clearest = max(clearest, CLUSTERS == 1 ? transmittance[i] : earlier_transmittance[i]);
    return subgroupAll(clearest < (CLUSTERS == 1 ? FINISHED : FINISHED / OPEN));
}
