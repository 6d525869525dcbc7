/* A static object calls the hook before the mirrored variable has been initialised. */
#include <cuonce.h>

#include <cstdlib>

extern float scale_on_host;
__constant__ float scale;
CUONCE_DEFINE_GROUP(tables);
CUONCE_MIRROR(tables, scale, scale_on_host);

// NOLINTNEXTLINE(cert-err58-cpp,bugprone-throwing-static-initialization): it is C
static const cuonce_status early = cuonce_ensure(&tables);
float scale_on_host = std::strtof("2.5", nullptr);

int main()
{
    float on_device = 0;
    const cuonce_status status = early != CUONCE_OK ? early : cuonce_ensure(&tables);
    if (status != CUONCE_OK)
        return puts(cuonce_status_name(status)), 1;
    const cudaError_t error = cudaMemcpyFromSymbol(&on_device, scale, sizeof on_device);
    printf("%g\n", static_cast<double>(on_device));
    return error;
}
