/* What is on the device, and who else wrote there? Try it with CUONCE_LOG=1. */
#include "check.h"

#include <cuonce.h>

CUONCE_DECLARE(int[4], primes);
CUONCE_DEFINE_GROUP(sieve);
CUONCE_DEFINE(sieve, primes, {2, 3, 5, 7});

int main()
{
    check(cuonce_verify(&sieve));
    check(cuonce_report(stdout));

    const int stray = 4;
    check(cudaMemcpyToSymbol(primes, &stray, sizeof stray, 2 * sizeof(int)));
    finish();
    if (cuonce_verify(&sieve) == CUONCE_MISMATCH)
        puts(cuonce_error_message());
}
