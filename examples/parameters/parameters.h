/* A parameter struct that a .cpp file updates and a kernel in another file reads. */
#include <cuonce.h>

struct Parameters {
    int steps;
    float gravity;
};

CUONCE_DECLARE_GROUP(simulation);
CUONCE_DECLARE(Parameters, parameters);

void simulate();
