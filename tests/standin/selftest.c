/* The stand-in's traps do spring. Other tests show only that libcuonce stays out of them. */
#include "tests/cuonce/fixture/driver.h"
#include "tests/cuonce/fixture/fixture.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char ptx[] = ".version 8.0\n"
                          ".const .align 4 .b8 bytes[4] = {1, 2};\n"
                          ".const .align 4 .f32 half = 0f3F000000;\n"
                          ".visible .entry bytes_probe(\n";

static void driver_before_the_start(void)
{
    int version;
    CHECK(!dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
    CUDA(cudaDriverGetVersion(&version));
    void *const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    void *address = driver ? dlsym(driver, "cuGetProcAddress_v2") : NULL;
    PFN_cuGetProcAddress_v12000 find;
    PFN_cuCtxGetCurrent_v4000 get_current;
    CUcontext context;
    memcpy(&find, &address, sizeof find);
    CHECK(find && find("cuCtxGetCurrent", &address, 4000, 0, NULL) == CUDA_SUCCESS);
    memcpy(&get_current, &address, sizeof get_current);
    CHECK(get_current(&context) == CUDA_ERROR_NOT_INITIALIZED && !standin_has_started());
    CUDA(cudaFree(NULL));
    CHECK(get_current(&context) == CUDA_SUCCESS && standin_has_started());
}

static void newer_runtime(void)
{
    void *address;
    CHECK(setenv("STANDIN_RUNTIME", "13020", 1) == 0);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    CHECK(cudaGetDriverEntryPoint("cuCtxGetId", &address, 0, NULL) == cudaErrorInvalidValue);
#pragma GCC diagnostic pop
}

static CUfunction load_probe(CUmodule *module)
{
    CUfunction function;
    CUDA(cudaFree(NULL));
    DRIVER(cuModuleLoadData, 2000, module, ptx);
    DRIVER(cuModuleGetFunction, 2000, &function, *module, "bytes_probe");
    return function;
}

static void initialisers(void)
{
    CUmodule module;
    CUdeviceptr address;
    float half;
    CHECK(reads(&(struct readable){load_probe(&module), NULL, 4}, "\1\2\0"));
    DRIVER(cuModuleGetGlobal, 3020, &address, NULL, module, "half");
    DRIVER(cuMemcpyDtoHAsync, 3020, &half, address, sizeof half, NULL);
    CUDA(cudaDeviceSynchronize());
    CHECK(half == 0.5F);
}

static bool can_touch(const volatile char *byte)
{
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, _exit);
        _exit(*byte);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    return status == 0;
}

static void managed_memory(void)
{
    CUmodule module;
    void *managed;
    standin_set_concurrent_managed_access(false);
    CUDA(cudaMallocManaged(&managed, 1, cudaMemAttachGlobal));
    CHECK(can_touch(managed));
    start_read(&(struct readable){load_probe(&module), NULL, 4}, new_stream(), LONG_RUN);
    CUDA(cudaStreamSynchronize(new_stream()));
    CHECK(!can_touch(managed));
    CUDA(cudaDeviceSynchronize());
    CHECK(can_touch(managed));
}

static CUcontext green;

static void enter_green(void)
{
    make_current(green);
}

static void share_green(void)
{
    create_green_context();
    green = current_context();
    make_current(NULL);
    join(spawn(enter_green));
    enter_green();
    fputs("one at a time\n", stderr);
    join(spawn(enter_green));
}

static void green_in_two_threads(void)
{
    need_cuda(12050, "green contexts");
    CHECK(stops_with(share_green, "one at a time\nstand-in: a green context was made current"));
}

static void detached_stream(void)
{
    CUgreenCtx gone = create_green_context();
    cudaStream_t stream = new_stream();
    destroy_green_context(gone);
    CHECK(cudaStreamQuery(stream) == cudaErrorContextIsDestroyed);
    standin_detach_streams();
    CHECK((int)cudaStreamQuery(stream) == 917);
    CUDA(cudaStreamDestroy(stream));
}

static void pause_in_stream(void *unused)
{
    (void)unused;
    pause_inside();
}

static void wait_for_device(void)
{
    CUDA(cudaDeviceSynchronize());
    CHECK(flag_is_up(&may_resume));
}

static void held_stream(void)
{
    CUmodule module;
    const struct readable bytes = {load_probe(&module), NULL, 4};
    cudaStream_t held = new_stream();
    CUDA(cudaLaunchHostFunc(held, pause_in_stream, NULL));
    const unsigned char *const out = start_read(&bytes, held, 0);
    await_flag(&has_paused);
    CHECK(reads(&bytes, "\1\2\0") && cudaStreamQuery(held) == cudaErrorNotReady);
    const pthread_t waiter = spawn(wait_for_device);
    while (standin_blocked_threads() == 0)
        usleep(100);
    raise_flag(&may_resume);
    join(waiter);
    CHECK(got(out, "\1\2\0", 4, held));
}

static const struct scenario scenarios[] = {
    {"the stand-in's driver is loaded on demand, and refuses calls until CUDA starts", STANDIN,
     driver_before_the_start},
    {"the stand-in's driver refuses a newer runtime's version", STANDIN, newer_runtime},
    {"the stand-in reads a PTX text's initialisers", STANDIN, initialisers},
    {"the stand-in's managed memory can fault on the host while a kernel runs", STANDIN,
     managed_memory},
    {"the stand-in stops a green context that is current in two threads", STANDIN,
     green_in_two_threads},
    {"the stand-in gives error 917 for a stream that outlived its green context", STANDIN,
     detached_stream},
    {"a host function holds its stream on the stand-in, and no other", STANDIN, held_stream},
};
SCENARIO_MAIN(scenarios)
