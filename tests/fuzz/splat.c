/* Headerless .splat rows. */
#include "tests/fuzz/scene_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(dot_splat_read, data, size);
}
