// A splat on the screen. At (x, y) from its centre, log2 alpha = peak - (a x + b y)^2 - (c y)^2.
// Unlike the usual conic, these squares lose no digits along a long thin splat.

struct Ellipse {
    vec2 centre;
    float a, b, c;
    float peak;
};

// What lies beside the ellipse in a splat's record; its meaning depends on the layer.
struct Record {
    Ellipse ellipse;
    uvec2 payload;
};

void store_record(uint id, Record r)
{
    Ellipse e = r.ellipse;
    args.records.at[2 * id] = pack_quad(floatBitsToUint(vec4(e.centre, e.a, e.b)));
    args.records.at[2 * id + 1] = pack_quad(uvec4(floatBitsToUint(vec2(e.c, e.peak)), r.payload));
}

Record load_record(uint id)
{
    vec4 first = uintBitsToFloat(unpack_quad(args.records.at[2 * id]));
    uvec4 second = unpack_quad(args.records.at[2 * id + 1]);
    return Record(Ellipse(first.xy, first.z, first.w, uintBitsToFloat(second.x),
                          uintBitsToFloat(second.y)),
                  second.zw);
}

// The covariance is the rows' Gram matrix plus `dilation` on the diagonal. `kept` is the ratio of
// its determinant before and after that addition.
Ellipse ellipse_from_rows(vec2 centre, vec3 x_row, vec3 y_row, float dilation, out float kept)
{
    const float SCALE = sqrt(0.5 * LOG2_E);
    float yy = dot(y_row, y_row) + dilation;
    float inverse_height = inversesqrt(yy);
    // Determinants are held divided by yy, which keeps huge splats within a float's range.
    vec3 area = cross(x_row, y_row * inverse_height);
    float before = dot(area, area);
    float after = before + dilation * (dot(x_row, x_row) / yy + 1.0);
    kept = before / after;
    float a = SCALE * inversesqrt(after);
    return Ellipse(centre, a, -a * dot(x_row, y_row) / yy, SCALE * inverse_height, 0.0);
}

// Half the size of the box outside which alpha counts as zero.
vec2 ellipse_extent(Ellipse e)
{
    float height = sqrt(e.peak - LOG2_LEAST_ALPHA) / e.c;
    return vec2(height * length(vec2(e.b, e.c)) / e.a, height);
}

// Which of 4x4 square cells the ellipse reaches, as bit 4 y + x; only `rows` of them are tried. A
// cell counts from its first sample's centre to its last one's, and `margin` beyond.
uint cells_reached(Ellipse e, vec2 corner, float side, float margin, uint rows)
{
    float radius_squared = e.peak - LOG2_LEAST_ALPHA;
    float height = sqrt(radius_squared) / e.c;
    float rightmost_y = -e.b * height * inversesqrt(e.b * e.b + e.c * e.c);
    vec2 start = corner + (0.5 - margin) - e.centre;
    float span = side - 1.0 + 2.0 * margin;
    float cells_per_unit = 1.0 / (e.a * side);
    uint mask = 0;
    [[unroll]] for (uint row = 0; row < 4; row++) {
        if (row >= rows)
            break;
        float top = max(start.y + row * side, -height);
        float bottom = min(start.y + row * side + span, height);
        // Where in this row of cells the ellipse goes farthest left, and right.
        vec2 y = min(max(vec2(-rightmost_y, rightmost_y), top), bottom);
        vec2 half_chord = sqrt(max(radius_squared - (e.c * e.c) * y * y, 0.0));
        float left = (-e.b * y.x - half_chord.x) * cells_per_unit - (start.x + span) / side;
        float right = (-e.b * y.y + half_chord.y) * cells_per_unit - start.x / side;
        uint first = uint(ceil(clamp(left, 0.0, 4.0)));
        uint end = uint(clamp(right + 1.0, 0.0, 4.0));
        uint columns = (0xfu << first) & ~(0xfu << end) & 0xfu;
        mask |= top <= bottom ? columns << 4 * row : 0;
    }
    return mask;
}
