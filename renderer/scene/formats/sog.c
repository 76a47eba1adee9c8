#include "renderer/scene/formats/sog.h"

#include "renderer/base/numbers.h"
#include "renderer/scene/formats/batch.h"
#include "renderer/scene/formats/decode.h"

enum { PALETTE_COLUMNS = 64 };

/* Each table gives the final value of a byte, whichever way the version defines it. */
struct layout {
    uint64_t version;
    struct sog_image images[SOG_IMAGE_COUNT];
    double means_low[3], means_high[3];
    float scale[3][256], color[4][256], harmonic[1][256]; /* by channel; opacity is the fourth */
    unsigned stored_rest, drawn_rest;
};

static void decode_rotation(const struct layout *layout, size_t index, float wxyz[4])
{
    const struct sog_image *images = layout->images;
    float three[3];
    if (layout->version < 3) {
        const uint8_t *pixel = images[SOG_ROTATIONS].pixels[index];
        for (int i = 0; i < 3; i++)
            three[i] = ((float)pixel[i] - 127.5F) * (float)(M_SQRT2 / 255);
        quaternion_of_three(three, pixel[3] & 3, wxyz);
        if (pixel[3] < 252)
            wxyz[0] = NAN;
        return;
    }
    /* A rotation vector. With no image of its own, it is in the alpha of the first three. */
    for (int i = 0; i < 3; i++) {
        int byte = images[SOG_ROTATIONS].name ? images[SOG_ROTATIONS].pixels[index][i]
                                              : images[i].pixels[index][3];
        three[i] = (float)(byte - 128) * (1.0F / 127);
    }
    float length = sqrtf(three[0] * three[0] + three[1] * three[1] + three[2] * three[2]);
    float sine = sinf(length * (float)M_PI_2);
    wxyz[0] = cosf(length * (float)M_PI_2);
    for (int i = 0; i < 3; i++)
        wxyz[i + 1] = length > 0 ? three[i] * (sine / length) : 0;
}

static bool decode_harmonics(const struct layout *layout, size_t index, struct splat *splat,
                             struct error *err)
{
    const struct sog_image *centroids = &layout->images[SOG_CENTROIDS];
    size_t label = load_u32(layout->images[SOG_LABELS].pixels[index]) &
                   (layout->version < 3 ? 0xFFFF : 0xFFFFFF);
    if (label >= (size_t)centroids->height * PALETTE_COLUMNS)
        return unreadable(err, "splat %zu uses entry %zu of a smaller palette of harmonics", index,
                          label);
    const uint8_t *pixel = centroids->pixels[label * layout->stored_rest];
    for (unsigned k = 0; k < layout->drawn_rest; k++, pixel += 4) {
        splat->sh[k][0] = layout->harmonic[0][pixel[0]];
        splat->sh[k][1] = layout->harmonic[0][pixel[1]];
        splat->sh[k][2] = layout->harmonic[0][pixel[2]];
    }
    return true;
}

static bool decode(const void *context, struct batch *batch, struct error *err)
{
    const struct layout *layout = context;
    const struct sog_image *images = layout->images;
    struct splat *splat = batch->splats;
    for (size_t index = batch->first; index < batch->first + batch->count; index++, splat++) {
        for (int i = 0; i < 3; i++) {
            int code = images[SOG_MEANS_LOW].pixels[index][i] +
                       256 * images[SOG_MEANS_HIGH].pixels[index][i];
            double value = layout->means_low[i] +
                           (layout->means_high[i] - layout->means_low[i]) * (code * (1.0 / 65535));
            splat->position[i] = (float)copysign(exp(fabs(value)) - 1, value);
            splat->scale[i] = layout->scale[i][images[SOG_SCALES].pixels[index][i]];
            splat->dc[i] = layout->color[i][images[SOG_COLORS].pixels[index][i]];
        }
        splat->opacity = layout->color[3][images[SOG_COLORS].pixels[index][3]];
        decode_rotation(layout, index, splat->rotation);
        if (layout->drawn_rest > 0 && !decode_harmonics(layout, index, splat, err))
            return false;
    }
    return true;
}

static bool read_range(const json_t *meta, const char *key, size_t channels, double *low,
                       double *high, struct error *err)
{
    const json_t *mins = json_object_get(json_object_get(meta, key), "mins");
    const json_t *maxs = json_object_get(json_object_get(meta, key), "maxs");
    *low = json_number_value(mins);
    *high = json_number_value(maxs);
    return (channels == 1 && json_is_number(mins) && json_is_number(maxs)) ||
           (document_numbers(mins, channels, low) && document_numbers(maxs, channels, high)) ||
           unreadable(err, "%s.mins and %s.maxs of meta.json must have %zu numbers", key, key,
                      channels);
}

static bool read_ranges(const json_t *meta, const char *key, size_t channels, float (*tables)[256],
                        struct error *err)
{
    double low[4];
    double high[4];
    if (!read_range(meta, key, channels, low, high, err))
        return false;
    for (size_t channel = 0; channel < channels; channel++)
        for (int byte = 0; byte < 256; byte++)
            tables[channel][byte] =
                (float)(low[channel] + (high[channel] - low[channel]) * byte / 255);
    return true;
}

static bool read_codebook(const json_t *meta, const char *key, size_t channels,
                          float (*tables)[256], struct error *err)
{
    const json_t *codebook = json_object_get(json_object_get(meta, key), "codebook");
    float *table = tables[0];
    for (size_t byte = 0; byte < 256; byte++) {
        const json_t *entry = json_array_get(codebook, byte);
        if (!json_is_number(entry) && !(byte == 0 && json_is_null(entry)))
            return unreadable(err, "%s.codebook of meta.json must have 256 numbers", key);
        table[byte] = (float)json_number_value(entry);
    }
    if (json_is_null(json_array_get(codebook, 0))) /* as some old writers left it */
        table[0] = table[1] + (table[1] - table[255]) / 255;
    for (size_t channel = 1; channel < channels; channel++)
        memcpy(tables[channel], table, sizeof *tables);
    return true;
}

static bool read_tables(struct layout *layout, const json_t *meta, struct error *err)
{
    bool (*read)(const json_t *, const char *, size_t, float(*)[256], struct error *) =
        layout->version == 1 ? read_ranges : read_codebook;
    if (!read_range(meta, "means", 3, layout->means_low, layout->means_high, err) ||
        !read(meta, "scales", 3, layout->scale, err) || !read(meta, "sh0", 4, layout->color, err) ||
        (layout->images[SOG_LABELS].name && !read(meta, "shN", 1, layout->harmonic, err)))
        return false;
    for (int byte = 0; byte < 256; byte++) {
        for (int i = 0; i < 3; i++)
            layout->scale[i][byte] = expf(layout->scale[i][byte]);
        float *opacity = &layout->color[3][byte];
        if (layout->version == 1)
            *opacity = sigmoid(*opacity);
        else
            *opacity = layout->version == 2 ? (float)byte / 255
                                            : at_most_one((float)(byte * byte) / (204 * 204));
    }
    return true;
}

static bool read_names(struct layout *layout, const json_t *meta, struct error *err)
{
    static const struct {
        const char *key;
        size_t position;
    } places[SOG_IMAGE_COUNT] = {{"means", 0}, {"means", 1}, {"scales", 0}, {"quats", 0},
                                 {"sh0", 0},   {"shN", 0},   {"shN", 1}};
    for (int role = 0; role < SOG_IMAGE_COUNT; role++) {
        const json_t *part = json_object_get(meta, places[role].key);
        bool optional = role >= SOG_CENTROIDS || (role == SOG_ROTATIONS && layout->version == 3);
        if (optional && !json_is_object(part))
            continue;
        layout->images[role].name = json_string_value(
            json_array_get(json_object_get(part, "files"), places[role].position));
        if (!layout->images[role].name)
            return unreadable(err, "%s.files of meta.json lacks an image's name", places[role].key);
    }
    return true;
}

static bool read_version(const json_t *meta, uint64_t *version, struct error *err)
{
    *version = 1;
    return (document_count(json_object_get(meta, "version"), true, version) && *version >= 1 &&
            *version <= 3) ||
           unreadable(err, "this is an unknown version of SOG; versions 1 to 3 can be read");
}

static bool read_count(const json_t *meta, uint64_t version, struct splat_header *header,
                       struct error *err)
{
    const json_t *shape = json_object_get(json_object_get(meta, "means"), "shape");
    uint64_t count = 0;
    if (!document_count(version == 1 ? json_array_get(shape, 0) : json_object_get(meta, "count"),
                        false, &count))
        return unreadable(err, "meta.json does not give the splat count");
    return splat_header_set_count(header, count, err);
}

bool sog_read_header(const json_t *meta, struct splat_header *header, struct error *err)
{
    *header = splat_header_default("sog", -1);
    const json_t *harmonics = json_object_get(meta, "shN");
    uint64_t bands = 0;
    if (json_is_object(harmonics) &&
        !document_count(json_object_get(harmonics, "bands"), false, &bands))
        bands = SH_DEGREE_LIMIT;
    splat_header_set_degree(header, (unsigned)min_u64(bands, STORED_DEGREE_LIMIT));
    header->antialiased = document_string_is(json_object_get(meta, "model"), "antialiased");
    header->surfels = document_string_is(json_object_get(meta, "model"), "2dgs");
    uint64_t version = 0;
    return read_version(meta, &version, err) && read_count(meta, version, header, err);
}

static bool find_degree(struct layout *layout, struct splat_header *header, struct error *err)
{
    uint32_t width = layout->images[SOG_CENTROIDS].width;
    int degree = width % PALETTE_COLUMNS == 0 ? degree_of_rest_count(width / PALETTE_COLUMNS) : -1;
    if (degree < 0)
        return unreadable(err, "the palette of harmonics is %u pixels wide, which fits no degree",
                          width);
    splat_header_set_degree(header, (unsigned)degree);
    layout->stored_rest = width / PALETTE_COLUMNS;
    layout->drawn_rest = sh_rest_count(header->sh_degree);
    return true;
}

bool sog_read(const json_t *meta, const struct sog_folder *folder, const struct splat_sink *sink,
              struct error *err)
{
    struct layout layout = {0};
    struct splat_header header;
    bool done = sog_read_header(meta, &header, err) && read_version(meta, &layout.version, err) &&
                read_names(&layout, meta, err) && read_tables(&layout, meta, err) &&
                splat_sink_expect(sink, &header, sog_images_size(header.count), err) &&
                sog_images_load(layout.images, folder, header.count, err) &&
                find_degree(&layout, &header, err) &&
                batches_emit(&header, decode, &layout, sink, err);
    sog_images_free(layout.images);
    return done;
}
