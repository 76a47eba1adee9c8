/* Frame parameters: one set of names for the query, JSON and the command line. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "renderer/base/error.h"
#include "renderer/base/geometry.h"
#include "renderer/params/objects.h"
#include "shaders/layout/choices.h"
#include "shaders/layout/lens.h"

enum { ID_SIZE = 1024, EXTRA_LIGHT_LIMIT = 8, FRAME_SIDE_LIMIT = 8192 };
enum { MODE_LIMIT = 32 }; /* a bit each in `layers` */

/* The widest distant light: 60 degrees. A wider one is a map. */
#define LIGHT_ANGLE_LIMIT 1.0472

/* As `env`, the light that was fitted to the scene. The renderer supplies its map. */
#define ENV_CAPTURED "captured"

enum param_id {
    PARAM_SCENE,
    PARAM_WIDTH,
    PARAM_HEIGHT,
    PARAM_MODE,
    PARAM_NORMAL_SPACE,
    PARAM_AZIMUTH,
    PARAM_ELEVATION,
    PARAM_INTENSITY,
    PARAM_LIGHT_COLOR,
    PARAM_LIGHT_SIZE,
    PARAM_LIGHTS,
    PARAM_ENV,
    PARAM_ENV_ROTATION,
    PARAM_ENV_INTENSITY,
    PARAM_SHADOWS,
    PARAM_BOUNCES,
    PARAM_SHADOW_RANGE,
    PARAM_GROUND,
    PARAM_GROUND_HEIGHT,
    PARAM_GROUND_OPACITY,
    PARAM_ROUGHNESS,
    PARAM_METALLIC,
    PARAM_SPECULAR,
    PARAM_BASE_COLOR,
    PARAM_ALBEDO_SCALE,
    PARAM_DELIGHT,
    PARAM_SHADING,
    PARAM_YAW,
    PARAM_PITCH,
    PARAM_DISTANCE,
    PARAM_TARGET,
    PARAM_FOV,
    PARAM_CAMERA,
    PARAM_CAMERA_NAME,
    PARAM_CAMERA_FILE,
    PARAM_POSE,
    PARAM_AXES,
    PARAM_FX,
    PARAM_FY,
    PARAM_CX,
    PARAM_CY,
    PARAM_LENS,
    PARAM_DISTORTION,
    PARAM_NEAR,
    PARAM_UP,
    PARAM_TIME,
    PARAM_WRONG_NORMALS,
    PARAM_SCALE,
    PARAM_CROP,
    PARAM_OBJECTS,
    PARAM_ANTIALIAS,
    PARAM_EXPOSURE,
    PARAM_TONEMAP,
    PARAM_BACKGROUND,
    PARAM_SAMPLES,
    PARAM_FORMAT,
    PARAM_QUALITY,
    PARAM_BITS,
    PARAM_COMPRESSION,
    PARAM_LAYERS,
    PARAM_DTYPE,
    PARAM_KEYS,
    PARAM_FRAMES,
    PARAM_FRAME,
    PARAM_COUNT,
};

enum shading { SHADING_SPLAT, SHADING_PIXEL };
enum camera_axes { AXES_OPENCV, AXES_OPENGL };
enum image_format { FORMAT_PNG, FORMAT_JPEG, FORMAT_EXR, FORMAT_NPY, FORMAT_NPZ };
enum dtype { DTYPE_FLOAT32, DTYPE_FLOAT16, DTYPE_UINT8 };
enum compression { COMPRESSION_FAST, COMPRESSION_SMALL };

struct background {
    int kind; /* BACKGROUND_* */
    struct srgb8 color;
};

/* In the file's coordinates. */
struct extra_light {
    int type;            /* LIGHT_* */
    double position[3];  /* all but directional */
    double direction[3]; /* towards a directional light, or the way a lamp shines */
    struct srgb8 color;
    double intensity;                /* irradiance on a facing surface; for a lamp, at distance 1 */
    double inner_angle, outer_angle; /* spot: half-angles of full light and of none */
    double size[2]; /* area: its sides; else the first is its width, an angle if directional */
    bool shadows;
    bool by_angles; /* directional: frame_resolve() sets `direction` from the two angles below */
    double azimuth, elevation;
};

struct extra_lights {
    int count;
    struct extra_light items[EXTRA_LIGHT_LIMIT];
};

struct frame_params {
    bool given[PARAM_COUNT];  /* whether the request named it */
    bool pinned[PARAM_COUNT]; /* whether the scene has a default of its own for it */
    char scene[ID_SIZE];
    int width, height;
    int mode;         /* MODE_* */
    int normal_space; /* NORMAL_SPACE_* */

    double azimuth, elevation, intensity, light_size;
    struct srgb8 light_color;
    struct extra_lights lights;
    char env[ID_SIZE];
    double env_rotation, env_intensity;
    bool shadows, ground;
    int bounces;
    double shadow_range, ground_height, ground_opacity;

    double roughness, metallic, specular; /* where not given, a scene's stored values win */
    struct srgb8 base_color;              /* used only where given */
    double albedo_scale[3], delight;
    int shading;

    double yaw, pitch, distance, target[3], fov;
    int camera;
    char camera_name[ID_SIZE], camera_file[ID_SIZE];
    double pose[12];
    int axes;
    double fx, fy, cx, cy, near;
    int lens; /* LENS_* */
    double distortion[DISTORTION_LIMIT];

    double up[3], time, scale[3];
    bool wrong_normals, antialias;
    double crop[6]; /* used only where given */

    double exposure;
    int tonemap; /* TONEMAP_* */
    struct background background;
    int samples;
    int format, quality, bits, compression;
    uint32_t layers; /* a bit for each MODE_* */
    int dtype;
    int frames, frame;

    struct objects objects; /* last, since it is large and seldom used */
};

/* Several times as quick as an assignment, which counts on the path of a frame. */
static inline void frame_params_copy(struct frame_params *to, const struct frame_params *from)
{
    memcpy(to, from, offsetof(struct frame_params, objects));
    objects_copy(&to->objects, &from->objects);
}

static inline bool param_given(const struct frame_params *params, enum param_id id)
{
    return params->given[id];
}

static inline bool format_is_array(int format)
{
    return format == FORMAT_NPY || format == FORMAT_NPZ;
}

/* Linear numbers, as against a picture for display. `mode` must be resolved. */
static inline bool params_ask_for_floats(const struct frame_params *params)
{
    if (!format_is_array(params->format))
        return params->format == FORMAT_EXR;
    return params->dtype != DTYPE_UINT8 || params->mode == MODE_DEPTH ||
           params->mode == MODE_MEDIAN_DEPTH;
}
