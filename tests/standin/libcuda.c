/* All of libcuda.so.1. The driver itself is in the runtime's library, with the rest of the model.
 */
#include "model.h"

EXPORT CUresult cuGetProcAddress_v2(const char *symbol, void **pfn, int cudaVersion,
                                    cuuint64_t flags, CUdriverProcAddressQueryResult *symbolStatus)
{
    return standin_find_function(symbol, pfn, cudaVersion, flags, symbolStatus);
}
