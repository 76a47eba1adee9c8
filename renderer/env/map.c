#include "renderer/env/map.h"

#include <string.h>
#include <strings.h>

#include "renderer/base/numbers.h"
#include "renderer/env/formats.h"

bool env_name_is_supported(const char *name, bool uploaded)
{
    const char *extension = strrchr(name, '.');
    return extension && (strcasecmp(extension, ".hdr") == 0 ||
                         (!uploaded && strcasecmp(extension, ".exr") == 0));
}

static bool starts_with(const struct bytes *head, const char *magic)
{
    return strncmp((const char *)head->data, magic, strlen(magic)) == 0;
}

static struct env_map *read_by_content(const struct source *source, const struct bytes *head,
                                       bool uploaded, struct error *err)
{
    bool is_openexr = starts_with(head, "\x76\x2f\x31\x01");
    if (starts_with(head, "#?"))
        return radiance_read(source, err);
    if (is_openexr && !uploaded)
        return openexr_read(source, err);
    if (is_openexr)
        error_set(err, ERROR_UNREADABLE,
                  "it is an OpenEXR image, which cannot be uploaded; convert it to Radiance .hdr, "
                  "or put it in a served folder");
    else if (head->size < 4)
        incomplete(err, "before its header");
    else
        error_set(
            err, ERROR_UNREADABLE,
            "it is neither a Radiance .hdr nor an OpenEXR image; save the map as one of those");
    return NULL;
}

struct env_map *env_map_read(int fd, bool uploaded, struct error *err)
{
    struct source source;
    struct bytes head = {0};
    struct env_map *map = NULL;
    if (source_of_file(fd, &source, err) &&
        source_load(&source, 0, min_u64(source.size, 256), &head, err))
        map = read_by_content(&source, &head, uploaded, err);
    bytes_free(&head);
    return map;
}
