/* One row defines a parameter for the query, JSON, the command line, OpenAPI, the client's
 * controls and the manual. */
#pragma once

#include <stddef.h>

#include "renderer/params/params.h"

/* How much an object may be enlarged or shrunk. Shaders hold the squares of such factors. */
#define FACTOR_LIMIT 1e6

enum param_kind {
    KIND_INTEGER,    /* int */
    KIND_NUMBER,     /* double */
    KIND_ANGLE,      /* double, in radians */
    KIND_VECTOR,     /* double[size] */
    KIND_SCALE,      /* double[3], from one number or three */
    KIND_SIZE,       /* double[2], from one number or two, which may be angles */
    KIND_POSE,       /* double[12], from 12 numbers or 16 */
    KIND_MATRIX,     /* double[12], likewise, of any affine map that has an inverse */
    KIND_DIRECTION,  /* double[3], from a vector or the name of an axis */
    KIND_BOOLEAN,    /* bool */
    KIND_WORD,       /* int: an index into `words` */
    KIND_COLOR,      /* struct srgb8 */
    KIND_BACKGROUND, /* struct background */
    KIND_TEXT,       /* char[ID_SIZE] */
    KIND_LIGHTS,     /* struct extra_lights */
    KIND_OBJECTS,    /* struct objects */
    KIND_LAYERS,     /* uint32_t: a bit for each word of `mode` */
    KIND_KEYS,       /* none: the request holds them */
};

struct param {
    const char *name;
    size_t offset; /* of the value in its struct */
    enum param_kind kind;
    unsigned size;            /* KIND_VECTOR: how many numbers; a list: its most members */
    double min, max;          /* of each number */
    double step;              /* KIND_INTEGER: only multiples of this, unless 0 */
    const char *const *words; /* ends with NULL */
    const char *initial;      /* the default as a request would write it, or NULL */
    const char *default_note; /* where the default depends on the scene or on other parameters */
    const char *group;        /* scene, view, light, material, camera, shape, display or output */
    const char *help;
    unsigned numbered_words; /* this many of the first words are also known by their index */
    bool above_min;          /* `min` itself is refused */
    bool may_be_short;       /* KIND_VECTOR: numbers left out at its end are 0 */
    bool wraps;              /* an angle whose range in a sweep may pass a full turn */
    bool relights;           /* naming it asks for a lit picture of a capture */
};

/* Indexed by enum param_id. */
extern const struct param param_table[PARAM_COUNT];

/* A light as a member of `lights` writes it. */
struct light_fields {
    struct extra_light light;
    double target[3];
};

enum light_field {
    FIELD_TYPE,
    FIELD_POSITION,
    FIELD_DIRECTION,
    FIELD_TARGET,
    FIELD_AZIMUTH,
    FIELD_ELEVATION,
    FIELD_COLOR,
    FIELD_INTENSITY,
    FIELD_INNER_ANGLE,
    FIELD_OUTER_ANGLE,
    FIELD_SIZE,
    FIELD_SHADOWS,
    FIELD_COUNT,
};

/* Indexed by enum light_field; offsets are into struct light_fields. */
extern const struct param light_table[FIELD_COUNT];

/* Likewise for `objects`. */
struct object_fields {
    struct object object; /* first, so that it alone can be the record of the other rows */
    char scene[ID_SIZE];
};

/* Indexed by enum object_field. */
extern const struct param object_table[OBJECT_FIELD_COUNT];

/* The row with exactly this name. Where there is none, the error suggests the nearest. */
const struct param *param_find(const struct param *table, size_t count, const char *name,
                               size_t name_size, struct error *err);

/* Each parameter's `initial`, with none given. */
const struct frame_params *frame_params_initial(void);
