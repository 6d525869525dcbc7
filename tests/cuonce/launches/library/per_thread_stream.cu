#ifndef __clang__
static_assert(CUDA_API_PER_THREAD_DEFAULT_STREAM, "it needs nvcc's -default-stream=per-thread");
#endif

#define CUONCE_PER_FILE
#define LAUNCHER per_thread_stream
#define FILE_NAME file_c
#include "library.h"
