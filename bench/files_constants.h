/* The constants of the library of many files. Every file has a copy of each. */
#include <cuonce.h>

CUONCE_DECLARE_GROUP(tables);
CUONCE_DECLARE(int, scalar);
CUONCE_DECLARE(double[2], pair);
CUONCE_DECLARE(float[256], table);

CUONCE_DECLARE_GROUP(filter);
CUONCE_DECLARE(int, gain);
