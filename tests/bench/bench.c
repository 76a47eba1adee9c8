#include "tests/bench/bench.h"

#include <fnmatch.h>
#include <ftw.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>

bool bench_wants(const struct bench *bench, const char *row)
{
    for (const char *rest = bench->rows; *rest; rest += *rest == ',') {
        char pattern[64];
        int size = (int)strcspn(rest, ",");
        snprintf(pattern, sizeof pattern, "%.*s", size, rest);
        if (fnmatch(pattern, row, 0) == 0)
            return true;
        rest += size;
    }
    return false;
}

struct path bench_path(const struct bench *bench, const char *name)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/%s", bench->folder, name);
    return path;
}

static bool write_tokens(struct bench *bench, struct error *err)
{
    unsigned long long random[USER_COUNT][2];
    if (getrandom(random, sizeof random, 0) != sizeof random)
        return error_set_errno(err, "cannot make tokens");
    FILE *file = fopen(bench_path(bench, "tokens").text, "we");
    if (!file)
        return error_set_errno(err, "cannot write in %s", bench->folder);
    for (int user = 0; user < USER_COUNT; user++) {
        snprintf(bench->tokens[user], TOKEN_SIZE, "%016llx%016llx", random[user][0],
                 random[user][1]);
        fprintf(file, "user%d %s\n", user, bench->tokens[user]);
    }
    return fclose(file) == 0 || error_set_errno(err, "cannot write in %s", bench->folder);
}

bool bench_prepare(struct bench *bench, struct error *err)
{
    const char *parent = getenv("TMPDIR");
    snprintf(bench->folder, sizeof bench->folder, "%s/relightd-bench-XXXXXX",
             parent ? parent : "/tmp");
    umask(S_IRWXG | S_IRWXO);
    if (!mkdtemp(bench->folder) || mkdir(bench_path(bench, "maps").text, S_IRWXU) != 0)
        return error_set_errno(err, "cannot make %s", bench->folder);
    return write_tokens(bench, err);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
