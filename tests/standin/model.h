/* The stand-in's insides. All but the ways in run under its one lock. Errors are ints, as the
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
enum caller { STARTS_CUDA, NEEDS_CUDA, NEEDS_NOTHING };
int enter(const char *function, enum caller caller);
_Noreturn void undefined(const char *what);
void *zeroed(size_t size);
uint64_t this_thread(void);
extern long live_objects;
/* ThreadSanitizer's, where the program has it. */
__attribute__((weak)) void __tsan_acquire(void *address);
__attribute__((weak)) void __tsan_release(void *address);

/* process.c. The first three run without the lock. */
void load_driver(void);
void start_cuda(void);
bool registers_too_late(void); /* a file, on this thread, now */
int process_error(void);
int driver_version(void);
int runtime_version(void);

/* host_functions.c */
extern _Thread_local bool in_host_function;
int queue_host_function(CUstream stream, cudaHostFn_t function, void *argument);
/* Waits for those that end by then. The lock is let go meanwhile, here and so in every wait. */
void await_host_functions(uint64_t time);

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
    uint64_t holder;          /* the thread to which a green context is current */
    uint64_t exited_idle_at;  /* of the default streams of threads that have exited */
};
extern _Thread_local CUcontext current;
int usable(CUcontext context); /* null: the current one */
int bind_runtime_context(void);
int set_device(int device);
int reset_device(void);
int get_id(CUcontext context, unsigned long long *id);
int set_current(CUcontext context);
int push_context(CUcontext context);
int pop_context(CUcontext *context);
void leave_context(void);
int device_attribute(int attribute);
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
enum memory { DEVICE, MANAGED, PINNED, REGISTERED, OF_A_GRAPH };
struct block {
    struct block *next;
    CUcontext context;
    enum memory kind;
    const struct module *module; /* null for an allocation */
    const void *symbol;          /* a __device__ variable or a kernel; null for all the constants */
    unsigned long long id;
    bool exclusive; /* managed, and closed to the host while a kernel runs */
    unsigned char *address;
    size_t size;
    _Alignas(16) unsigned char bytes[];
};
void *pointer(CUdeviceptr address);
bool is_device_address(const void *address);
unsigned char *bytes_at(const void *address); /* where the stand-in itself can reach them */
struct block *block_at(const void *address, size_t size);
void check_device_range(const void *address, size_t size);
int allocate(void **address, enum memory kind, size_t size);
void *reserve_for_graph(size_t size);
int pin(void *address, size_t size);
int deallocate(const void *address);
void free_blocks(CUcontext context, const struct module *module);
struct block *find_storage(CUcontext context, const struct module *module, const void *symbol);
struct block *add_storage(CUcontext context, const struct module *module, const void *symbol,
                          size_t size);
const struct block *storage_by_handle(const void *handle);

/* managed.c */
extern bool concurrent_managed_access;
void *map_exclusive(size_t size);
void unmap_exclusive(void *address);
void note_kernel(uint64_t end);
void open_managed(void);           /* for the stand-in's own access */
void close_managed(uint64_t time); /* unless every kernel is known to have ended by then */

/* modules.c */
struct module {
    void *handle; /* callers are given its address */
    struct module *next;
    struct entry *entries; /* the last first */
    size_t constant_bytes;
    CUcontext context; /* of a CUmodule */
    bool registered, refused, launched;
};
struct entry {
    struct entry *next;
    struct module *module;
    const void *address; /* what names it in the host's code */
    size_t size;         /* 0 for a kernel */
    bool constant;
    size_t offset; /* of a constant, among the module's */
    char name[];
};
struct module *add_module(void);
struct module *module_of(const void *handle);
void add_entry(struct module *module, const void *address, const char *name, size_t size,
               bool constant);
struct entry *find_entry(const void *address); /* a symbol, a stub, or the entry's own */
struct entry *entry_named(const struct module *module, const char *name, size_t length);
bool constants_cover(const struct module *module, size_t offset, size_t size);
int load(const struct module *module, CUcontext storage);
int unload(const void *handle);
void unload_modules_of(CUcontext context);
int variable_address(const struct entry *entry, CUcontext storage, void **address);
int symbol_address(void **address, size_t *size, const void *symbol);
int global_named(CUdeviceptr *address, size_t *size, const void *handle, const char *name);
int module_handle(CUmodule *handle, const struct module *module, CUcontext storage);

/* initialisers.c */
void add_initialiser(const void *symbol, const void *bytes, size_t size, const void *target);
void forget_initialiser(const void *symbol);
void initialise(const struct entry *variable, CUcontext storage, void *address);

/* kernels.c */
struct CUgraphNode_st;
int kernel_named(CUkernel *handle, const void *library, const char *name);
int function_of(CUfunction *function, const void *kernel);
int function_named(CUfunction *function, const void *module, const char *name);
int module_of_function(CUmodule *module, CUfunction function);
int plan_kernel(struct CUgraphNode_st *node, const void *kernel, void **arguments,
                CUcontext storage);
int launch(const void *kernel, void **arguments, CUstream stream);

/* ptx.c */
int load_ptx(void **handle, const char *text, bool in_context);

/* queue.c */
struct work {
    struct work *next;
    uint64_t time;
    enum { COPY, FILL, COMPARE, BUMP } effect;
    void *to;
    const void *from;
    size_t size;
    unsigned char byte;
};
extern uint64_t now;
void tick(void);
void advance(uint64_t time);
int query_time(uint64_t time);
void schedule(struct work plan, bool staged); /* staged: the source is read at once */
static inline uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* captures.c */
struct CUgraphNode_st {
    enum cudaGraphNodeType type;
    struct probe probe; /* its symbol is a device address */
    bool bumps;
    struct work copy;
    size_t index; /* in its graph */
    struct cudaMemAllocNodeParams allocation;
};
struct CUgraph_st {
    int mode;
    uint64_t thread;
    bool spoiled;
    size_t count;
    struct CUgraphNode_st nodes[32];
};
extern _Thread_local int capture_mode;
int check_unsafe_call(void); /* one that only relaxed mode allows beside a capture */
int spoil_captures(CUcontext storage, bool blocking_only);
int spoil(CUstream stream);
int capture_status(CUstream stream, int *status);
int begin_capture(CUstream stream, int mode);
int end_capture(CUstream stream, CUgraph *graph);
int allocate_in_stream(void **address, size_t size, CUstream stream);
int capture_node(CUstream stream, const struct CUgraphNode_st *node);

/* graphs.c */
struct CUgraphNode_st *append_node(CUgraph graph, const struct CUgraphNode_st *node);
int replay(cudaGraphExec_t executable, CUstream stream);

/* streams.c */
struct CUstream_st {
    struct CUstream_st *next;
    enum { LIVE, DESTROYED, OUTLIVED_GREEN_CONTEXT } state;
    bool blocking, legacy;
    bool made_for_green; /* by cuGreenCtxStreamCreate */
    uint64_t id, idle_at;
    uint64_t thread; /* of a per-thread default stream */
    CUcontext context;
    struct CUgraph_st *capture;
};
extern CUstream streams; /* the live ones */
#define FOR_EACH_STREAM(stream) for (CUstream stream = streams; (stream); (stream) = (stream)->next)
int resolve(CUstream *handle); /* gives a default stream's real handle */
int make_way(CUstream stream); /* brings idle_at up to when the stream's next work can start */
int create_stream(CUstream *stream, CUcontext context, unsigned flags);
int destroy_stream(CUstream stream);
int stream_id(CUstream stream, unsigned long long *id);
int query_stream(CUstream stream);
int wait_for_stream(CUstream stream);
int wait_for_context(CUcontext storage);
void finish_all(CUcontext storage); /* null: every context */
void close_streams(CUcontext context);
void close_streams_of_thread(void);
int run_kernel(const struct CUgraphNode_st *kernel, CUstream stream);
int create_event(CUevent *event);
int destroy_event(CUevent event);
int record_event(CUevent event, CUstream stream);
int follow_event(CUstream stream, CUevent event);
int query_event(CUevent event);
int wait_for_event(CUevent event);

/* copies.c */
int enqueue(struct work work, bool staged, CUstream stream);
int copy_async(void *to, const void *from, size_t size, CUstream stream);
int copy_sync(void *to, const void *from, size_t size, CUstream stream);
/* A copy between a symbol and `other`, with CUDA's checks. */
struct symbol_copy {
    bool to_symbol;
    const void *symbol, *other;
    size_t size, offset;
    enum cudaMemcpyKind kind;
};
int plan_symbol_copy(struct work *work, struct symbol_copy copy, bool checks_range);
int copy_directed(void *to, bool to_device, const void *from, bool from_device, size_t size,
                  CUstream stream);
int fill_async(void *to, unsigned char byte, size_t size, CUstream stream);
#if CUDA_VERSION >= 12080
int copy_batch(const CUdeviceptr *to, const CUdeviceptr *from, const size_t *sizes, size_t count,
               const CUmemcpyAttributes *attributes, const size_t *firsts, size_t attribute_count,
               CUstream stream);
#endif

/* driver.c */
/* What libcuda.so.1 exports as cuGetProcAddress_v2. */
EXPORT CUresult standin_find_function(const char *name, void **address, int version,
                                      cuuint64_t flags, CUdriverProcAddressQueryResult *status);
int driver_function(const char *name, int version, void **address, int *status);

#endif
