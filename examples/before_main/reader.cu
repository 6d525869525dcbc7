#include "../check.h"
#include "extern.h"

static __global__ void show()
{
    printf("one %g, half %g, tolerance %g\n", er_to_double(ONE), er_to_double(HALF),
           er_to_double(TOLERANCE));
}

int main()
{
    first_use();
    show<<<1, 1>>>();
    finish();
}
