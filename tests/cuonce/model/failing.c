#include "failing.h"

#include "model_units.h"

#include "lib/cuonce/host/launchers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static bool fail_allocations, fired, armed;
static long countdown;
static uint64_t calls_before;
static void *allocations[512];
static void (*story)(void);
static struct {
    bool fired;
    long objects;
} *outcome;

/* The linker sends libcuonce's calls here. */
int __real_posix_memalign(void **memory, size_t align, size_t size);
int __wrap_posix_memalign(void **memory, size_t align, size_t size);
FILE *__real_open_memstream(char **text, size_t *size);
FILE *__wrap_open_memstream(char **text, size_t *size);
void __real_free(void *memory);
void __wrap_free(void *memory);

static bool refuse_allocation(void)
{
    if (!armed || !fail_allocations || --countdown != 0)
        return false;
    return fired = true;
}

static void **entry_for(const void *memory)
{
    for (size_t i = 0; i < sizeof allocations / sizeof *allocations; i++)
        if (allocations[i] == memory)
            return &allocations[i];
    return NULL;
}

int __wrap_posix_memalign(void **memory, size_t align, size_t size)
{
    if (refuse_allocation())
        return ENOMEM;
    void **const entry = entry_for(NULL);
    CHECK(entry && __real_posix_memalign(memory, align, size) == 0);
    *entry = *memory;
    return 0;
}

FILE *__wrap_open_memstream(char **text, size_t *size)
{
    return refuse_allocation() ? NULL : __real_open_memstream(text, size);
}

void __wrap_free(void *memory)
{
    void **const entry = entry_for(memory);
    if (entry)
        *entry = NULL;
    __real_free(memory);
}

CUcontext story_context;

void arm(void)
{
    armed = !fired;
    cuonce_fail(CUONCE_OK, "%s", "");
    calls_before = standin_calls(NULL);
    if (armed && !fail_allocations)
        standin_fail(NULL, countdown, cudaErrorUnknown);
}

bool met_failure(void)
{
    if (armed && !fail_allocations) {
        countdown -= (long)(standin_calls(NULL) - calls_before);
        fired = standin_failed();
    }
    const bool now = armed && fired;
    armed = false;
    /* The one call that nothing can make up for is the one that restores the context. */
    if (now && !fail_allocations && story_context)
        make_current(story_context);
    return now;
}

bool disarm(cuonce_status status)
{
    const bool now = met_failure();
    if (status == CUONCE_OK)
        return true;
    CHECK(now && *cuonce_error_message());
    CHECK(fail_allocations ? status == CUONCE_NO_MEMORY
                           : status == CUONCE_CUDA_ERROR || status == CUONCE_FILL_FAILED);
    CUDA(cudaPeekAtLastError());
    return false;
}

static struct {
    const unsigned char *out;
    struct params expected;
    size_t size;
    cudaStream_t stream;
} long_reads[32];
static size_t long_read_count;

void expect_at_end(const unsigned char *out, const void *expected, size_t size, cudaStream_t stream)
{
    const size_t i = long_read_count++;
    CHECK(i < sizeof long_reads / sizeof *long_reads && size <= sizeof(struct params));
    long_reads[i].out = out;
    long_reads[i].size = size;
    long_reads[i].stream = stream;
    memcpy(&long_reads[i].expected, expected, size);
}

/* One that holds libcuonce, and so must leave nothing of that behind either. */
static void unload_as_a_plugin(void)
{
    struct binary_state *const binary = of_binary(&cuonce_this_binary);
    binary->path = "as if it were a plug-in";
    binary->holds_library = true;
    binary->sources = 1;
    cuonce_unlink_binary(&cuonce_this_binary);
    cuonce_lock();
    if (cuonce_this_launcher)
        cuonce_remove_launcher(cuonce_this_launcher);
    cuonce_unlock();
}

static void tell_story(void)
{
    story();
    for (size_t i = 0; i < long_read_count; i++)
        CHECK(got(long_reads[i].out, &long_reads[i].expected, long_reads[i].size,
                  long_reads[i].stream));
    OK(cuonce_release(&workspace));
    unload_as_a_plugin();
    for (size_t i = 0; i < sizeof allocations / sizeof *allocations; i++)
        CHECK(!allocations[i]);
    CHECK(homes_alive() == 0);
    CHECK(outcome->objects < 0 || standin_live_objects() == outcome->objects);
    outcome->objects = standin_live_objects();
    outcome->fired = fired;
}

void fail_each(void (*which)(void))
{
    outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(outcome != MAP_FAILED);
    story = which;
    outcome->objects = -1;
    countdown = 1000000;
    in_child(tell_story);
    for (int kind = 0; kind < 2; kind++) {
        fail_allocations = kind;
        countdown = 0;
        do {
            countdown++;
            /* This is printed if the child fails. */
            cuonce_fail(CUONCE_OK, "%s %ld was failed", kind ? "allocation" : "call", countdown);
            in_child(tell_story);
        } while (outcome->fired);
        CHECK(countdown > 3);
    }
}
