/* SOG in a ZIP archive. */
#include "tests/fuzz/scene_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(sog_zip_read, data, size);
}
