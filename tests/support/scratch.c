#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "renderer/base/bytes.h"

static char *folder;
static struct bytes kept; /* pointers, so that the leak checker finds what they point to */

static char *keep(char *text)
{
    struct error err;
    cr_assert(text && bytes_append(&kept, &text, sizeof text, &err));
    return text;
}

__attribute__((format(printf, 1, 0))) static char *keep_formatted(const char *format,
                                                                  va_list arguments)
{
    char *text;
    return keep(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

const char *scratch_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep_formatted(format, arguments);
    va_end(arguments);
    return text;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!folder) {
        folder = mkdtemp(keep(strdup(P_tmpdir "/relightd-test-XXXXXX")));
        cr_assert_not_null(folder);
        atexit(remove_folder);
    }
    return scratch_text("%s/%s", folder, name);
}

const char *scratch_write(const char *name, const void *data, size_t size)
{
    for (const char *slash = name; (slash = strchr(slash + 1, '/'));)
        mkdir(scratch_path(scratch_text("%.*s", (int)(slash - name), name)), 0700);
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    cr_assert(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "%s", path);
    return path;
}

const char *scratch_write_text(const char *name, const char *text)
{
    return scratch_write(name, text, strlen(text));
}

const char *scratch_read(const char *path, size_t *size)
{
    FILE *file = fopen(path, "r");
    cr_assert_not_null(file, "cannot read %s", path);
    struct bytes content = {0};
    struct error err;
    do {
        cr_assert(bytes_reserve(&content, BUFSIZ + 1, &err));
        content.size += fread(content.data + content.size, 1, BUFSIZ, file);
    } while (!feof(file) && !ferror(file));
    fclose(file);
    content.data[content.size] = '\0';
    if (size)
        *size = content.size;
    return keep((char *)content.data);
}

bool scratch_run(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *command = keep_formatted(format, arguments);
    va_end(arguments);
    /* NOLINTNEXTLINE(cert-env33-c): the tests write these commands themselves */
    return system(scratch_text("cd %s && { %s\n}", scratch_path(""), command)) == 0;
}
