/* What the wrappers in seam/ ask of the library. They are linked into the user's binary, and get
   these functions from cuonce_link_seam. `caller` is that binary. */
#ifndef CUONCE_LIB_SEAM_H
#define CUONCE_LIB_SEAM_H

#include "../base/base.h"

/* On the wrapper's stack, round CUDA's own call. It starts as zeros but for the stream, which is
   never null. */
struct cuonce_launch {
    cuonce_stream stream;
    struct cuonce_lane *lanes;
    struct cuonce_launcher *announced;
};

enum cuonce_use { COPY_TO_SYMBOL, COPY_FROM_SYMBOL, SYMBOL_ADDRESS, SYMBOL_IN_GRAPH };

/* A call of CUDA's that names a symbol. The rest is for the two copies alone. */
struct cuonce_symbol_call {
    const void *symbol;
    enum cuonce_use use;
    const void *from;
    void *to;
    size_t bytes, offset;
    int direction; /* a cudaMemcpyKind */
    cuonce_stream stream;
    bool waits;
};

/* The wrapper calls CUDA as it was asked to; or with a null symbol, or with a size past the
   symbol's end, which leave an error for cudaGetLastError. Any other answer is a cudaError_t to
   return, with no call. */
enum { CALL_CUDA = -1, MAKE_CUDA_FAIL = -2, MAKE_CUDA_OVERRUN = -3 };

struct cuonce_seam {
    /* CUDA has registered the module with this key and these kernels. */
    void (*registered)(cuonce_binary *caller, const void *key, const void *const *stubs,
                       size_t count);
    void (*registered_in_global_memory)(const void *symbol);
    void (*constructed)(cuonce_binary *caller);
    void (*gave_handle)(const cuonce_binary *caller, const void *handle, const void *stub);

    /* False means that the kernel must not run. */
    bool (*begin_launch)(struct cuonce_launch *launch, const cuonce_binary *caller,
                         const void *kernel);
    bool (*begin_replay)(struct cuonce_launch *launch, const cuonce_binary *caller);
    bool (*add_to_graph)(const cuonce_binary *caller, const void *kernel);
    void (*end_launch)(const struct cuonce_launch *launch);

    int (*use_symbol)(const cuonce_binary *caller, const struct cuonce_symbol_call *call);
    int (*synchronize)(const cuonce_binary *caller);
};

#endif
