#include "hook_files.h"

static cudaError_t upload()
{
    cudaError_t error = cudaMemcpyToSymbol(scalar, &CUONCE_VALUE(scalar), sizeof scalar);
    if (error == cudaSuccess)
        error = cudaMemcpyToSymbol(pair, CUONCE_VALUE(pair), sizeof pair);
    return error == cudaSuccess ? cudaMemcpyToSymbol(table, CUONCE_VALUE(table), sizeof table)
                                : error;
}

__attribute__((constructor)) static void enlist()
{
    static by_hand file;
    file = {upload, files_by_hand};
    files_by_hand = &file;
}
