/* The guest, compiled for a GPU other than the one it meets. */
#include "guest.cu" // NOLINT(bugprone-suspicious-include)

__device__ char built_for_another_gpu;
