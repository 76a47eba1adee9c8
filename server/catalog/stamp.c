#include "server/catalog/stamp.h"

#include <libdeflate.h>
#include <unistd.h>

#include "renderer/base/hash.h"
#include "renderer/base/numbers.h"

uint64_t stamp_add(uint64_t stamp, const struct stat *status)
{
    if (!status)
        return hash_word(stamp, 0);
    const uint64_t words[] = {status->st_dev,          status->st_ino,
                              status->st_size,         status->st_mtim.tv_sec,
                              status->st_mtim.tv_nsec, status->st_ctim.tv_sec,
                              status->st_ctim.tv_nsec};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        stamp = hash_word(stamp, words[i]);
    return stamp;
}

uint64_t digest_add(uint64_t digest, const void *data, size_t size)
{
    uint64_t sums =
        (uint64_t)libdeflate_crc32(0, data, size) << 32 | libdeflate_adler32(1, data, size);
    return hash_word(hash_word(digest, size), sums);
}

bool digest_add_file(uint64_t *digest, int fd, struct error *err)
{
    uint8_t block[128 * KIB];
    ssize_t size;
    for (off_t at = 0; (size = pread(fd, block, sizeof block, at)) > 0; at += size)
        *digest = digest_add(*digest, block, (size_t)size);
    return size == 0 || error_set_errno(err, "cannot read the file");
}
