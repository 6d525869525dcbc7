/* A second file with a constructor, which is registered after the first file's has run. */
#include "classic.h"

static __constant__ char in_last[TEXT_SIZE];
CUONCE_BIND(constants, in_last, nullptr, nullptr);

static __constant__ char by_object[TEXT_SIZE];
CUONCE_BIND(constants, by_object, nullptr, nullptr);

__attribute__((constructor)) static void upload_constants()
{
    failed_calls += cudaMemcpyToSymbol(in_last, "another", TEXT_SIZE) != cudaSuccess;
    failed_calls += cudaDeviceSynchronize() != cudaSuccess;
}

static const struct uploader {
    uploader() noexcept
    {
        failed_calls += cudaMemcpyToSymbol(by_object, "objects", TEXT_SIZE) != cudaSuccess;
        failed_calls += cudaDeviceSynchronize() != cudaSuccess;
    }
} upload;

#ifdef __CUDACC_RDC__
extern __constant__ char whole[TEXT_SIZE];
LAUNCHER(whole)
static const variable whole_here = VARIABLE(whole);
#define WHOLE_BY_EXTERN &whole_here
#else
#define WHOLE_BY_EXTERN nullptr
#endif

LAUNCHER(in_last)
LAUNCHER(by_object)
const classic_library exports = {&first, VARIABLE(in_last), VARIABLE(by_object), WHOLE_BY_EXTERN,
                                 &failed_calls};
