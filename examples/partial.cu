/* CUONCE_WRITE changes a part of a constant, for every GPU and file. */
#include "check.h"

#include <cuonce.h>

#include <vector>

CUONCE_DECLARE(int[5], taps);
CUONCE_DEFINE_GROUP(filter);
CUONCE_DEFINE(filter, taps, {1, 1, 1, 1, 1});

static __global__ void show()
{
    printf("%d %d %d %d %d\n", taps[0], taps[1], taps[2], taps[3], taps[4]);
}

static void replace_taps(size_t first, const std::vector<int> &values)
{
    check(CUONCE_WRITE(taps, values.data(), values.size() * sizeof(int), first * sizeof(int)));
    check(cuonce_ensure(&filter));
    show<<<1, 1>>>();
    finish();
}

int main()
{
    replace_taps(0, {2, 3});
    replace_taps(3, {8, 9}); /* the other taps keep their values */
}
