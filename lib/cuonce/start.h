/* The life of the process: start-up, fork and exit. */
#ifndef CUONCE_LIB_START_H
#define CUONCE_LIB_START_H

#include "monitor.h"

/* The pthread_once stage. It cannot fail, calls no CUDA and runs no user code. */
INTERNAL void cuonce_start(void);

/* The part of it that linking needs: fork finds the mutex free. */
INTERNAL void cuonce_guard_fork(void);

/* Whether the mutex's holder may call CUDA: CUONCE_FORKED or CUONCE_TOO_LATE if not. */
INTERNAL cuonce_status cuonce_may_call_cuda(void);

/* The same question, with no message. */
INTERNAL bool cuonce_has_cuda(void);

/* Under the mutex, around each attempt to start CUDA. */
INTERNAL void cuonce_cuda_starting(void);
INTERNAL void cuonce_cuda_started(bool succeeded);

/* Without the mutex, when a thread is first seen with a context. */
INTERNAL void cuonce_thread_arrives(void);

/* Set in a child forked after CUDA started, before it has a second thread. */
INTERNAL extern bool cuonce_forked;

typedef struct CUctx_st *gpu_context;

/* cuCtxGetId, once this thread has been seen with a context. Before that it would fail, which
   compute-sanitizer reports as an error. A fork clears it. */
INTERNAL extern _Thread_local unsigned (*cuonce_get_context_id)(gpu_context, unsigned long long *);

/* Set, under the mutex, once exit is known to have begun. Other threads may still
   be in a hook, so from then on nothing is freed. */
INTERNAL extern bool cuonce_exiting;

/* A line on stderr under CUONCE_LOG=1, for which it lets go of the mutex. */
INTERNAL void cuonce_log(const char *format, ...) PRINTF(1);

#endif
