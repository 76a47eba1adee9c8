#include "renderer/frame/param_table.h"

#include <math.h>

#include "renderer/frame/request.h"

_Static_assert(PARAM_COUNT <= 64, "`given` has one bit for each parameter");

/* Beyond this, squares of lengths leave the range of the shaders' floats. */
#define LENGTH_LIMIT 1e15
#define PIXEL_LIMIT 1e9

#define PARAM(member) .name = #member, .offset = offsetof(struct frame_params, member)
#define FIELD(member) .name = #member, .offset = offsetof(struct light_fields, light.member)
#define WORDS(...) .words = ((const char *const[]){__VA_ARGS__, NULL})

#define ANY_TURN .kind = KIND_ANGLE, .min = -2 * M_PI, .max = 2 * M_PI
#define ANY_TILT .kind = KIND_ANGLE, .min = -1.57, .max = 1.57
#define ANY_LENGTH .kind = KIND_NUMBER, .above_min = true, .max = LENGTH_LIMIT
#define ANY_COORDINATE .min = -LENGTH_LIMIT, .max = LENGTH_LIMIT
#define ANY_POINT .kind = KIND_VECTOR, .size = 3, ANY_COORDINATE
#define ANY_DIRECTION .kind = KIND_DIRECTION, ANY_COORDINATE, WORDS("x", "-x", "y", "-y", "z", "-z")
#define LIGHT .group = "light", .relights = true
#define MATERIAL .group = "material", .relights = true

/* clang-format off */
const struct param param_table[PARAM_COUNT] = {
    [PARAM_SCENE] = {PARAM(scene), .kind = KIND_TEXT, .group = "scene",
        .default_note = "the first scene served, else `ellipsoid`",
        .help = "The scene's id."},
    [PARAM_WIDTH] = {PARAM(width), .kind = KIND_INTEGER, .min = 1, .max = FRAME_SIDE_LIMIT,
        .initial = "960", .group = "output",
        .default_note = "960; with `camera`, its width, scaled to `height` if that is given",
        .help = "Image width in pixels."},
    [PARAM_HEIGHT] = {PARAM(height), .kind = KIND_INTEGER, .min = 1, .max = FRAME_SIDE_LIMIT,
        .initial = "540", .group = "output",
        .default_note = "540; with `camera`, its height, scaled to `width` if that is given",
        .help = "Image height in pixels."},
    [PARAM_MODE] = {PARAM(mode), .kind = KIND_WORD, .numbered_words = MODE_BASE_COLOR + 1,
        WORDS("combined", "diffuse", "specular", "normals", "base_color", "captured", "depth",
              "alpha", "roughness", "metallic", "shadow"),
        .initial = "combined", .group = "view",
        .default_note = "`combined`; `captured` for a scene with no stored materials, unless a "
                        "light or material parameter is given",
        .help = "What to show: the lit scene, one of its terms or layers, or the colours as "
                "captured."},

    [PARAM_AZIMUTH] = {PARAM(azimuth), ANY_TURN, .initial = "-0.6", LIGHT,
        .help = "Where the main light stands round the up axis; 0 is where the eye is at yaw 0."},
    [PARAM_ELEVATION] = {PARAM(elevation), ANY_TILT, .initial = "0.5", LIGHT,
        .help = "The main light's angle above the horizon."},
    [PARAM_INTENSITY] = {PARAM(intensity), .kind = KIND_NUMBER, .max = 12, .initial = "3", LIGHT,
        .default_note = "3; 0 when `env` or `lights` is given and no parameter of the main "
                        "light is",
        .help = "The main light's irradiance on a surface that faces it."},
    [PARAM_LIGHT_COLOR] = {PARAM(light_color), .kind = KIND_COLOR, .initial = "ffffff", LIGHT,
        .help = "The main light's colour."},
    [PARAM_LIGHTS] = {PARAM(lights), .kind = KIND_LIGHTS, LIGHT,
        .help = "More lights: directional, point or spot."},
    [PARAM_ENV] = {PARAM(env), .kind = KIND_TEXT, LIGHT,
        .help = "The id of an environment map that lights the scene."},
    [PARAM_ENV_ROTATION] = {PARAM(env_rotation), ANY_TURN, .initial = "0", LIGHT,
        .help = "Turns the map round the up axis, the same way as azimuth."},
    [PARAM_ENV_INTENSITY] = {PARAM(env_intensity), .kind = KIND_NUMBER, .max = 100,
        .initial = "1", LIGHT,
        .help = "Multiplies the map's radiance."},
    [PARAM_SHADOWS] = {PARAM(shadows), .kind = KIND_BOOLEAN, .initial = "false", LIGHT,
        .help = "Cast shadows from the main light and from a map's sun."},
    [PARAM_SHADOW_RANGE] = {PARAM(shadow_range), ANY_LENGTH, LIGHT,
        .default_note = "the framed radius",
        .help = "Only splats this near the target cast shadows, so that a sky or ceiling does not."},
    [PARAM_GROUND] = {PARAM(ground), .kind = KIND_BOOLEAN, .initial = "false", LIGHT,
        .help = "Add a plane under the scene that shows only its shadow."},

    [PARAM_ROUGHNESS] = {PARAM(roughness), .kind = KIND_NUMBER, .min = 0.12, .max = 1,
        .initial = "0.4", MATERIAL, .default_note = "the scene's stored values, else 0.4",
        .help = "Perceptual roughness: low is polished, high is matte."},
    [PARAM_METALLIC] = {PARAM(metallic), .kind = KIND_NUMBER, .max = 1,
        .initial = "0", MATERIAL, .default_note = "the scene's stored values, else 0",
        .help = "From plastic or stone at 0 to metal at 1."},
    [PARAM_BASE_COLOR] = {PARAM(base_color), .kind = KIND_COLOR, MATERIAL,
        .default_note = "the scene's",
        .help = "Paints the whole scene in one colour."},
    [PARAM_SHADING] = {PARAM(shading), .kind = KIND_WORD, WORDS("splat", "pixel"),
        .initial = "pixel", MATERIAL, .default_note = "`splat` for `ellipsoid`, else `pixel`",
        .help = "Light each splat and then blend, or blend the materials and light each pixel."},

    [PARAM_YAW] = {PARAM(yaw), ANY_TURN, .initial = "0", .group = "view",
        .help = "Where the orbiting eye stands round the up axis."},
    [PARAM_PITCH] = {PARAM(pitch), ANY_TILT, .group = "view", .default_note = "frames the scene",
        .help = "The orbiting eye's angle above the target."},
    [PARAM_DISTANCE] = {PARAM(distance), ANY_LENGTH, .group = "view",
        .default_note = "frames the scene",
        .help = "From the orbiting eye to the target."},
    [PARAM_TARGET] = {PARAM(target), ANY_POINT, .group = "view",
        .default_note = "frames the scene",
        .help = "The point that the orbit looks at, in the file's coordinates."},
    [PARAM_FOV] = {PARAM(fov), .kind = KIND_ANGLE, .min = 0.001, .max = 3.13, .group = "view",
        .default_note = "frames the scene; with `camera`, that camera's",
        .help = "Vertical field of view."},
    [PARAM_CAMERA] = {PARAM(camera), .kind = KIND_INTEGER, .max = 1e9, .group = "camera",
        .help = "Look through one of the scene's cameras, counted from 0."},
    [PARAM_CAMERA_NAME] = {PARAM(camera_name), .kind = KIND_TEXT, .group = "camera",
        .help = "Look through the camera with this image name."},
    [PARAM_CAMERA_FILE] = {PARAM(camera_file), .kind = KIND_TEXT, .group = "camera",
        .default_note = "`cameras.json`, else `transforms.json`",
        .help = "Which camera file in the scene's folder to take cameras from."},
    [PARAM_POSE] = {PARAM(pose), .kind = KIND_POSE, ANY_COORDINATE, .group = "camera",
        .help = "A camera-to-world matrix in the file's coordinates."},
    [PARAM_AXES] = {PARAM(axes), .kind = KIND_WORD, WORDS("opencv", "opengl"),
        .initial = "opencv", .group = "camera",
        .help = "The pose's axes: right, down, forward (opencv) or right, up, back (opengl)."},
    [PARAM_FX] = {PARAM(fx), .kind = KIND_NUMBER, .above_min = true, .max = PIXEL_LIMIT,
        .group = "camera", .default_note = "from `fy`, `fov` or `camera`",
        .help = "Horizontal focal length, in pixels at the requested size."},
    [PARAM_FY] = {PARAM(fy), .kind = KIND_NUMBER, .above_min = true, .max = PIXEL_LIMIT,
        .group = "camera", .default_note = "from `fx`, `fov` or `camera`",
        .help = "Vertical focal length, in pixels at the requested size."},
    [PARAM_CX] = {PARAM(cx), .kind = KIND_NUMBER, .min = -PIXEL_LIMIT, .max = PIXEL_LIMIT,
        .group = "camera", .default_note = "from `camera`, else the image centre",
        .help = "The principal point, in pixels from the left edge."},
    [PARAM_CY] = {PARAM(cy), .kind = KIND_NUMBER, .min = -PIXEL_LIMIT, .max = PIXEL_LIMIT,
        .group = "camera", .default_note = "from `camera`, else the image centre",
        .help = "The principal point, in pixels from the top edge."},
    [PARAM_NEAR] = {PARAM(near), ANY_LENGTH, .group = "camera",
        .default_note = "0.2 with an Inria camera; else 1% of the framed radius, at most 0.2",
        .help = "Splats whose centres are nearer than this depth are not drawn."},
    [PARAM_UP] = {PARAM(up), ANY_DIRECTION, .group = "view",
        .default_note = "from the cameras, else the file's hint, else its format's habit",
        .help = "Which way is up in the file's coordinates."},

    [PARAM_TIME] = {PARAM(time), .kind = KIND_NUMBER, .max = 1, .initial = "0", .group = "shape",
        .help = "Turns the scene once about its up axis, and deforms the ellipsoid."},
    [PARAM_WRONG_NORMALS] = {PARAM(wrong_normals), .kind = KIND_BOOLEAN, .initial = "false",
        .group = "shape",
        .help = "Stretch normals like positions, to show that classic mistake."},
    [PARAM_SCALE] = {PARAM(scale), .kind = KIND_SCALE, .above_min = true, .max = 1e6,
        .initial = "1", .group = "shape",
        .help = "Stretches the scene about its centre, along the file's axes."},
    [PARAM_CROP] = {PARAM(crop), .kind = KIND_VECTOR, .size = 6, ANY_COORDINATE, .group = "shape",
        .help = "Keeps the splats whose centres are in a box: its least corner, then its greatest."},
    [PARAM_ANTIALIAS] = {PARAM(antialias), .kind = KIND_BOOLEAN, .group = "display",
        .default_note = "the file's flag",
        .help = "Apply the opacity compensation of antialiased training."},

    [PARAM_EXPOSURE] = {PARAM(exposure), .kind = KIND_NUMBER, .min = -16, .max = 16,
        .initial = "0", .group = "display",
        .help = "Brightens a lit picture by this many stops."},
    [PARAM_TONEMAP] = {PARAM(tonemap), .kind = KIND_WORD,
        WORDS("reinhard", "neutral", "agx", "aces", "none"),
        .initial = "reinhard", .group = "display",
        .help = "The curve that fits a lit picture's light to the display."},
    [PARAM_BACKGROUND] = {PARAM(background), .kind = KIND_BACKGROUND,
        WORDS("transparent", "env", "slate"), .group = "display",
        .default_note = "`slate` in modes 0 to 4; black in the others and in the float formats",
        .help = "What lies behind the scene."},
    [PARAM_SAMPLES] = {PARAM(samples), .kind = KIND_INTEGER, .min = 1, .max = 4, .initial = "1",
        .group = "display",
        .help = "Supersampling along each axis."},

    [PARAM_FORMAT] = {PARAM(format), .kind = KIND_WORD, WORDS("png", "jpeg", "exr", "npy"),
        .initial = "png", .group = "output",
        .help = "The file format; exr and npy hold linear floats with no exposure or tone curve."},
    [PARAM_QUALITY] = {PARAM(quality), .kind = KIND_INTEGER, .min = 1, .max = 100,
        .initial = "85", .group = "output",
        .help = "JPEG quality."},
    [PARAM_BITS] = {PARAM(bits), .kind = KIND_INTEGER, .min = 8, .max = 16, .step = 8,
        .initial = "8", .group = "output",
        .help = "Bits in each channel of a PNG."},
    [PARAM_COMPRESSION] = {PARAM(compression), .kind = KIND_WORD, WORDS("fast", "small"),
        .initial = "fast", .group = "output",
        .help = "Compress a PNG quickly on the GPU, or slowly and a little smaller."},
    [PARAM_FRAMES] = {PARAM(frames), .kind = KIND_INTEGER, .min = 1, .max = SWEEP_FRAME_LIMIT,
        .group = "output",
        .help = "The length of a sweep, in which any number or vector may be a range a..b."},
    [PARAM_FRAME] = {PARAM(frame), .kind = KIND_INTEGER, .max = SWEEP_FRAME_LIMIT - 1,
        .group = "output",
        .help = "Return only this frame of the sweep, counted from 0."},
};

const struct param light_table[FIELD_COUNT] = {
    [FIELD_TYPE] = {FIELD(type), .kind = KIND_WORD, WORDS("directional", "point", "spot"),
        .help = "The kind of light; required."},
    [FIELD_POSITION] = {FIELD(position), ANY_POINT,
        .help = "Where a point or spot light stands, in the file's coordinates; required."},
    [FIELD_DIRECTION] = {FIELD(direction), ANY_DIRECTION,
        .help = "In the file's coordinates: towards a directional light, or the way a spot shines."},
    [FIELD_TARGET] = {.name = "target", .offset = offsetof(struct light_fields, target), ANY_POINT,
        .help = "The point that a spot shines at, in place of direction."},
    [FIELD_AZIMUTH] = {FIELD(azimuth), ANY_TURN, .initial = "0",
        .help = "Places a directional light like the main one, in place of direction."},
    [FIELD_ELEVATION] = {FIELD(elevation), ANY_TILT, .initial = "0",
        .help = "Goes with azimuth."},
    [FIELD_COLOR] = {FIELD(color), .kind = KIND_COLOR, .initial = "ffffff",
        .help = "The light's colour."},
    [FIELD_INTENSITY] = {FIELD(intensity), .kind = KIND_NUMBER, .max = 1e12, .initial = "3",
        .help = "Irradiance on a surface that faces the light; for a point or spot, at distance 1."},
    [FIELD_INNER_ANGLE] = {FIELD(inner_angle), .kind = KIND_ANGLE, .max = M_PI / 2,
        .default_note = "three quarters of `outer_angle`",
        .help = "A spot gives its full light within this angle of its axis."},
    [FIELD_OUTER_ANGLE] = {FIELD(outer_angle), .kind = KIND_ANGLE, .above_min = true,
        .max = M_PI / 2, .initial = "45deg",
        .help = "A spot gives no light beyond this angle from its axis."},
};
/* clang-format on */
