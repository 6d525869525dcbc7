/* The bottom layer: the records' definitions, messages and memory. */
#ifndef CUONCE_LIB_ERROR_H
#define CUONCE_LIB_ERROR_H

#define CUONCE_LIBRARY_SOURCE_
#include <cuonce.h>

#include <stdbool.h>

/* A library that holds a static libcuonce exports none of its internals. */
#define INTERNAL __attribute__((visibility("hidden")))
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Returns from the caller on failure. */
#define TRY(expression)                              \
    do {                                             \
        const cuonce_status failure_ = (expression); \
        if (failure_ != CUONCE_OK)                   \
            return failure_;                         \
    } while (0)

/* How many failures the calling thread has had. */
INTERNAL uint64_t cuonce_failure_count(void);

/* While muted, the calling thread's failures leave its message alone. */
INTERNAL void cuonce_mute(bool on);

/* Puts "`format`: " before the calling thread's message, and returns `status`. */
INTERNAL cuonce_status cuonce_blame(cuonce_status status, const char *format, ...) PRINTF(2);
INTERNAL cuonce_status cuonce_blame_constant(cuonce_status status, const cuonce_constant *constant,
                                             const char *file);

/* The analyser sees one file at a time, and must be told that these return their first argument. */
#ifdef __clang_analyzer__
#define cuonce_fail(status, ...)            \
    __extension__({                         \
        (cuonce_fail)(status, __VA_ARGS__); \
        status;                             \
    })
#define cuonce_blame_constant(status, ...)           \
    __extension__({                                  \
        const cuonce_status same_ = (status);        \
        (cuonce_blame_constant)(same_, __VA_ARGS__); \
        same_;                                       \
    })
#endif

/* Zeroed memory for free(). On failure: null, and the message for CUONCE_NO_MEMORY. */
INTERNAL void *cuonce_allocate(size_t size, size_t align);
#define NEW(type) ((type *)cuonce_allocate(sizeof(type), _Alignof(type)))

/* CUONCE_MISUSE for a record that the macros of a known version did not make. */
INTERNAL cuonce_status cuonce_check_version(uint32_t version, const char *kind);

#endif
