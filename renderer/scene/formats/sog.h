/* PlayCanvas's SOG: a meta.json and lossless WebP images, loose in a folder or in a ZIP archive. */
#pragma once

#include "renderer/scene/formats/document.h"
#include "renderer/scene/formats/format.h"

enum sog_image_role {
    SOG_MEANS_LOW,
    SOG_MEANS_HIGH,
    SOG_SCALES,
    SOG_ROTATIONS,
    SOG_COLORS,
    SOG_CENTROIDS,
    SOG_LABELS,
    SOG_IMAGE_COUNT
};

/* Where the images come from. */
struct sog_folder {
    const void *context;
    /* Refuses a file longer than `limit`. */
    bool (*load)(const void *context, const char *name, uint64_t limit, struct bytes *out,
                 struct error *err);
};

struct sog_image {
    const char *name; /* NULL if the scene has no such image */
    uint32_t width, height;
    struct bytes stored;
    uint8_t (*pixels)[4];
};

/* Decodes the named images of a scene of `count` splats. Free them whatever the result. */
bool sog_images_load(struct sog_image images[SOG_IMAGE_COUNT], const struct sog_folder *folder,
                     uint32_t count, struct error *err);
void sog_images_free(struct sog_image images[SOG_IMAGE_COUNT]);
/* The most memory that their pixels take. */
uint64_t sog_images_size(uint32_t count);

/* What meta.json alone tells. Where it leaves the degree to the images, that is the highest. */
bool sog_read_header(const json_t *meta, struct splat_header *header, struct error *err);
bool sog_read(const json_t *meta, const struct sog_folder *folder, const struct splat_sink *sink,
              struct error *err);
bool sog_loose_read(const struct scene_input *input, const json_t *meta, struct error *err);
/* The finest level of a streamed scene, from its lod-meta.json. */
bool sog_stream_read(const struct scene_input *input, const json_t *index, struct error *err);
