/* A library whose constructors upload its constants. It is part of a program, and a plug-in too. */
#ifndef COPIES_CLASSIC_H
#define COPIES_CLASSIC_H

#include "text.h"

#include <cuonce.h>

/* What the constructors leave: all of `whole`, three letters of `part` and of `declared`, and all
   of `in_last`. A static object copies all of `by_object`. */
struct first_file {
    variable whole, part, declared, untouched, per_context, foreign;
    /* The library's own calls, as a plug-in has its own wrappers and perhaps its own runtime. */
    cudaError_t (*write)(const void *symbol, const void *from, size_t size, size_t offset,
                         cudaMemcpyKind kind);
    cudaError_t (*read)(void *to, const void *symbol, size_t size, size_t offset);
    cudaError_t (*wait)();
    cuonce_status (*hook)();
};

struct classic_library {
    const first_file *first;
    variable in_last, by_object;
    const variable *whole_by_extern; /* null without -rdc */
    const int *failures;             /* of the constructors' calls */
};

extern const first_file first;
extern int failed_calls;
CUONCE_DECLARE_GROUP(constants);

extern "C" {
__attribute__((visibility("default"))) extern const classic_library exports;

/* The program's. The first file calls it from a constructor, after its copies. */
__attribute__((visibility("default"))) void while_loading(const first_file *file);
}

#endif
