/* The binary interface: the records that the macros lay down in a consumer's memory, and the
   functions behind the calls of <cuonce.h>. Consumers do not touch the fields.

   Each record's `own` part starts as zeros and belongs to the library. A later version may give
   meaning to the spare words, and changes nothing else. */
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

#define CUONCE_RECORD_VERSION 1

typedef int cuonce_fill_fn(void *value, size_t size, void *arg);
typedef int cuonce_init_fn(void *arg);
typedef int cuonce_create_fn(void **object, void *arg);
typedef void cuonce_release_fn(void *value, int context_alive, void *arg);

/* A program or shared object. */
struct cuonce_binary {
    uint32_t version;
    struct {
        /* Written by the consumer's constructors and destructors. */
        uint32_t linked;       /* all its records have been linked */
        uint32_t files;        /* files whose destructor has yet to run */
        uint32_t unregistered; /* .cu files that CUDA may not know yet */
        /* Written by the library. */
        uint32_t refused; /* a device has refused one of its copies */
        uint32_t leaving;
        void (*unlink)(struct cuonce_binary *binary);
        const char *path; /* null for the program, which never unloads */
        uint64_t serial;
        void *spare[4];
    } own;
};

/* What a group or a singleton has in each context. */
struct cuonce_places {
    struct cuonce_place *buckets[16];
    struct cuonce_resident *residents;
};

typedef struct cuonce_group {
    uint32_t version, scoped;
    const char *name;
    cuonce_binary *binary;
    struct {
        uint64_t epoch; /* counts the records linked */
        uint64_t uploads;
        uint32_t listed, inits_pending, prepared;
        struct cuonce_group *next;
        struct cuonce_constant *constants, *last_constant;
        struct cuonce_init *inits;
        struct cuonce_places places;
        void *spare[8];
    } own;
} cuonce_group;

enum { CUONCE_KIND_FIXED, CUONCE_KIND_LAZY, CUONCE_KIND_PER_CONTEXT };

typedef struct cuonce_constant {
    uint32_t version, kind;
    const char *name, *file;
    cuonce_binary *binary;
    cuonce_group *group;
    size_t size, align;
    unsigned char *value; /* the host's copy */
    const void *source;   /* of a fixed constant */
    cuonce_fill_fn *fill;
    cuonce_release_fn *release;
    void *arg;
    struct {
        uint64_t sequence; /* 0 until it has a value, then odd while that changes */
        uint64_t filler;
        uint32_t listed;
        uint32_t chosen; /* it has been set, and not by an init */
        struct cuonce_constant *next;
        struct cuonce_copy *copies;
        struct cuonce_slot *slots;
        void *spare[4];
    } own;
} cuonce_constant;

/* A .cu file. Only its own CUDA runtime knows its symbols, so it brings the lookup along. */
typedef struct cuonce_file {
    uint32_t version;
    const char *name;
    cuonce_binary *binary;
    int (*locate)(const void *symbol, void **address); /* returns a cudaError_t */
    const void *anchor; /* a symbol that is valid once CUDA has registered the file */
    void *spare[2];
} cuonce_file;

/* One file's device copy of a constant. */
typedef struct cuonce_copy {
    uint32_t version;
    cuonce_constant *constant;
    const cuonce_file *file;
    const void *symbol;
    const void *mark; /* under CUONCE_CHECKED, a device byte that is set after the upload */
    struct {
        struct cuonce_copy *next;
        struct cuonce_target *targets;
        void *spare[2];
    } own;
} cuonce_copy;

typedef struct cuonce_init {
    uint32_t version;
    const char *name, *file;
    cuonce_binary *binary;
    cuonce_group *group;
    cuonce_init_fn *run;
    void *arg;
    struct {
        uint64_t runner;
        uint32_t done;
        struct cuonce_init *next;
        void *spare[2];
    } own;
} cuonce_init;

typedef struct cuonce_singleton {
    uint32_t version;
    const char *name;
    cuonce_create_fn *create;
    cuonce_release_fn *destroy;
    void *arg;
    struct {
        uint64_t spare[4];
        struct cuonce_places places;
    } own;
} cuonce_singleton;

/* The library writes all of it, the version too. */
typedef struct cuonce_scope {
    uint32_t version, state;
    uint64_t serial;
    void *spare[4];
} cuonce_scope;

typedef struct cuonce_put {
    cuonce_constant *constant;
    const void *pointer;
    size_t bytes;
} cuonce_put;

CUONCE_API void cuonce_link_group(cuonce_group *group);
CUONCE_API void cuonce_link_constant(cuonce_constant *constant);
CUONCE_API void cuonce_link_copy(cuonce_copy *copy);
CUONCE_API void cuonce_link_init(cuonce_init *init);

/* `caller` is CUONCE_CALLER as seen by the code whose kernels are about to run. A library's own
   hook can be a macro that passes its user's. It may be null. */
CUONCE_API cuonce_status cuonce_ensure_from(cuonce_group *group, const cuonce_binary *caller);
CUONCE_API cuonce_status cuonce_prepare_from(cuonce_group *group, const cuonce_binary *caller);
CUONCE_API cuonce_status cuonce_verify_from(cuonce_group *group, const cuonce_binary *caller);
CUONCE_API cuonce_status cuonce_instance_from(cuonce_singleton *singleton, void **object,
                                              const cuonce_binary *caller);
CUONCE_API cuonce_status cuonce_begin_from(cuonce_scope *scope, cuonce_group *group,
                                           cuonce_stream stream, const cuonce_binary *caller);
CUONCE_API cuonce_status cuonce_begin_with_from(cuonce_scope *scope, cuonce_group *group,
                                                cuonce_stream stream, const cuonce_put *puts,
                                                size_t count, const cuonce_binary *caller);
CUONCE_API CUONCE_MUST_CHECK cuonce_status cuonce_put_bytes(cuonce_scope *scope,
                                                            cuonce_constant *constant,
                                                            const void *pointer, size_t bytes);
CUONCE_API cuonce_status cuonce_get_from(cuonce_constant *constant, void *out,
                                         const cuonce_binary *caller);
CUONCE_API cuonce_status cuonce_set_from(cuonce_constant *constant, const void *in,
                                         const cuonce_binary *caller);
/* The host's value in place, or `zeros` on failure. */
CUONCE_API const void *cuonce_value_from(cuonce_constant *constant, const void *zeros,
                                         const cuonce_binary *caller);

#ifdef __cplusplus
}
#endif

#endif
