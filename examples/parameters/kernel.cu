#include "../check.h"
#include "parameters.h"

static __global__ void show()
{
    printf("%d steps at %g\n", parameters.steps, parameters.gravity);
}

void simulate()
{
    check(cuonce_ensure(&simulation));
    show<<<1, 1>>>();
    finish();
}
