#include <stdlib.h>

#include "renderer/env/formats.h"
#include "renderer/env/light.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    struct env_map *map = radiance_read(&(struct source){.memory = data, .size = size}, &err);
    /* Finding the sun takes a thousand times as long as reading, so only some inputs go on to it.
     */
    if (map && size % 256 == 0 && (size_t)map->width * map->height <= 65536)
        free(env_light_create(map, &err));
    env_map_destroy(map);
    return 0;
}
