/* A CUDA consumer of libcuonce alone, which insists on its own toolkit's runtime. It leaves the
   hook to the launch, unless it is given an argument. */
#include <cuonce.h>

CUONCE_DECLARE(unsigned[3], weights);
CUONCE_DEFINE_GROUP(filter);
CUONCE_DEFINE(filter, weights, {90, 50, 100});

/* The stand-in runs no device code, but does the same for a kernel with this name and argument. */
struct probe {
    unsigned *out;
    const void *symbol;
    size_t size;
    uint64_t nanoseconds;
};

static __global__ void probe_weights(probe request)
{
    for (int i = 0; i < 3; i++)
        request.out[i] = weights[i];
}

int main(int argc, char **)
{
    int runtime = 0;
    if (cudaRuntimeGetVersion(&runtime) != cudaSuccess || runtime != CUDART_VERSION)
        return printf("compiled for runtime %d, and linked to %d\n", CUDART_VERSION, runtime), 1;

    unsigned seen[3], *out = nullptr;
    const bool has_gpu = cudaMalloc(&out, sizeof seen) == cudaSuccess;
    const cuonce_status status = argc > 1 || !has_gpu ? cuonce_ensure(&filter) : CUONCE_OK;
    if (status != CUONCE_OK)
        return printf("%s: %s\n", cuonce_status_name(status), cuonce_error_message()), 1;

    probe_weights<<<1, 1>>>({out, &weights, sizeof seen, 0});
    if (cudaGetLastError() != cudaSuccess ||
        cudaMemcpy(seen, out, sizeof seen, cudaMemcpyDeviceToHost) != cudaSuccess)
        return puts("the launch failed"), 1;
    printf("%u %u %u\n", seen[0], seen[1], seen[2]);
}
