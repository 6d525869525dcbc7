/* Copies and fills, in a stream's order. */
#include "model.h"

static uint64_t copy_time = 3000;
static struct standin_traffic traffic;

void standin_set_copy_time(uint64_t nanoseconds)
{
    lock();
    copy_time = nanoseconds;
    unlock();
}

struct standin_traffic standin_sent(void)
{
    lock();
    const struct standin_traffic sent = traffic;
    unlock();
    return sent;
}

static void count_traffic(const struct work *work)
{
    if (work->effect == FILL) {
        traffic.fills++;
        traffic.filled_bytes += work->size;
    } else if (is_device_address(work->to)) {
        traffic.copies++;
        traffic.copied_bytes += work->size;
    }
}

int enqueue(struct work work, bool staged, CUstream stream)
{
    PASS(resolve(&stream));
    if (stream->capture)
        return capture_node(
            stream, &(struct CUgraphNode_st){.type = cudaGraphNodeTypeMemcpy, .copy = work});
    PASS(make_way(stream));
    work.time = stream->idle_at += copy_time;
    count_traffic(&work);
    schedule(work, staged);
    return 0;
}

static bool is_pageable(const void *address)
{
    return !is_device_address(address) && !block_at(address, 1);
}

int copy_async(void *to, const void *from, size_t size, CUstream stream)
{
    return enqueue((struct work){.to = to, .from = from, .size = size}, false, stream);
}

/* From pageable memory to the device, it returns before the bytes arrive. */
int copy_sync(void *to, const void *from, size_t size, CUstream stream)
{
    const bool staged = is_pageable(from) && is_device_address(to);
    PASS(resolve(&stream));
    if (stream->capture)
        return spoil(stream);
    PASS(enqueue((struct work){.to = to, .from = from, .size = size}, staged, stream));
    if (!staged && !(is_device_address(to) && is_device_address(from)))
        advance(stream->idle_at);
    return 0;
}

int plan_symbol_copy(struct work *work, struct symbol_copy copy, bool checks_range)
{
    void *address;
    size_t room;
    PASS(symbol_address(&address, &room, copy.symbol));
    const bool overruns = copy.offset > room || copy.size > room - copy.offset;
    if (overruns && checks_range)
        return cudaErrorInvalidValue;
    const bool with_host =
        copy.kind == (copy.to_symbol ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
    if (!with_host && copy.kind != cudaMemcpyDeviceToDevice && copy.kind != cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    if (copy.size != 0 &&
        (!copy.other || (copy.kind == cudaMemcpyDeviceToDevice && is_pageable(copy.other))))
        return cudaErrorInvalidValue;
    if (overruns)
        undefined("an asynchronous copy leaves its symbol, and may reach the next");
    if (with_host && is_device_address(copy.other))
        undefined("a copy's direction names the host, but its memory is on the device");
    void *const inside = (char *)address + copy.offset;
    *work = (struct work){.to = copy.to_symbol ? inside : pointer((uintptr_t)copy.other),
                          .from = copy.to_symbol ? copy.other : inside,
                          .size = copy.size};
    return 0;
}

int copy_directed(void *to, bool to_device, const void *from, bool from_device, size_t size,
                  CUstream stream)
{
    if (to_device ? is_pageable(to) : is_device_address(to))
        undefined("a copy's destination is on the wrong side");
    if (from_device ? is_pageable(from) : is_device_address(from))
        undefined("a copy's source is on the wrong side");
    return copy_async(to, from, size, stream);
}

int fill_async(void *to, unsigned char byte, size_t size, CUstream stream)
{
    check_device_range(to, size);
    return enqueue((struct work){.effect = FILL, .to = to, .byte = byte, .size = size}, false,
                   stream);
}

#if CUDA_VERSION >= 12080
int copy_batch(const CUdeviceptr *to, const CUdeviceptr *from, const size_t *sizes, size_t count,
               const CUmemcpyAttributes *attributes, const size_t *firsts, size_t attribute_count,
               CUstream stream)
{
    PASS(resolve(&stream));
    if (stream->legacy || attribute_count == 0 || attribute_count > count || firsts[0] != 0)
        return CUDA_ERROR_INVALID_VALUE;
    const bool staged = attributes->srcAccessOrder == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL;
    if (attribute_count > 1 ||
        (!staged && attributes->srcAccessOrder != CU_MEMCPY_SRC_ACCESS_ORDER_STREAM))
        undefined("a batch's attributes are not modelled");
    if (stream->capture)
        return spoil(stream);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < i; k++)
            if (to[i] < to[k] + sizes[k] && to[k] < to[i] + sizes[i])
                undefined("two copies of a batch overlap");
    for (size_t i = count; i-- > 0;) {
        const struct work work = {.to = pointer(to[i]), .from = pointer(from[i]), .size = sizes[i]};
        if (staged && is_device_address(work.from))
            undefined("a batch that reads device memory during the call is not modelled");
        PASS(enqueue(work, staged, stream));
    }
    return 0;
}
#endif
