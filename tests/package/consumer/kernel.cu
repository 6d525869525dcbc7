/* A CUDA consumer of the installed files: its own kernel calls libextrange, with no hook. */
#include <extrange/device.h>

static __global__ void show()
{
    printf("%.6f\n", er_log10(er_mul(er_hyp1f1(1020, 1041, 16000), ER_HALF_CONST)));
}

int main()
{
    show<<<1, 1>>>();
    if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess)
        return printf("the launch failed, and the hook gives %s\n",
                      cuonce_status_name(er_const_init())),
               1;
    puts(cuonce_upload_count(&er_constants) ? "uploaded" : "not uploaded");
}
