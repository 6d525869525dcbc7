/* Constants that kernels in several files read. The same sources build with and without -rdc. */
#include <cuonce.h>

CUONCE_DECLARE_GROUP(shared);
CUONCE_DECLARE(int, N);
CUONCE_DECLARE(float, a);

void launch_product();
