/* The stand-in's insides. Everything but `enter` runs under its one lock. Errors are ints, as the
   runtime's and the driver's share their numbers. */
#ifndef STANDIN_MODEL_H
#define STANDIN_MODEL_H

#include "standin.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

#define EXPORT __attribute__((visibility("default")))

#define PASS(expression)                 \
    do {                                 \
        const int error_ = (expression); \
        if (error_)                      \
            return error_;               \
    } while (0)

/* gate.c */
void lock(void);
void unlock(void);
/* Takes the lock, and gives the error that the call must return, if any. */
int enter(const char *function);
_Noreturn void undefined(const char *what);
void *zeroed(size_t size);
uint64_t this_thread(void);
extern long live_objects;

/* Handles come from pools, and are reused as soon as they are free. */
#define FOR_EACH_LIVE(item, pool)                                                 \
    for (__typeof__(*(pool)) *item = (pool); item < (pool) + pool##_used; item++) \
        if (item->live)
#define FREE_ITEM(pool)                                      \
    __extension__({                                          \
        __typeof__(*(pool)) *item_ = (pool);                 \
        while (item_ < (pool) + pool##_used && item_->live)  \
            item_++;                                         \
        if (item_ == (pool) + sizeof(pool) / sizeof *(pool)) \
            undefined("too many " #pool);                    \
        pool##_used += item_ == (pool) + pool##_used;        \
        item_;                                               \
    })

/* contexts.c */
struct CUctx_st {
    bool live, primary;
    unsigned long long id;
    int device, retains, poison;
    struct CUctx_st *storage; /* itself, or a green context's primary */
};
extern _Thread_local CUcontext current;
int usable(CUcontext context); /* null: the current one */
int bind_runtime_context(void);
int set_device(int device);
int reset_device(void);
int get_id(CUcontext context, unsigned long long *id);
int set_current(CUcontext context);
int primary_state(int device, int *active);
int retain_primary(CUcontext *context, int device);
int release_primary(int device);
int create_context(CUcontext *context, int device, bool green);
int destroy_context(CUcontext context);
/* For a call that can reveal a context's end: tells ThreadSanitizer that the end came first. Null
   stands for any context that is not primary. */
void follow_end_of(CUcontext context);

/* memory.c */
struct module;
struct block {
    struct block *next;
    CUcontext context;
    const void *symbol;
    const struct module *module; /* with `symbol`, for a variable */
    unsigned long long id;
    size_t size;
    _Alignas(16) unsigned char bytes[];
};
struct block *block_at(const void *address, size_t size);
int allocate(void **address, size_t size);
int deallocate(const void *address);
void free_blocks(CUcontext context, const struct module *module);
unsigned char *variable_in(CUcontext context, const struct module *module, const void *symbol,
                           size_t size);

/* modules.c */
int symbol_address(CUcontext context, void **address, const void *symbol);
int launch(const void *kernel, void **arguments, CUstream stream);

/* streams.c */
struct work {
    struct work *next;
    uint64_t time;
    unsigned char *to;
    const unsigned char *from; /* null: `data` */
    size_t size;
    bool second_look;
    unsigned char data[];
};
struct CUstream_st {
    bool live, blocking, legacy;
    uint64_t id, idle_at;
    uint64_t thread; /* of a per-thread default stream */
    CUcontext context;
    struct CUgraph_st *capture;
};
extern struct CUstream_st streams[4096];
extern size_t streams_used;
int resolve(CUstream *handle); /* gives a default stream's real handle */
int create_stream(CUstream *stream, unsigned flags);
int destroy_stream(CUstream stream);
int stream_id(CUstream stream, unsigned long long *id);
int query_stream(CUstream stream);
int wait_for_stream(CUstream stream);
int wait_for_context(CUcontext storage);
void finish_all(CUcontext storage); /* null: every context */
void close_streams(CUcontext context);
int copy_in(void *to, const void *from, size_t size, CUstream stream);
int copy_out(void *to, const void *from, size_t size, CUstream stream);
int run_kernel(const struct probe *probe, CUstream stream); /* its symbol is a device address */
int create_event(CUevent *event);
int destroy_event(CUevent event);
int record_event(CUevent event, CUstream stream);
int follow_event(CUstream stream, CUevent event);
int query_event(CUevent event);

/* captures.c */
struct CUgraph_st {
    int mode;
    uint64_t thread;
    bool spoiled;
    size_t count;
    struct probe nodes[16];
};
extern _Thread_local int capture_mode;
int check_unsafe_call(void); /* one that only relaxed mode allows beside a capture */
int spoil_captures(CUcontext storage, bool blocking_only);
int spoil(CUstream stream);
int capture_status(CUstream stream, int *status);
int begin_capture(CUstream stream, int mode);
int end_capture(CUstream stream, CUgraph *graph);
int capture_node(CUstream stream, const struct probe *probe);

/* driver.c */
void *driver_function(const char *name);

#endif
