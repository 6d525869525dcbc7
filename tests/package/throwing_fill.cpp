/* A fill throws once. The next call must find nothing left held. */
#include <cuonce.h>

static int fill(void *value, size_t, void *)
{
    static int runs;
    if (++runs == 1)
        throw 1;
    *static_cast<int *>(value) = runs;
    return 0;
}

CUONCE_DECLARE(int, number);
CUONCE_DEFINE_GROUP(group);
CUONCE_DEFINE_LAZY(group, number, fill, nullptr);

int main()
{
    try {
        return cuonce_prepare(&group) + 1;
    } catch (int) {
        return cuonce_prepare(&group) != CUONCE_OK || CUONCE_VALUE(number) != 2;
    }
}
