/* The binary interface: the records that the macros lay down in a consumer's memory, and the
   functions behind the calls of <cuonce.h>. Consumers do not touch the fields. A record's `own`
   words start as zeros and belong to the library.

   Any change here needs a new soname, and a new number in the name cuonce_link_binary_1. Every file
   that includes <cuonce.h> refers to that, so an object built with other headers fails to link. */
#ifndef CUONCE_RECORDS_H
#define CUONCE_RECORDS_H

#include <cuonce/status.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#define CUONCE_EXPORT_ extern "C" CUONCE_API
#else
#define CUONCE_EXPORT_ CUONCE_API
#endif

typedef int cuonce_fill_fn(void *value, size_t size, void *arg);
typedef int cuonce_init_fn(void *arg);
typedef int cuonce_create_fn(void **object, void *arg);
typedef void cuonce_release_fn(void *value, int context_alive, void *arg);

/* A program or shared object. */
struct cuonce_binary {
    uint32_t unreached; /* .cu files whose static objects have not begun; atomic */
    uint32_t watching;  /* the process has copies, so launches must be looked at; atomic */
    uint64_t own[12];
};

enum { CUONCE_GROUP_PLAIN, CUONCE_GROUP_SCOPED, CUONCE_GROUP_PER_THREAD };

typedef struct cuonce_group {
    uint32_t kind;
    const char *name;
    cuonce_binary *binary;
    uint64_t own[12];
} cuonce_group;

enum { CUONCE_KIND_FIXED, CUONCE_KIND_LAZY, CUONCE_KIND_MIRROR, CUONCE_KIND_PER_CONTEXT };

typedef struct cuonce_constant {
    uint8_t kind;
    uint8_t bound; /* to a variable of the user's, which may have an initialiser */
    uint8_t early; /* C++ has not initialised what stands above its fill yet; atomic */
    const char *name, *file;
    cuonce_binary *binary;
    cuonce_group *group;
    size_t size, align;
    unsigned char *value; /* the host's copy */
    const void *source;   /* of a fixed constant */
    cuonce_fill_fn *fill;
    cuonce_release_fn *release;
    void *arg;
    uint64_t own[15];
} cuonce_constant;

/* What CUDA loads as one module: a .cu file, or all the -rdc files of a binary. Only its own CUDA
   runtime knows its symbols, so it brings the lookup along. */
typedef struct cuonce_file {
    const char *name;
    cuonce_binary *binary;
    int (*locate)(const void *symbol, void **address); /* returns a cudaError_t */
    const void *key; /* a device variable by which the module is recognised */
    size_t key_size;
    uint64_t own[6];
} cuonce_file;

/* One file's device copy of a constant. */
typedef struct cuonce_copy {
    cuonce_constant *constant;
    cuonce_file *file;
    const char *source; /* the name of the file that was being compiled */
    const void *symbol;
    size_t size;    /* as that file declared it */
    uint8_t hooked; /* that file wants the launch hook */
    uint64_t own[6];
} cuonce_copy;

typedef struct cuonce_init {
    uint8_t early; /* as a constant's */
    const char *name, *file;
    cuonce_binary *binary;
    cuonce_group *group;
    cuonce_init_fn *run;
    void *arg;
    const char *source; /* the name of the file that was being compiled */
    uint64_t position;  /* grows from the top of that file to the bottom */
    uint64_t own[7];
} cuonce_init;

typedef struct cuonce_singleton {
    const char *name;
    cuonce_create_fn *create;
    cuonce_release_fn *destroy;
    void *arg;
    uint64_t own[3];
} cuonce_singleton;

/* The library writes all of it. */
typedef struct cuonce_scope {
    uint32_t state;
    uint64_t thread, serial;
} cuonce_scope;

typedef struct cuonce_put {
    cuonce_constant *constant;
    const void *pointer;
    size_t bytes;
} cuonce_put;

/* Each source file calls the first once all the binary's records are linked, and the second as the
   binary unloads. */
CUONCE_API void cuonce_link_binary_1(cuonce_binary *binary);
CUONCE_API void cuonce_unlink_binary(cuonce_binary *binary);

CUONCE_API void cuonce_link_file(cuonce_file *file);
CUONCE_API void cuonce_record_group(cuonce_group *group);
CUONCE_API void cuonce_record_constant(cuonce_constant *constant);
CUONCE_API void cuonce_record_init(cuonce_init *init);

/* Links the copy's constant too. It returns the constant that the symbol belongs to, which is
   another file's where several -rdc files bind one symbol. */
CUONCE_API cuonce_constant *cuonce_record_copy(cuonce_copy *copy);

/* `caller` is CUONCE_CALLER as seen by the code whose kernels are about to run. A library's own
   hook can be a macro that passes its user's. It may be null. */
CUONCE_API cuonce_status cuonce_ensure_from(cuonce_group *group, const cuonce_binary *caller);
CUONCE_API cuonce_status cuonce_begin_from(cuonce_scope *scope, cuonce_group *group,
                                           cuonce_stream stream, const cuonce_binary *caller);

/* `file` is CUONCE_FILE as seen there. Null means the whole group. */
CUONCE_API cuonce_status cuonce_ensure_for(cuonce_group *group, const cuonce_binary *caller,
                                           const cuonce_file *file);
CUONCE_API cuonce_status cuonce_begin_for(cuonce_scope *scope, cuonce_group *group,
                                          cuonce_stream stream, const cuonce_binary *caller,
                                          const cuonce_file *file);
CUONCE_API cuonce_status cuonce_begin_with_for(cuonce_scope *scope, cuonce_group *group,
                                               cuonce_stream stream, const cuonce_put *puts,
                                               size_t count, const cuonce_binary *caller,
                                               const cuonce_file *file);
CUONCE_API cuonce_status cuonce_prepare_for(cuonce_group *group, const cuonce_binary *caller);
CUONCE_API cuonce_status cuonce_verify_for(cuonce_group *group, const cuonce_binary *caller);
CUONCE_API cuonce_status cuonce_instance_for(cuonce_singleton *singleton, void **object,
                                             const cuonce_binary *caller);

CUONCE_API CUONCE_MUST_CHECK cuonce_status cuonce_put_at(cuonce_scope *scope,
                                                         cuonce_constant *constant,
                                                         const void *pointer, size_t bytes,
                                                         size_t offset);
CUONCE_API CUONCE_MUST_CHECK cuonce_status cuonce_write(cuonce_constant *constant,
                                                        const void *pointer, size_t bytes,
                                                        size_t offset, const cuonce_binary *caller);

/* `size` is the constant's, as the caller declared it. The value is the host's in place, or `zeros`
   where a user's function has asked for one that cannot be had. */
CUONCE_API cuonce_status cuonce_get(cuonce_constant *constant, void *out, size_t size,
                                    const cuonce_binary *caller);
CUONCE_API cuonce_status cuonce_set(cuonce_constant *constant, const void *in, size_t size,
                                    const cuonce_binary *caller);
CUONCE_API const void *cuonce_value(cuonce_constant *constant, const void *zeros, size_t size,
                                    const cuonce_binary *caller);

/* For the launch hook's wrappers, in libcuonce-launch.a. */
struct cuonce_seam;
CUONCE_API const struct cuonce_seam *cuonce_link_seam(cuonce_binary *binary, const void *loader,
                                                      int (*find_function)(const void *stub,
                                                                           void **function));

#ifdef __cplusplus
}
#endif

#endif
