/* SPZ: bare, in gzip and in zstd frames. */
#include "tests/fuzz/scene_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(spz_read, data, size);
}
