/* With CUONCE_CHECKED a forgotten hook stops the kernel, where it would have read 0.
   Given an argument, this program remembers the hook. */
#define CUONCE_CHECKED
#include <cuonce.h>

#include "check.h"

CUONCE_DECLARE(float, gravity);
CUONCE_DEFINE_GROUP(physics);
CUONCE_DEFINE(physics, gravity, 9.81F);

static __global__ void show()
{
    printf("%g\n", CUONCE_VALUE(gravity));
}

int main(int argc, char **)
{
    if (argc > 1)
        check(cuonce_ensure(&physics));
    show<<<1, 1>>>();
    finish();
}
