/* The two places where a SOG scene's files can be: beside its meta.json, or in a ZIP archive. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "renderer/base/numbers.h"
#include "renderer/scene/formats/decode.h"
#include "renderer/scene/formats/foreign.h"
#include "renderer/scene/formats/sibling.h"
#include "renderer/scene/formats/sog.h"

#define META_NAME "meta.json"

struct archive {
    zip_t *zip;
    uint64_t size;
    const char *meta_path; /* people zip the folder as often as its files */
};

static bool check_size(const char *name, uint64_t size, uint64_t limit, struct error *err)
{
    return size <= limit || unreadable(err,
                                       "its file \"%.200s\" has %" PRIu64
                                       " bytes, past the limit of %" PRIu64 " for this scene",
                                       name, size, limit);
}

static bool load_sibling(const void *context, const char *name, uint64_t limit, struct bytes *out,
                         struct error *err)
{
    struct source source;
    if (!sibling_open(context, name, &source, err))
        return false;
    bool done =
        check_size(name, source.size, limit, err) && source_load(&source, 0, source.size, out, err);
    close(source.fd);
    return done;
}

bool sog_loose_read(const struct scene_input *input, const json_t *meta, struct error *err)
{
    return sog_read(meta, &(struct sog_folder){input->file, load_sibling}, input->sink, err);
}

static bool load_entry(const void *context, const char *name, uint64_t limit, struct bytes *out,
                       struct error *err)
{
    const struct archive *archive = context;
    char path[1024];
    int folder_length = (int)(strlen(archive->meta_path) - strlen(META_NAME));
    snprintf(path, sizeof path, "%.*s%s", folder_length, archive->meta_path, name);
    zip_stat_t entry;
    if (zip_stat(archive->zip, path, 0, &entry) != 0)
        return unreadable(err, "the archive lacks \"%.200s\"", name);
    limit = min_u64(limit, archive->size * DEFLATE_RATIO_LIMIT);
    if (!check_size(name, entry.size, limit, err) || !bytes_reserve(out, entry.size + 1, err))
        return false;
    zip_file_t *file = zip_fopen_index(archive->zip, entry.index, 0);
    if (!file)
        return unreadable(err, "\"%.200s\" cannot be unpacked: %s", name,
                          zip_strerror(archive->zip));
    /* libzip verifies the checksum only when a read finds the end. */
    bool whole = zip_fread(file, out->data, entry.size) == (zip_int64_t)entry.size &&
                 zip_fread(file, out->data + entry.size, 1) == 0;
    zip_fclose(file);
    out->size = entry.size;
    out->data[out->size] = 0;
    return whole || damaged(err, "a file in the archive fails its checksum");
}

/* Windows PowerShell writes backslashes. */
static bool is_meta_in_folder(const char *path)
{
    const char *slash = strrchr(path, strchr(path, '/') ? '/' : '\\');
    return slash && strcmp(slash + 1, META_NAME) == 0;
}

/* The meta.json at the root, else the only one in any folder. */
static bool find_meta(struct archive *archive, struct error *err)
{
    archive->meta_path = META_NAME;
    if (zip_name_locate(archive->zip, META_NAME, 0) >= 0)
        return true;
    size_t found = 0;
    for (zip_int64_t i = zip_get_num_entries(archive->zip, 0); i-- > 0;) {
        const char *path = zip_get_name(archive->zip, (zip_uint64_t)i, 0);
        if (path && is_meta_in_folder(path)) {
            archive->meta_path = path;
            found++;
        }
    }
    if (found > 1)
        return unreadable(err, "this ZIP archive holds several scenes or detail levels; unpack it "
                               "and open one of their folders");
    if (found == 0 && zip_name_locate(archive->zip, "data.pkl", ZIP_FL_NODIR) >= 0)
        return refuse_checkpoint(err);
    return found == 1 ||
           unreadable(err, "this ZIP archive has no " META_NAME
                           ", so it is not a SOG scene; unpack it and open the scene inside");
}

static bool read_archive(zip_t *zip, const struct scene_input *input, struct error *err)
{
    struct archive archive = {.zip = zip, .size = input->source.size};
    if (!find_meta(&archive, err))
        return false;
    struct bytes text = {0};
    json_t *meta = NULL;
    if (load_entry(&archive, META_NAME, 16 * MIB, &text, err)) {
        struct source source = source_of_bytes(&text);
        meta = document_read(&source, input->sink, err);
    }
    bool done =
        meta && sog_read(meta, &(struct sog_folder){&archive, load_entry}, input->sink, err);
    json_decref(meta);
    bytes_free(&text);
    return done;
}

bool sog_zip_read(const struct scene_input *input, struct error *err)
{
    int fd = fcntl(input->source.fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return error_set_errno(err, "cannot open the archive");
    int code = 0;
    zip_t *zip = zip_fdopen(fd, 0, &code);
    if (!zip) {
        close(fd);
        return code == ZIP_ER_MEMORY
                   ? error_out_of_memory(err)
                   : damaged(err, "the directory at the end of the ZIP archive cannot be read");
    }
    bool done = read_archive(zip, input, err);
    zip_discard(zip);
    return done;
}
