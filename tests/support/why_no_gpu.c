/* Prints why there is no GPU, or nothing where there is one. */
#include "gpu.h"

#include <stdio.h>

int main(void)
{
    const char *const reason = why_no_gpu();
    if (reason)
        puts(reason);
    return 0;
}
