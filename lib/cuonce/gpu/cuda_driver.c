/* Finding the driver. Its own finder is asked, and not the runtime's, whose name and version differ
   from one runtime to the next. So one build serves every runtime, and nothing links libcuda. */
#include "cuda_driver.h"

#include <dlfcn.h>
#include <link.h>

struct cuonce_driver cuonce_cu;
const struct cuonce_gpu *cuonce_gpu;

/* POSIX makes the two kinds of pointer alike, so `member` may be any function's. */
static NO_MUTEX cuonce_status keep_function(const char *name, void *function, void *member)
{
    memcpy(member, (const void *)&function, sizeof function);
    return cuonce_explain(name, function ? cudaSuccess : cudaErrorCallRequiresNewerDriver);
}

static NO_MUTEX cuonce_status find_function(PFN_cuGetProcAddress_v12000 finder, const char *name,
                                            int version, void *member)
{
    void *function = NULL;
    TRY(cuonce_explain("cuGetProcAddress", (int)finder(name, &function, version,
                                                       CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL)));
    return keep_function(name, function, member);
}

/* A runtime has loaded the driver by now. It is never unloaded. */
static NO_MUTEX cuonce_status find_driver(struct cuonce_driver *driver)
{
    PFN_cuGetProcAddress_v12000 finder;
    PFN_cuDriverGetVersion_v2020 get_version;
    int driver_version;
    void *const library = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!library)
        return cuonce_fail(CUONCE_NO_DEVICE, "%s; install an NVIDIA driver", dlerror());
    TRY(keep_function("cuGetProcAddress", dlsym(library, "cuGetProcAddress_v2"), &finder));
    TRY(find_function(finder, "cuDriverGetVersion", 2020, &get_version));
    TRY(cuonce_explain("cuDriverGetVersion", (int)get_version(&driver_version)));
#define FIND_MEMBER(name, version) TRY(find_function(finder, "cu" #name, version, &driver->name));
    DRIVER_FUNCTIONS(FIND_MEMBER)
    if (driver_version >= 12040)
        TRY(find_function(finder, "cuStreamGetGreenCtx", 12040, &driver->StreamGetGreenCtx));
    if (driver_version >= 12050)
        TRY(find_function(finder, "cuStreamGetCtx", 12050, &driver->StreamGetBothCtx));
#if CUDA_VERSION >= 12080
    if (driver_version >= 12080)
        TRY(find_function(finder, "cuMemcpyBatchAsync", 12080, &driver->MemcpyBatchAsync));
#endif
    return CUONCE_OK;
}

/* Threads do not wait for each other here. The first CUDA call needs the loader's lock, which a
   thread that calls from a constructor already holds. */
static UNLOCKS cuonce_status load_driver(void)
{
    struct cuonce_driver found = CUONCE_ZERO_;
    if (cuonce_cu.CtxGetId)
        return CUONCE_OK;
    TRY(UNLOCKED(find_driver(&found)));
    if (!cuonce_cu.CtxGetId)
        cuonce_cu = found;
    return CUONCE_OK;
}

static UNLOCKS void finish_starting(bool succeeded)
{
    cuonce_cuda_started(succeeded);
    /* Once only, as threads that have seen it read it without the mutex. */
    if (succeeded && !cuonce_gpu)
        STORE(cuonce_gpu, &cuonce_cuda, RELEASE);
}

cuonce_status cuonce_open_gpu(void)
{
    int devices;
    if (cuonce_gpu)
        return CUONCE_OK;
    cuonce_cuda_starting();
    cuonce_status status = UNLOCKED(RUNTIME(cudaGetDeviceCount, &devices));
    if (status == CUONCE_OK)
        status = load_driver();
    finish_starting(status == CUONCE_OK);
    return status;
}

static NO_MUTEX int is_the_driver(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    return strstr(object->dlpi_name, "/libcuda.so") != NULL;
}

/* Unlike dlopen, a walk of the loaded objects opens no file, and waits for no constructor. */
bool cuonce_gpu_has_started(void)
{
    CUcontext unused;
    if (cuonce_gpu || !cuonce_has_cuda())
        return cuonce_has_cuda();
    if (!cuonce_cu.CtxGetId && !UNLOCKED(dl_iterate_phdr(is_the_driver, NULL)))
        return false;
    cuonce_mute(true);
    const bool loaded = load_driver() == CUONCE_OK;
    cuonce_mute(false);
    if (!loaded || UNLOCKED(cuonce_cu.CtxGetCurrent(&unused)) != CUDA_SUCCESS)
        return false;
    cuonce_cuda_starting();
    finish_starting(true);
    return true;
}
