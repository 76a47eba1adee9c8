#include "renderer/scene/reader.h"

#include <string.h>
#include <strings.h>

#include "renderer/base/numbers.h"
#include "renderer/scene/formats/foreign.h"
#include "renderer/scene/formats/format.h"

enum { HEAD_SIZE = 64 };

/* Content decides, so that a file under the wrong extension is still read. */
static const struct format {
    const char *extension;
    const char *magic[8]; /* none for a format that only its extension tells */
    bool (*read)(const struct scene_input *input, struct error *err);
} formats[] = {
    {".ply",
     {"ply\n", "ply\r", "ply ", "ply\t", "\xEF\xBB\xBFply", "\nply", "\r\nply", " ply"},
     ply_read},
    {".spz", {"\x1F\x8B\x08", "NGSP"}, spz_read},
    {".sog", {"PK\x03\x04"}, sog_zip_read},
    {".glb", {"glTF"}, glb_read},
    {".gltf", {NULL}, json_scene_read},
    {".splat", {NULL}, dot_splat_read},
};

static const struct format *format_of_name(const char *name)
{
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(formats); i++)
        if (strcasecmp(extension, formats[i].extension) == 0)
            return &formats[i];
    return NULL;
}

bool scene_name_is_supported(const char *name)
{
    return format_of_name(name) != NULL;
}

/* A file that ends inside a magic number matches it, and is then called incomplete. */
static const struct format *format_of_content(const struct bytes *head)
{
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++)
        for (size_t i = 0; i < COUNT_OF(format->magic) && format->magic[i]; i++)
            if (memcmp(head->data, format->magic[i],
                       min_u64(head->size, strlen(format->magic[i]))) == 0)
                return format;
    return NULL;
}

static bool looks_like_json(const struct bytes *head)
{
    const char *text = (const char *)head->data;
    char first = text[strspn(text, "\xEF\xBB\xBF \t\r\n")];
    return first == '{' || first == '[';
}

static bool read_any(const struct scene_input *input, const struct bytes *head, struct error *err)
{
    const struct format *format = format_of_content(head);
    if (format)
        return format->read(input, err);
    format = format_of_name(input->file->name);
    if (format && !format->magic[0])
        return format->read(input, err);
    if (looks_like_json(head))
        return json_scene_read(input, err);
    return unreadable(err, "this is not a splat file of a known format (PLY, compressed PLY, "
                           ".splat, SPZ, SOG or glTF)");
}

bool scene_read(const struct scene_file *file, const struct splat_sink *sink, struct error *err)
{
    struct scene_input input = {.file = file, .sink = sink};
    struct bytes head = {0};
    if (!source_of_file(file->fd, &input.source, err))
        return false;
    input.source.is_whole = file->is_whole;
    bool done = source_load(&input.source, 0, min_u64(input.source.size, HEAD_SIZE), &head, err) &&
                check_not_foreign(&head, err) && read_any(&input, &head, err);
    bytes_free(&head);
    return done;
}
