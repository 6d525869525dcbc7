/* Users' kernels have ER_COEFFICIENTS_CONST's offsets and degrees compiled in, and room for 880
   bytes. New coefficients belong in a new constant. */
#include "tests/support/tap.h"

#include <extrange/internal/device_tables.h>

enum { RELEASED_SIZE = 880 };

static uint64_t fnv1a(const void *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

int main(void)
{
    tap_ok(sizeof CUONCE_VALUE(ER_COEFFICIENTS_CONST) == RELEASED_SIZE,
           "the headers' table has the released size");
    const size_t size = ER_COEFFICIENTS_CONST_cuonce.size;
    tap_ok(size == RELEASED_SIZE, "the library's table has the released size");
    tap_ok(fnv1a(&CUONCE_VALUE(ER_COEFFICIENTS_CONST), size) == 0xc03eca89fb5c9773,
           "it has the released bytes");
    return tap_done();
}
