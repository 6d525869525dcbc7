#include "shared.h"

static __global__ void product()
{
    printf("N * a = %g\n", static_cast<float>(N) * a);
}

void launch_product()
{
    product<<<1, 1>>>();
}
