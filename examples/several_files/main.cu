#include "../check.h"
#include "shared.h"

CUONCE_DEFINE_GROUP(shared);
CUONCE_DEFINE(shared, N, 5);
CUONCE_DEFINE(shared, a, 10.466F);

static __global__ void show()
{
    printf("N = %d, a = %g\n", N, a);
}

int main()
{
    check(cuonce_ensure(&shared));
    show<<<1, 1>>>();
    finish();
    launch_product();
    finish();
}
