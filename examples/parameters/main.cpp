#include "../check.h"
#include "parameters.h"

CUONCE_DEFINE_GROUP(simulation);
CUONCE_DEFINE(simulation, parameters, {100, 9.81F});

int main()
{
    simulate();
    const Parameters moon = {250, 1.62F};
    check(CUONCE_SET(parameters, &moon));
    simulate();
}
