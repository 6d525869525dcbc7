/* This file launches, and needs neither cuonce.h nor a hook. */
#include "../check.h"
#include "extern.h"

static __global__ void show()
{
    printf("one %g, half %g, tolerance %g\n", er_to_double(ONE), er_to_double(HALF),
           er_to_double(TOLERANCE));
}

int main()
{
    cudaGetLastError(); /* where a failed constructor has left its error */
    show<<<1, 1>>>();
    finish();

    check(cudaDeviceReset());
    show<<<1, 1>>>();
    finish();
}
