/* With -rdc, this file reads another's bound variable, and never includes cuonce.h. */
#include "library/forms.h"

extern __constant__ int threshold;

__global__ void threshold_probe(probe task)
{
    run_probe(&threshold, task);
}

cudaError_t launch_in_reader(form how, const void *kernel, probe task, cudaStream_t stream)
{
    return launch_by(how, kernel, task, stream);
}
