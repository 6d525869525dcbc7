/* CUDA's life in a process: its versions, its start, fork and exit. */
#include "model.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool started, forked, unloading;

/* The loader's count of loaded objects at this thread's last runtime call, if STANDIN_STATIC_12. */
static _Thread_local unsigned long long loads_at_last_call;

static long version_in(const char *variable)
{
    const char *const chosen = getenv(variable);
    return chosen ? strtol(chosen, NULL, 10) : CUDA_VERSION;
}

int driver_version(void)
{
    const long version = version_in("STANDIN_DRIVER");
    if (version < 12000 || version > CUDA_VERSION)
        undefined("STANDIN_DRIVER must lie between 12000 and the toolkit's CUDA_VERSION");
    return (int)version;
}

int runtime_version(void)
{
    const long version = version_in("STANDIN_RUNTIME");
    if (version < 12000 || version >= 14000)
        undefined("STANDIN_RUNTIME must lie between 12000 and 13999");
    return (int)version;
}

/* By its path, as a sanitizer's dlopen would not search this library's folder. */
void load_driver(void)
{
    Dl_info self;
    char path[PATH_MAX];
    if (!dladdr(&started, &self))
        undefined("the loader does not know this library");
    const char *const slash = strrchr(self.dli_fname, '/');
    snprintf(path, sizeof path, "%.*slibcuda.so.1", slash ? (int)(slash + 1 - self.dli_fname) : 0,
             self.dli_fname);
    if (!dlopen(path, RTLD_NOW))
        undefined(dlerror());
}

static int read_load_count(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = object->dlpi_adds;
    return 1;
}

static void at_exit(void)
{
    unloading = true;
}

/* Like the real one, the first call needs the loader's lock. */
void start_cuda(void)
{
    if (!started) {
        load_driver();
        if (!atomic_exchange(&started, true))
            atexit(at_exit);
    }
    if (getenv("STANDIN_STATIC_12"))
        dl_iterate_phdr(read_load_count, &loads_at_last_call);
}

/* If nothing was loaded since this thread's last call, the file's binary was there for it. */
bool registers_too_late(void)
{
    unsigned long long loads = 0;
    if (loads_at_last_call == 0)
        return false;
    dl_iterate_phdr(read_load_count, &loads);
    return loads == loads_at_last_call;
}

bool standin_has_started(void)
{
    return started;
}

int process_error(void)
{
    if (forked || !started)
        return cudaErrorInitializationError;
    if (unloading)
        return cudaErrorCudartUnloading;
    const char *const visible = getenv("CUDA_VISIBLE_DEVICES");
    return visible && !*visible ? cudaErrorNoDevice : 0;
}

static void in_child(void)
{
    forked = started;
    unlock();
}

__attribute__((constructor)) static void watch_fork(void)
{
    pthread_atfork(lock, unlock, in_child);
}
