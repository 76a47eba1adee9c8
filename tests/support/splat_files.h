/* Writes splats in each file format, from its layout and with no code of the readers'. The caller
 * frees every result. A fourth band of harmonics is written as a constant. */
#pragma once

#include <jansson.h>

#include "renderer/base/bytes.h"
#include "renderer/scene/splat.h"

struct splat_list {
    struct splat *items;
    uint32_t count;
    unsigned degree; /* as stored: up to 4 */
};

/* Centres within 1 of the origin, deviations from e^-6 to e^-2, unit quaternions, colours within
 * 0 to 1 and harmonics within 0.5 of zero. */
struct splat_list random_splats(uint32_t count, unsigned degree, uint64_t seed);
float stored_harmonic(const struct splat *splat, unsigned k, unsigned channel);

void put_bytes(struct bytes *file, const void *data, size_t size);
void put_text(struct bytes *file, const char *format, ...) PRINTF_LIKE(2);
void put_u32(struct bytes *file, uint32_t value);
/* `value` as a share of the way from `low` to `high`, rounded to 0..largest. */
uint32_t quantise(double value, double low, double high, uint32_t largest);
/* Gives the slot of the largest component, and the others in order with that one made positive. */
unsigned smallest_three(const float quaternion[4], float three[3]);
/* Replaces the first occurrence, which must exist. */
void replace_text(struct bytes *file, const char *before, const char *after);

#define PLY_SHAPE "opacity scale_*3 rot_*4"
#define PLY_PLAIN "x y z f_dc_*3 " PLY_SHAPE
#define PLY_INRIA "x y z nx ny nz f_dc_*3 f_rest_*45 " PLY_SHAPE

struct ply_recipe {
    /* Words of the form [TYPE:]NAME[*COUNT][=CONSTANT]; `a_*2` is `a_0 a_1`. The types are uchar,
     * short, double, list and, by default, float. Names that no splat has are written as zero. */
    const char *properties;
    const char *format;   /* little-endian if NULL */
    const char *line_end; /* LF if NULL */
    const char *comments; /* whole lines */
    bool faces_before, faces_after;
    /* May change the value that is about to be written. */
    void (*adjust)(const void *context, const struct splat *splat, const char *name, double *value);
    const void *context;
};

struct bytes write_ply(const struct splat_list *splats, const struct ply_recipe *recipe);
struct bytes write_compressed_ply(const struct splat_list *splats, bool color_ranges);
struct bytes write_dot_splat(const struct splat_list *splats);

struct spz_recipe {
    unsigned version;
    bool bare; /* without the gzip layer */
    uint8_t flags;
    uint32_t axes; /* the coordinate system's code, if not 0 */
};

struct bytes write_spz(const struct splat_list *splats, struct spz_recipe recipe);
struct bytes gzip_bytes(const struct bytes *plain);

struct named_file {
    char name[64];
    struct bytes content;
};

struct file_set {
    struct named_file files[24]; /* the first is the one to open */
    size_t count;
};

struct sog_recipe {
    unsigned version;
    bool rotations_in_alpha;
    const char *model;
};

/* The palette holds the first 4,096 splats' harmonics, and later splats reuse them in turn. */
struct file_set write_sog(const struct splat_list *splats, struct sog_recipe recipe);
struct bytes zip_files(const struct file_set *set, const char *folder, bool deflated);
void file_set_free(struct file_set *set);

struct gltf_file {
    json_t *root;
    struct bytes data;
};

enum gltf_storage { GLTF_FLOATS, GLTF_INTERLEAVED, GLTF_QUANTISED, GLTF_EARLY_DRAFT, GLTF_SPZ };

/* Adds a mesh of one primitive, and a node for it to the scene. Returns the node. */
json_t *gltf_add(struct gltf_file *gltf, const struct splat_list *splats,
                 enum gltf_storage storage);
/* Both free `gltf`. With no `uri`, the text holds the data in base64. */
struct bytes write_glb(struct gltf_file *gltf);
struct file_set write_gltf(struct gltf_file *gltf, const char *uri, const char *data_name);
