/* An array in constant memory. */
#include "check.h"

#include <cuonce.h>

CUONCE_DECLARE(unsigned[3], weights);
CUONCE_DEFINE_GROUP(filter);
CUONCE_DEFINE(filter, weights, {90, 50, 100});

static __global__ void show()
{
    printf("%u %u %u\n", weights[0], weights[1], weights[2]);
}

int main()
{
    check(cuonce_ensure(&filter));
    show<<<1, 1>>>();
    finish();
}
