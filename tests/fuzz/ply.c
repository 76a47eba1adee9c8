/* PLY: plain, compressed and with materials. */
#include "tests/fuzz/scene_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(ply_read, data, size);
}
