#include "renderer/scene/formats/ply_harmonics.h"

#include <stdio.h>

#include "renderer/scene/formats/batch.h"
#include "renderer/scene/formats/decode.h"

bool ply_harmonic_columns(const struct ply_element *element, int columns[SH_REST_LIMIT * 3],
                          struct splat_header *header, struct error *err)
{
    unsigned stored = 0;
    for (uint32_t i = 0; i < element->property_count; i++)
        stored += strncmp(element->properties[i].name, "f_rest_", 7) == 0;
    int stored_degree = stored % 3 == 0 ? degree_of_rest_count(stored / 3) : -1;
    if (stored_degree < 0)
        return unreadable(err,
                          "the file has %u f_rest properties, but spherical harmonics of degree 0 "
                          "to 4 have 0, 9, 24, 45 or 72",
                          stored);
    splat_header_set_degree(header, (unsigned)stored_degree);
    for (unsigned i = 0; i < 3 * sh_rest_count(header->sh_degree); i++) {
        char name[32];
        snprintf(name, sizeof name, "f_rest_%u", i % 3 * (stored / 3) + i / 3);
        if (!ply_columns(element, name, &columns[i], err))
            return false;
    }
    return true;
}
