/* What a call returns, and how it explains a failure. Shared by libcuonce and libextrange. */
#ifndef CUONCE_STATUS_H
#define CUONCE_STATUS_H

/* The single-file edition defines this as hidden. */
#ifndef CUONCE_API
#define CUONCE_API __attribute__((visibility("default")))
#endif
#define CUONCE_MUST_CHECK __attribute__((warn_unused_result))

/* The release that these headers belong to. As one number, 1.2.3 is 10203. */
#define CUONCE_VERSION_MAJOR 0
#define CUONCE_VERSION_MINOR 3
#define CUONCE_VERSION_PATCH 0
#define CUONCE_VERSION \
    (CUONCE_VERSION_MAJOR * 10000 + CUONCE_VERSION_MINOR * 100 + CUONCE_VERSION_PATCH)

#ifdef __cplusplus
extern "C" {
#endif

/* No failure is remembered: the same call may succeed later. */
typedef enum cuonce_status {
    CUONCE_OK = 0,
    CUONCE_NO_DEVICE = 1,   /* no GPU, no driver, or a build without CUDA */
    CUONCE_TOO_EARLY = 2,   /* a binary that the call needs is still loading */
    CUONCE_FILL_FAILED = 3, /* a fill, init or create function returned nonzero */
    CUONCE_RECURSIVE = 4,   /* a fill, init or create function needs its own result */
    CUONCE_FORKED = 5,      /* this process was forked after CUDA started */
    CUONCE_CAPTURING = 6,   /* not possible during a graph capture */
    CUONCE_MISUSE = 7,      /* a bad argument, or calls in a wrong order */
    CUONCE_CUDA_ERROR = 8,  /* any other failure of CUDA */
    CUONCE_NO_MEMORY = 9,   /* on the host or the device */
    CUONCE_TOO_LATE = 10,   /* the process is exiting, or the group's binary is unloading */
    CUONCE_MISMATCH = 11    /* cuonce_verify found other bytes on the device */
} cuonce_status;

/* The same type as cudaStream_t and CUstream, without CUDA's headers. */
typedef struct CUstream_st *cuonce_stream;

/* The calling program or shared object. It is null in one that has no file with <cuonce.h>. */
typedef struct cuonce_binary cuonce_binary;
extern __attribute__((weak, visibility("hidden"))) cuonce_binary cuonce_this_binary;
#define CUONCE_CALLER (&cuonce_this_binary)

/* A stream as the calling file means it: under --default-stream per-thread, 0 is the thread's. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
static inline __attribute__((unused)) cuonce_stream cuonce_per_thread_(cuonce_stream stream)
{
    return stream ? stream : (cuonce_stream)2; /* NOLINT(performance-no-int-to-ptr) */
}
#define CUONCE_STREAM(stream) cuonce_per_thread_(stream)
#else
#define CUONCE_STREAM(stream) (stream)
#endif

/* The CUONCE_VERSION of the library that is running, which may be newer than the headers. */
CUONCE_API int cuonce_version(void);

/* The enumerator's name, such as "CUONCE_TOO_EARLY". Never null. */
CUONCE_API const char *cuonce_status_name(cuonce_status status);

/* The calling thread's last failure, or "". It stays until that thread's next failure. */
CUONCE_API const char *cuonce_error_message(void);

/* Sets the calling thread's message and returns `status`. A fill explains itself this way, and
   so can a library that returns cuonce_status. The arguments may include the present message. */
CUONCE_API cuonce_status cuonce_fail(cuonce_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same for `error`, a cudaError_t or CUresult that `function` returned: the message names the
   error and its likely cure, and the status is the one that fits. An error of 0 gives CUONCE_OK. */
CUONCE_API cuonce_status cuonce_fail_cuda(int error, const char *function);

#ifdef __cplusplus
}
#endif

#endif
