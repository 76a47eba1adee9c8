// From a splat in the scene to its ellipse on the screen.

const bool ORTHOGRAPHIC = (VARIANT & RASTER_ORTHOGRAPHIC) != 0;

#include "shaders/raster/warp.glsl"

// A splat as the camera sees it.
struct Seen {
    Words planes;
    uint index; // in its chunk
    uint id;
    vec3 from_eye; // in scene space
    vec3 position; // in view space, warped if the lens asks for it
    Shape shape;
    mat3 axes; // in view space, one deviation long
};

vec3 from_eye(vec3 position)
{
    precise vec3 offset = (position - args.view.eye) - args.view.eye_remainder;
    return offset;
}

vec2 to_screen(vec3 position)
{
    return args.view.focal * (ORTHOGRAPHIC ? position.xy : position.xy / position.z) +
           args.view.principal;
}

bool is_outside_crop(vec3 low, vec3 high)
{
    return any(lessThan(high, args.view.crop_low)) || any(greaterThan(low, args.view.crop_high));
}

// Returns false if the splat is not drawn, wherever on the screen it may fall.
bool see_splat(Words planes, uint index, uint id, out Seen s)
{
    vec3 stored = splat_position(planes, index);
    s.planes = planes;
    s.index = index;
    s.id = id;
    s.from_eye = from_eye(stored);
    s.position = args.view.view_from_scene * s.from_eye;
    s.shape = splat_shape(planes, index);
    s.axes = args.view.view_from_scene * s.shape.rotation;
    [[unroll]] for (uint i = 0; i < 3; i++)
        s.axes[i] *= s.shape.scale[i];
    if ((VARIANT & RASTER_WARPED) != 0)
        warp_for_pinhole(s.position, s.axes);
    return s.position.z > args.view.near && !is_outside_crop(stored, stored);
}

// How far each of the splat's axes moves it across the screen, and down it, at the given slope.
void screen_rows(Seen s, vec2 slope, out vec3 x_row, out vec3 y_row)
{
    mat3 rows = transpose(s.axes);
    vec2 scale = ORTHOGRAPHIC ? args.view.focal : args.view.focal / s.position.z;
    x_row = scale.x * (ORTHOGRAPHIC ? rows[0] : rows[0] - slope.x * rows[2]);
    y_row = scale.y * (ORTHOGRAPHIC ? rows[1] : rows[1] - slope.y * rows[2]);
}

vec2 clamped_slope(Seen s)
{
    return clamp(s.position.xy / s.position.z, args.view.least_slope, args.view.greatest_slope);
}

Ellipse project_gaussian(Seen s)
{
    vec3 x_row, y_row;
    screen_rows(s, clamped_slope(s), x_row, y_row);
    float kept;
    Ellipse e = ellipse_from_rows(to_screen(s.position), x_row, y_row, args.view.dilation, kept);
    e.peak = log2(max(s.shape.opacity, 1e-6));
    if (args.view.antialias != 0)
        e.peak += 0.5 * log2(max(kept, 2.5e-5));
    return e;
}
