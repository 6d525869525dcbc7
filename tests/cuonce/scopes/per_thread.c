#define CUDA_API_PER_THREAD_DEFAULT_STREAM

#include "per_thread.h"

#include "tests/cuonce/fixture/constants.h"

cuonce_status begin_on_default_stream(cuonce_scope *scope)
{
    return cuonce_begin(scope, &scoped, NULL);
}
