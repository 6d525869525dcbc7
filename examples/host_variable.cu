/* A float that comes from an ordinary host variable, is written once, and is read by host and
 * kernel. */
#include "check.h"

#include <cuonce.h>

static float host_scale;
__constant__ float scale;

CUONCE_DEFINE_GROUP(settings);
CUONCE_MIRROR(settings, scale, host_scale);

static __host__ __device__ float scaled(float x)
{
    return x * CUONCE_VALUE(scale);
}

static __global__ void show()
{
    printf("kernel: %g\n", scaled(2));
}

int main()
{
    host_scale = 1.25F; /* any time before first use */
    printf("host: %g\n", scaled(2));
    check(cuonce_ensure(&settings));
    show<<<1, 1>>>();
    finish();
}
