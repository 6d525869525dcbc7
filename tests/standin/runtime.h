/* How the runtime's functions are defined. */
#ifndef STANDIN_RUNTIME_H
#define STANDIN_RUNTIME_H

#include "model.h"

/* Lets the lock go, and keeps an error for cudaGetLastError. */
cudaError_t leave(int error);

/* Function bodies. The second kind makes a context current first, creating it if need be. */
#define PLAIN(result)                                     \
    {                                                     \
        const int refusal = enter(__func__, STARTS_CUDA); \
        return leave(refusal ? refusal : (result));       \
    }
#define IN_CONTEXT(result) IN_CONTEXT_AS(__func__, NULL, result)
#define IN_CONTEXT_AS(name, stream, result)                         \
    {                                                               \
        CUstream default_stream __attribute__((unused)) = (stream); \
        int refusal = enter(name, STARTS_CUDA);                     \
        refusal = refusal ? refusal : bind_runtime_context();       \
        return leave(refusal ? refusal : (result));                 \
    }

/* A function, and its twin for files that are compiled with a per-thread default stream. */
#define TWINS(name, suffix, parameters, result) TWINS_AS(#name, name, suffix, parameters, result)
// clang-format off
#define TWINS_AS(counted_as, name, suffix, parameters, result) \
    cudaError_t name parameters; \
    cudaError_t name##suffix parameters; \
    cudaError_t name parameters IN_CONTEXT_AS(counted_as, NULL, result) \
    cudaError_t name##suffix parameters IN_CONTEXT_AS(counted_as, cudaStreamPerThread, result)
// clang-format on
#define STREAM(stream) ((stream) ? (stream) : default_stream)

/* The parameters of a copy to a symbol, and those of a copy from one that follow `other`. */
#define WRITE_PARAMETERS \
    const void *symbol, const void *other, size_t size, size_t offset, enum cudaMemcpyKind kind
#define READ_PARAMETERS const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind
#define COPY_OF(to_symbol) ((struct symbol_copy){to_symbol, symbol, other, size, offset, kind})

#endif
