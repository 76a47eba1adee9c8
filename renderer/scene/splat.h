/* What every file format decodes to. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#include "renderer/base/error.h"
#include "renderer/camera/camera.h"
#include "renderer/scene/notices.h"

enum { SPLAT_LIMIT = 50000000, SH_DEGREE_LIMIT = 3, SH_REST_LIMIT = 15 };

#define SH_C0 0.28209479177387814F

/* Coefficients a channel has beyond the constant one. */
static inline unsigned sh_rest_count(unsigned degree)
{
    return (degree + 1) * (degree + 1) - 1;
}

/* One channel of the display colour, without the higher bands. It may lie outside 0 to 1. */
static inline float color_of_dc(float dc)
{
    return 0.5F + SH_C0 * dc;
}

static inline float clamped_color_of_dc(float dc)
{
    return fminf(fmaxf(color_of_dc(dc), 0), 1);
}

struct splat {
    float position[3]; /* from the header's origin, on the file's axes */
    float scale[3];    /* standard deviations */
    float rotation[4]; /* w, x, y, z, of any length */
    float opacity;
    float dc[3];                /* display colour is 0.5 + SH_C0 dc + the higher bands */
    float sh[SH_REST_LIMIT][3]; /* only the header's degree is set */
    /* Set only where the header says that they are stored. */
    float base_color[3]; /* linear */
    float roughness;     /* perceptual */
    float metallic;
    float normal[3]; /* of any length */
};

/* What becomes of a splat whose normal points away from the eye, outside `mode=captured`. */
enum splat_facing { FACING_TURNED, FACING_KEPT, FACING_CULLED };

struct splat_header {
    const char *format; /* static text, such as "ply" */
    uint32_t count;
    unsigned sh_degree;
    double origin[3];         /* not zero where floats could not hold the file's positions */
    double up[3];             /* the file's hint, else its format's habit */
    bool up_is_stated;        /* it is the file's hint */
    bool surfels;             /* flat in the first two axes, and drawn by ray intersection */
    bool linear_color;        /* harmonics give linear light, not display values */
    bool antialiased;         /* trained with opacity compensation */
    float antialias_variance; /* px^2 that such training added; 0.3 unless the file tells */
    bool has_normals;
    enum splat_facing facing;
    bool has_materials;
    const char *material_note; /* static text: the dialect and what was used of it; or NULL */
    uint32_t notices;          /* a notice_bit() for each */
    bool from_nerfstudio;      /* which moves a scene away from its data set's cameras */
    bool has_camera;           /* the file holds the one camera that it was made from */
    struct camera camera;      /* with no name */
};

/* Takes splats as they are decoded, so that no reader holds a whole scene at full precision. */
struct splat_sink {
    void *context;
    /* Called once, when the count has been checked against the file's size and SPLAT_LIMIT. */
    bool (*begin)(void *context, const struct splat_header *header, struct error *err);
    /* Called from several threads at once, in any order, once for each splat. Values may be NaN or
     * infinite: the sink drops those. */
    void (*put)(void *context, uint32_t first, const struct splat *splats, uint32_t count);
    /* A reader that must unpack the file first calls this before it does, with the bytes that it
     * will hold and a header whose degree may be too high. May be NULL. */
    bool (*expect)(void *context, const struct splat_header *header, uint64_t unpacked_bytes,
                   struct error *err);
    /* One that must parse a text to find the header calls this before that, whenever the bytes that
     * it holds are about to change. May be NULL. */
    bool (*expect_text)(void *context, uint64_t bytes, struct error *err);
};

static inline bool splat_sink_expect(const struct splat_sink *sink,
                                     const struct splat_header *header, uint64_t unpacked_bytes,
                                     struct error *err)
{
    return !sink->expect || sink->expect(sink->context, header, unpacked_bytes, err);
}
