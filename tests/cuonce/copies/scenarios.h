/* The scenarios of one program, by subject. */
#ifndef COPIES_SCENARIOS_H
#define COPIES_SCENARIOS_H

#include "library.h"
#include "steps.h"

#include <vector>

/* With -rdc a scenario runs on the stand-in alone, unless it has this flag. */
constexpr unsigned REAL_WITH_RDC = 1U << 16;

std::vector<scenario> first_use_scenarios(), value_scenarios(), order_scenarios(),
    refusal_scenarios();

/* Keeps the stream busy for A_WHILE, by a kernel of a file that is not ported. */
void delay(cudaStream_t stream);

/* Loads the kernels that read `job` and that delay, as a load waits for all running kernels. */
void warm_up();

#endif
