/* The user's own calls that name a symbol: cudaMemcpyToSymbol and its kin. */
#include "launch.h"

/* CUDA's numbers, as this layer does without its headers. */
enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2, DEVICE_TO_DEVICE = 3, ANY_DIRECTION = 4 };
enum { INVALID_VALUE = 1, INVALID_SYMBOL = 13, INVALID_DIRECTION = 21 };

static bool is_a_copy(const struct cuonce_symbol_call *use)
{
    return use->use == COPY_TO_SYMBOL || use->use == COPY_FROM_SYMBOL;
}

static struct cuonce_range range_of(const struct cuonce_symbol_call *use)
{
    const struct cuonce_range range = {use->offset, use->offset + use->bytes};
    return range;
}

static const void *memory_in(const struct cuonce_symbol_call *use)
{
    return use->use == COPY_TO_SYMBOL ? use->from : use->to;
}

static bool overruns(const struct cuonce_symbol_call *use, size_t size)
{
    return use->offset > size || use->bytes > size - use->offset;
}

/* The error that CUDA has for the copy's arguments, or 0. */
static int error_in(const struct cuonce_symbol_call *use, size_t size, enum gpu_memory memory)
{
    if (use->direction != ANY_DIRECTION && use->direction != DEVICE_TO_DEVICE &&
        use->direction != (use->use == COPY_TO_SYMBOL ? HOST_TO_DEVICE : DEVICE_TO_HOST))
        return use->waits && overruns(use, size) ? INVALID_VALUE : INVALID_DIRECTION;
    return overruns(use, size) || !memory_in(use) ||
                   (use->direction == DEVICE_TO_DEVICE && memory == GPU_PAGEABLE)
               ? INVALID_VALUE
               : 0;
}

static UNLOCKS int refuse_use(cuonce_status status, const struct cuonce_symbol_call *use,
                              const cuonce_copy *copy, int answer)
{
    static const char *const names[] = {"a copy to a symbol", "a copy from a symbol",
                                        "the address of a symbol", "a graph's copy node"};
    cuonce_blame(status, "symbol '%s'", copy->constant->name);
    cuonce_say_refused(names[use->use]);
    if (answer == MAKE_CUDA_FAIL && is_a_copy(use)) {
        cuonce_mute(true);
        cuonce_unlock();
        cuonce_spoil_capture(use->stream);
        cuonce_lock();
        cuonce_mute(false);
    }
    return answer;
}

/* ---- While a binary loads ---- */

/* The runtime's own call would start it, and CUDA 12's would then miss the files still to come. */
int cuonce_synchronize(const cuonce_binary *caller)
{
    if (!LOAD(of_binary(caller)->constructing, RELAXED))
        return CALL_CUDA;
    LOCKED_CALL(call, caller);
    if (!cuonce_is_constructing(caller))
        return CALL_CUDA;
    if (!cuonce_gpu_has_started())
        return cuonce_has_cuda() ? 0 : CALL_CUDA;
    return cuonce_has_loaded(caller) ? CALL_CUDA : UNLOCKED(cuonce_gpu->synchronize());
}

/* Whether the host's value can stand in for the variable. */
static bool can_be_kept(const struct cuonce_symbol_call *use, const cuonce_constant *constant,
                        enum gpu_memory memory)
{
    return is_a_copy(use) && !cuonce_is_per_context(constant) &&
           (memory == GPU_PAGEABLE || (memory == GPU_PINNED && use->waits)) &&
           (use->use == COPY_TO_SYMBOL ||
            cuonce_was_written(&of_constant(constant)->value, range_of(use)));
}

/* A compiler may put a constructor after CUDA's registration of its file, so a copy is kept for as
   long as the binary loads. But a constructor that goes from GPU to GPU gives each its own value.
 */
static UNLOCKS bool is_for_every_gpu(struct cuonce_call *call, const cuonce_copy *copy)
{
    uint64_t *const kept_from = &of_copy(copy)->kept_from, place = 1; /* device 0 */
    if (cuonce_gpu_has_started() && UNLOCKED(cuonce_context_id()) != 0 &&
        cuonce_find_context(call, NULL, false) == CUONCE_OK && call->context)
        place = call->context->description.kind == GPU_OTHER
                    ? call->context->identity.id << 32
                    : 1 + (uint64_t)call->context->description.number;
    *kept_from = *kept_from == 0 || *kept_from == place ? place : UINT64_MAX;
    return *kept_from == place;
}

static UNLOCKS cuonce_status keep_copy(struct cuonce_call *call,
                                       const struct cuonce_symbol_call *use,
                                       cuonce_constant *constant)
{
    if (use->use == COPY_TO_SYMBOL)
        return cuonce_set_range(call, constant, use->from, range_of(use));
    memcpy(use->to, constant->value + use->offset, use->bytes);
    return CUONCE_OK;
}

/* ---- Afterwards ---- */

static UNLOCKS cuonce_status ask_running_stream(const struct cuonce_symbol_call *use, uint64_t *id)
{
    TRY(UNLOCKED(cuonce_ask_stream(use->stream, id)));
    return *id != 0
               ? CUONCE_OK
               : cuonce_fail(CUONCE_CAPTURING, "the stream is being captured, and a graph's "
                                               "copy cannot be tracked; copy before the replay");
}

/* Gives the source as the stream's earlier work leaves it. */
static UNLOCKS cuonce_status read_source(struct cuonce_call *call,
                                         const struct cuonce_symbol_call *use,
                                         enum gpu_memory memory, const void **source)
{
    uint64_t stream_id;
    *source = use->from;
    if (memory == GPU_PAGEABLE)
        return CUONCE_OK;
    TRY(cuonce_find_context(call, NULL, true));
    TRY(ask_running_stream(use, &stream_id));
    TRY(cuonce_wait_for_stream(call->context, use->stream));
    return cuonce_bring_to_host(call, source, use->bytes, memory);
}

static UNLOCKS cuonce_status write_in_callback(struct cuonce_call *call,
                                               const struct cuonce_symbol_call *use,
                                               cuonce_constant *constant, enum gpu_memory memory)
{
    const void *source;
    TRY(read_source(call, use, memory, &source));
    return cuonce_set_range(call, constant, source, range_of(use));
}

static UNLOCKS cuonce_status read_own_view(struct cuonce_call *call,
                                           const struct cuonce_symbol_call *use,
                                           const struct cuonce_slot *slot, enum gpu_memory memory)
{
    unsigned char *const bytes = (unsigned char *)cuonce_scratch(call, use->bytes);
    if (!bytes)
        return CUONCE_NO_MEMORY;
    cuonce_read_view(slot, range_of(use), bytes);
    TRY(cuonce_wait_for_stream(call->context, use->stream));
    return cuonce_hand_over(call, use->to, bytes, use->bytes, memory);
}

static UNLOCKS cuonce_status copy_per_thread(struct cuonce_call *call,
                                             const struct cuonce_symbol_call *use,
                                             const struct cuonce_need *need,
                                             const cuonce_constant *constant,
                                             enum gpu_memory memory)
{
    struct cuonce_open_scope open = CUONCE_ZERO_;
    struct cuonce_lane *lane;
    if (!need->cover)
        return cuonce_check_open(call, need->group) != CUONCE_OK ? CUONCE_TOO_LATE
                                                                 : CUONCE_NO_MEMORY;
    struct cuonce_site *const site = need->cover->site;
    struct cuonce_put_job job = {cuonce_find_slot(site, constant), range_of(use), NULL, false};
    TRY(ask_running_stream(use, &open.stream_id));
    TRY(cuonce_check_stream(call, order_of(site), use->stream, open.stream_id));
    if (use->use == COPY_FROM_SYMBOL)
        return read_own_view(call, use, job.slot, memory);
    TRY(read_source(call, use, memory, &job.pointer));
    TRY(cuonce_need_launcher());
    open.cover = need->cover;
    open.stream = use->stream;
    open.puts = &job;
    open.count = 1;
    cuonce_waiting.patience = WAITS;
    TRY(cuonce_enter(&open, &lane));
    cuonce_free_lane(lane);
    return use->waits ? UNLOCKED(cuonce_gpu->wait_for_stream(use->stream)) : CUONCE_OK;
}

/* Puts the changes that were made before the copy before it on the GPU too. */
static UNLOCKS cuonce_status order_own_copy(const struct cuonce_call *call,
                                            const struct cuonce_symbol_call *use,
                                            struct cuonce_need *need, const cuonce_copy *copy)
{
    const struct cuonce_range nothing = {0, 0};
    const unsigned refusals = cuonce_waiting.refusals;
    struct cuonce_site *const site = need->cover->site;
    struct cuonce_target *const target = cuonce_find_target(site, copy);
    bool capturing = true;
    cuonce_mute(true);
    UNLOCKED(cuonce_gpu->is_capturing(use->stream, &capturing));
    cuonce_mute(false);
    if (capturing || !target)
        return CUONCE_OK;
    return cuonce_pass_if_possible(
        call, need, refusals,
        need->group->kind == CUONCE_GROUP_PLAIN
            ? cuonce_update_plain(need->cover)
            : cuonce_make_way(target, use->use == COPY_TO_SYMBOL ? range_of(use) : nothing,
                              use->stream, cuonce_lane_around(site)));
}

static UNLOCKS cuonce_status use_after_first_use(struct cuonce_call *call,
                                                 const struct cuonce_symbol_call *use,
                                                 const cuonce_copy *copy, enum gpu_memory memory)
{
    const cuonce_group *const group = copy->constant->group;
    const bool per_thread = group->kind == CUONCE_GROUP_PER_THREAD;
    NEEDS(needs);
    if (of_copy(copy)->misuse)
        return cuonce_fail(CUONCE_MISUSE, "%s", of_copy(copy)->misuse);
    if (per_thread && !is_a_copy(use))
        return cuonce_fail(CUONCE_MISUSE, "it is per thread, and only cudaMemcpyToSymbol and "
                                          "cudaMemcpyFromSymbol can keep the threads' bytes apart");
    TRY(cuonce_add_need(call, &needs, group, copy->file));
    const cuonce_status status = cuonce_find_context(call, &of_group(group)->sites, true);
    if (status != CUONCE_OK)
        return !per_thread && cuonce_is_up_to_date(needs.at, UNLOCKED(cuonce_context_id()))
                   ? CUONCE_OK
                   : status;
    TRY(cuonce_serve_first_use(call, needs.at));
    if (per_thread)
        return copy_per_thread(call, use, needs.at, copy->constant, memory);
    return is_a_copy(use) && !needs.at->passed ? order_own_copy(call, use, needs.at, copy)
                                               : CUONCE_OK;
}

static UNLOCKS int use_copy(struct cuonce_call *call, const struct cuonce_symbol_call *use,
                            const cuonce_copy *copy)
{
    cuonce_constant *const constant = copy->constant;
    const bool registered = of_file(copy->file)->registered;
    /* What counts as managed is left to CUDA to copy, which is right for any memory. */
    const enum gpu_memory memory =
        is_a_copy(use) ? cuonce_memory_of(memory_in(use), GPU_MANAGED) : GPU_PAGEABLE;
    const int error = is_a_copy(use) ? error_in(use, copy->size, memory) : 0;
    if (is_a_copy(use) && use->bytes == 0)
        return registered ? CALL_CUDA : 0;
    if (error && !registered)
        return error;
    /* CUDA's asynchronous copies check no range, and would reach the next variable. */
    if (error)
        return error == INVALID_VALUE && overruns(use, copy->size) ? MAKE_CUDA_OVERRUN : CALL_CUDA;

    const bool fits = copy->size == constant->size && !of_copy(copy)->misuse;
    cuonce_status status;
    if (cuonce_is_constructing(copy->file->binary) && fits && can_be_kept(use, constant, memory) &&
        is_for_every_gpu(call, copy)) {
        status = keep_copy(call, use, constant);
        return status == CUONCE_OK ? 0 : refuse_use(status, use, copy, INVALID_SYMBOL);
    }
    if (!registered)
        return refuse_use(cuonce_fail(CUONCE_TOO_EARLY,
                                      "CUDA has not registered %s yet, and until then only a copy "
                                      "from host memory, of one value for every GPU and thread, "
                                      "can be kept; call from main or later",
                                      copy->source),
                          use, copy, INVALID_SYMBOL);

    const bool writes = use->use == COPY_TO_SYMBOL && fits && cuonce_running_for(constant->group);
    status = writes ? write_in_callback(call, use, constant, memory)
                    : use_after_first_use(call, use, copy, memory);
    if (status != CUONCE_OK)
        return refuse_use(status, use, copy, MAKE_CUDA_FAIL);
    return writes || constant->group->kind == CUONCE_GROUP_PER_THREAD ? 0 : CALL_CUDA;
}

static SLOW_PATH NO_MUTEX int use_symbol_slowly(const cuonce_binary *caller,
                                                const struct cuonce_symbol_call *use)
{
    LOCKED_GPU_CALL(call, caller);
    const cuonce_copy *const copy = cuonce_find_copy(use->symbol);
    call.by_launch = call.for_copy = true;
    cuonce_waiting.patience = YIELDS;
    return copy && of_file(copy->file)->hooked ? use_copy(&call, use, copy) : CALL_CUDA;
}

int cuonce_use_symbol(const cuonce_binary *caller, const struct cuonce_symbol_call *use)
{
    return cuonce_may_be_copy(use->symbol) && !cuonce_locating ? use_symbol_slowly(caller, use)
                                                               : CALL_CUDA;
}
