#include "server/http/own_token.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "server/files.h"

enum { FOLDER_SIZE = PATH_MAX - 16 };

/* The file gets its name only when it is whole, and daemons that start together share one. */
static bool generate(const char *folder, const char *path, struct error *err)
{
    unsigned long long secret[2];
    if (getentropy(secret, sizeof secret) != 0)
        return error_set_errno(err, "cannot get random bytes");
    char draft[PATH_MAX];
    snprintf(draft, sizeof draft, "%s/token.XXXXXX", folder);
    int file = mkstemp(draft);
    if (file < 0)
        return error_set_errno(err, "cannot write %s", path);
    bool written = dprintf(file, "%016llx%016llx\n", secret[0], secret[1]) > 0 &&
                   fsync(file) == 0 && (link(draft, path) == 0 || errno == EEXIST);
    if (!written)
        error_set_errno(err, "cannot write %s", path);
    close(file);
    unlink(draft);
    return written;
}

static bool is_ours_alone(const char *path, mode_t others_must_not)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_uid == geteuid() &&
           !(status.st_mode & others_must_not);
}

/* Nothing is trusted in a folder that somebody else could have filled. */
static bool keep_in(const char *folder, char path[PATH_MAX], struct error *err)
{
    snprintf(path, PATH_MAX, "%s/token", folder);
    if (!folders_make(folder, 0700))
        return error_set_errno(err, "cannot make %s", folder);
    if (!is_ours_alone(folder, S_IWGRP | S_IWOTH))
        return error_set(err, ERROR_SYSTEM, "%s is not a folder of this user's alone", folder);
    return access(path, F_OK) == 0 || generate(folder, path, err);
}

static const char *folder_named_by(const char *variable)
{
    const char *folder = getenv(variable);
    return folder && folder[0] == '/' ? folder : NULL;
}

/* The dot follows a link, which systemd makes for a dynamic user. */
static bool keep_in_state_folder(char path[PATH_MAX], struct error *err)
{
    static const char *const places[][2] = {{"STATE_DIRECTORY", "/."},
                                            {"XDG_STATE_HOME", "/relightd"},
                                            {"HOME", "/.local/state/relightd"}};
    char folder[FOLDER_SIZE];
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *base = folder_named_by(places[i][0]);
        if (base)
            return snprintf(folder, sizeof folder, "%s%s", base, places[i][1]) < FOLDER_SIZE &&
                   keep_in(folder, path, err);
    }
    return false;
}

/* For a home that is read-only. */
static bool keep_in_temporary_folder(char path[PATH_MAX], struct error *err)
{
    const char *base = folder_named_by("TMPDIR");
    char folder[FOLDER_SIZE];
    snprintf(folder, sizeof folder, "%s/relightd-%u", base ? base : P_tmpdir, geteuid());
    return keep_in(folder, path, err);
}

bool own_token_file(char path[PATH_MAX], struct error *err)
{
    if (!keep_in_state_folder(path, err) && !keep_in_temporary_folder(path, err))
        return error_prefix(err, "a token is needed and cannot be kept (give --token-file FILE, "
                                 "or --no-auth to ask for none)");
    return is_ours_alone(path, S_IRWXG | S_IRWXO) ||
           error_set(err, ERROR_SYSTEM, "other users can read %s; remove it to get a new token",
                     path);
}
