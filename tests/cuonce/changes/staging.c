/* CUDA may read a copy's source as late as the copy runs, as it does from a page that someone has
   pinned. Here every copy waits behind a long kernel, while the host moves on. */
#include "tests/cuonce/fixture/gain.h"
#include "tests/cuonce/plugins/plugins.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

/* Enough to fill several of libcuonce's buffers. */
enum { CALLS = 300 };
static cudaStream_t stream;
static unsigned char *out;

/* libcuonce's buffers, those to come too, lie in the main thread's part of the heap. */
static void pin_the_heap(char *start)
{
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    CHECK(mallopt(M_TRIM_THRESHOLD, 1 << 30) && mallopt(M_TOP_PAD, 8 << 20));
    const char *const old_end = sbrk(0);
    static void *volatile filler[1024];
    size_t count = 0;
    while (sbrk(0) == old_end && count < 1024)
        filler[count++] = malloc(100000);
    while (count > 0)
        free(filler[--count]);
    start -= (uintptr_t)start % page;
    const size_t size = (size_t)((char *)sbrk(0) - start);
    CUDA(cudaHostRegister(start, size - size % page, cudaHostRegisterDefault));
}

static void prepare(void)
{
    static char *volatile start;
    start = malloc(1);
    warm_up();
    stream = new_stream();
    out = new_buffer(CALLS * sizeof(struct params));
    if (!standin_calls) /* which reads every source late */
        pin_the_heap(start);
    mallopt(M_PERTURB, 0x55);
}

static void launch_call(int call)
{
    launch_read(&file_a.params, out + (size_t)call * sizeof(struct params), stream,
                call == 0 ? LONG_RUN / 8 : 0);
}

static void check_calls(void)
{
    static struct params seen[CALLS];
    fetch(seen, out, sizeof seen, stream);
    for (int call = 0; call < CALLS; call++)
        CHECK(seen[call].word[0] == call && seen[call].word[WORDS - 1] == -call);
}

/* One buffer serves every call, as a put or a set has taken its bytes when it returns. */
static const struct params *value_for(int call)
{
    static struct params value;
    value.word[0] = call;
    value.word[WORDS - 1] = -call;
    return &value;
}

static void scopes_with_puts(void)
{
    prepare();
    for (int call = 0; call < CALLS; call++) {
        cuonce_scope scope;
        const cuonce_put put = CUONCE_WITH(params, value_for(call), sizeof(struct params));
        OK(cuonce_begin_with(&scope, &scoped, stream, &put, 1));
        launch_call(call);
        OK(cuonce_end(&scope));
    }
    check_calls();
}

static void puts_in_one_scope(void)
{
    cuonce_scope scope;
    prepare();
    OK(cuonce_begin_exclusive(&scope, &scoped, stream));
    for (int call = 0; call < CALLS; call++) {
        OK(CUONCE_PUT(&scope, params, value_for(call), sizeof(struct params)));
        launch_call(call);
    }
    OK(cuonce_end(&scope));
    check_calls();
}

static void sets_between_scopes(void)
{
    prepare();
    for (int call = 0; call < CALLS; call++) {
        cuonce_scope scope;
        OK(CUONCE_SET(params, value_for(call)));
        OK(cuonce_begin(&scope, &scoped, stream));
        launch_call(call);
        OK(cuonce_end(&scope));
    }
    OK(CUONCE_SET(params, value_for(CALLS)));
    check_calls();
}

static void undone_and_put_again(void)
{
    prepare();
    read_with(8, stream, LONG_RUN / 8);
    const unsigned char *const undone = read_in_scope(stream, 0);
    const unsigned char *const own = read_with(9, stream, 0);
    OK(CUONCE_SET(gain, &(int){10}));
    CHECK(got_gain(undone, 7, stream) && got_gain(own, 9, stream));
}

/* Its destructor runs before CUDA waits for the library's work. */
static void unloaded_meanwhile(void)
{
    prepare();
    void *const handle = load_plugin("loner");
    const struct loner *const loner = plugin_exports(handle);
    OK(loner->read_own_gain(1, out, stream, 0));
    OK(loner->read_own_gain(2, out, stream, LONG_RUN / 8));
    OK(loner->read_own_gain(3, out, stream, 0));
    unload_plugin(handle);
    CHECK(got_gain(out, 3, stream));
}

static const struct scenario scenarios[] = {
    {"each scope reads its own put, though the heap is pinned", BOTH, scopes_with_puts},
    {"each kernel between one scope's puts reads its own, though the heap is pinned", BOTH,
     puts_in_one_scope},
    {"each scope between sets reads its own values, though the heap is pinned", BOTH,
     sets_between_scopes},
    {"a scope that undoes a put reads the group's value, though the heap is pinned", BOTH,
     undone_and_put_again},
    {"a scope reads its put from a pinned heap, though its library unloads first", BOTH,
     unloaded_meanwhile},
};
SCENARIO_MAIN(scenarios)
