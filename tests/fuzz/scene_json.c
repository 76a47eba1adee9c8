/* Text glTF and loose SOG, with the files that they name. */
#include "tests/fuzz/scene_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(json_scene_read, data, size);
}
