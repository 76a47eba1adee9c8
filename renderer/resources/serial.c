#include "renderer/resources/serial.h"

#include <stdatomic.h>

uint64_t serial_next(void)
{
    static atomic_uint_fast64_t last;
    return ++last;
}
