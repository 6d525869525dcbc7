/* The macros' machinery in a .cu file: the device copies, and this file's way to find them. */
#ifndef CUONCE_DEVICE_H
#define CUONCE_DEVICE_H

#include <cuda_runtime_api.h>

/* ---- The module ----

   Every module's key has one name, so CUDA can be asked for the key of a kernel's module. Its size
   is a hash of the file's name, which mostly tells the file without loading any other. */
#if defined(__CUDACC_RDC__) || defined(__CLANG_RDC__)
#define CUONCE_ONE_A_MODULE_ inline CUONCE_HIDDEN_
CUONCE_ONE_A_MODULE_ __device__ char cuonce_module_key[1022];
#else
#define CUONCE_ONE_A_MODULE_ static
__device__ char cuonce_module_key[1 + ::cuonce_detail::hash(__BASE_FILE__) % 1021];
#endif

static int cuonce_locate_(const void *cuonce_symbol, void **cuonce_address)
{
    const cudaError_t cuonce_error = cudaGetSymbolAddress(cuonce_address, cuonce_symbol);
    if (cuonce_error != cudaSuccess)
        static_cast<void>(cudaGetLastError());
    return static_cast<int>(cuonce_error);
}

CUONCE_ONE_A_MODULE_ cuonce_file cuonce_this_file_ = {
    __BASE_FILE__,     &cuonce_this_binary,      cuonce_locate_,
    cuonce_module_key, sizeof cuonce_module_key, {}};

/* nvcc registers a file between its constructor functions and its C++ static objects. The launch
   hook sees that happen; without it, the library goes by this count. */
__attribute__((constructor(101))) static void cuonce_file_arrives_()
{
    __atomic_add_fetch(&cuonce_this_binary.unreached, 1, __ATOMIC_RELAXED);
    cuonce_link_file(&cuonce_this_file_);
}
[[maybe_unused]] static const uint32_t cuonce_file_reached_ =
    __atomic_sub_fetch(&cuonce_this_binary.unreached, 1, __ATOMIC_RELEASE);

/* ---- The launch hook ---- */

#ifdef CUONCE_NO_LAUNCH_HOOK
#define CUONCE_HOOKED_ 0
#define CUONCE_WANT_TRIAL_ static_cast<void>(0)
#else
#define CUONCE_HOOKED_ 1
#define CUONCE_WANT_TRIAL_ (cuonce_trial_launch_ = cuonce_launch_trial_<0>)

/* Only the linker's flags define this, and only a hidden symbol fails a shared library's link. It
   calls `launch`, and stops the program unless that reaches the wrappers. No CUDA starts. */
#define CUONCE_TRIAL_ \
    cuonce_needs_its_linker_flags__link_as_pkg_config_says_or_define_CUONCE_NO_LAUNCH_HOOK
extern "C" CUONCE_HIDDEN_ void CUONCE_TRIAL_(void (*launch)(), const char *file);

/* Templates, so that only a file with a constant has them. The linker gathers cold code, so loading
   touches a few pages of it, and not one in every file. */
extern "C++" {
template <int> static __global__ void cuonce_trial() {}
template <int Zero> __attribute__((cold, flatten)) static void cuonce_trial_itself_()
{
    cuonce_trial<Zero><<<1, 1>>>();
}
template <int Zero> __attribute__((cold)) static void cuonce_launch_trial_()
{
    CUONCE_TRIAL_(cuonce_trial_itself_<Zero>, __BASE_FILE__);
}
}
static void (*cuonce_trial_launch_)();

/* CUDA's static runtime sets itself up at priority 150. */
__attribute__((constructor(200))) static void cuonce_file_tries_()
{
    if (cuonce_trial_launch_)
        cuonce_trial_launch_();
}
#endif

/* ---- Copies ---- */

#ifdef __CUDA_ARCH__
#define CUONCE_VALUE_(name) (static_cast<typename CUONCE_NAMED_(name)::on_device &>(name))
#endif

#define CUONCE_COPY_(id, record, symbol)                                               \
    static cuonce_copy CUONCE_JOIN_(id, _copy) = {&(record),                           \
                                                  &cuonce_this_file_,                  \
                                                  __BASE_FILE__,                       \
                                                  ::cuonce_detail::address(&(symbol)), \
                                                  sizeof(symbol),                      \
                                                  CUONCE_HOOKED_,                      \
                                                  {}};                                 \
    CUONCE_AT_LOAD_(CUONCE_JOIN_(id, _copy),                                           \
                    (CUONCE_WANT_TRIAL_, CUONCE_NAMED_(symbol)::linked =               \
                                             cuonce_record_copy(&CUONCE_JOIN_(id, _copy))))

#define CUONCE_NAME_(name)                                     \
    CUONCE_AT_FILE_SCOPE_;                                     \
    CUONCE_COPYABLE_(name##_cuonce_type);                      \
    CUONCE_ONE_A_MODULE_ __constant__ name##_cuonce_type name; \
    CUONCE_COPY_(name##_cuonce, name##_cuonce, name)

#define CUONCE_BIND_(id, group, symbol, kind, fill, release, arg)                          \
    CUONCE_AT_FILE_SCOPE_;                                                                 \
    CUONCE_COPYABLE_(::std::remove_cv_t<decltype(symbol)>);                                \
    static_assert(!::std::is_const_v<decltype(symbol)>,                                    \
                  "cuonce: a const symbol is folded into the code, and cannot be filled"); \
    CUONCE_WRAP_FILL_(id, fill, release, arg);                                             \
    CUONCE_CONSTANT_(id, static, id, decltype(symbol), group, #symbol, kind, 1,            \
                     CUONCE_FILL_IS_EARLY_(id), nullptr,                                   \
                     CUONCE_FILL_FIELDS_(id, fill, release, arg));                         \
    CUONCE_REACH_(id, id);                                                                 \
    CUONCE_COPY_(id, id, symbol)

/* False where only the running program knows either address. */
#define CUONCE_SAME_(a, b) (::cuonce_detail::address(&(a)) == ::cuonce_detail::address(&(b)))
#define CUONCE_SURELY_SAME_(a, b) \
    (__builtin_constant_p(CUONCE_SAME_(a, b)) ? CUONCE_SAME_(a, b) : false)

/* The first two statements do nothing but warn. One begins with a word of the user's, or nvcc would
   hide its warning where this is a system header. The other reads the host variable, which nvcc
   objects to if that is on the device too. */
#define CUONCE_MIRROR_(id, group, symbol, host_variable)                                           \
    CUONCE_AT_FILE_SCOPE_;                                                                         \
    static_assert(!CUONCE_SURELY_SAME_(symbol, host_variable),                                     \
                  "cuonce: the symbol is mirrored from itself; qualify the host variable's name"); \
    static_assert(                                                                                 \
        !::cuonce_detail::pointer_for_object<decltype(symbol),                                     \
                                             ::std::remove_reference_t<decltype(host_variable)>>,  \
        CUONCE_POINTER_GIVEN_);                                                                    \
    static_assert(sizeof(host_variable) == sizeof(symbol), CUONCE_WRONG_SIZE_);                    \
    CUONCE_COPYABLE_(::std::remove_reference_t<decltype(host_variable)>);                          \
    static int CUONCE_JOIN_(id, _mirror)(void *cuonce_bytes, size_t cuonce_size, void *)           \
    {                                                                                              \
        symbol, ::cuonce_detail::mirror<::std::remove_reference_t<decltype(host_variable)>>();     \
        static_cast<void>(cuonce_size || reinterpret_cast<const volatile char &>(host_variable));  \
        __builtin_memcpy(cuonce_bytes, ::cuonce_detail::address(&(host_variable)), cuonce_size);   \
        return 0;                                                                                  \
    }                                                                                              \
    CUONCE_BIND_(id, group, symbol, CUONCE_KIND_MIRROR, CUONCE_JOIN_(id, _mirror), nullptr, nullptr)

/* ---- Per-thread symbols: a module's are one group, which takes turns as a scoped one does ---- */

[[maybe_unused]] CUONCE_ONE_A_MODULE_ cuonce_group cuonce_per_thread_symbols_ = {
    CUONCE_GROUP_PER_THREAD, "per thread", &cuonce_this_binary, {}};

/* Only nvcc's device pass can tell the two kinds of variable apart, and not in an array. The rest
   are found out when CUDA registers them. */
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
#define CUONCE_IS_CONSTANT_(symbol) \
    (::std::is_array_v<decltype(symbol)> || __builtin_has_attribute(symbol, constant))
#else
#define CUONCE_IS_CONSTANT_(symbol) true
#endif

#define CUONCE_PER_THREAD_(id, symbol)                                                             \
    static_assert(CUONCE_HOOKED_, "cuonce: CUONCE_PER_THREAD needs the launch hook, which "        \
                                  "CUONCE_NO_LAUNCH_HOOK has turned off");                         \
    static_assert(CUONCE_IS_CONSTANT_(symbol),                                                     \
                  "cuonce: CUONCE_PER_THREAD needs a __constant__ variable, as kernels may write " \
                  "a __device__ one");                                                             \
    CUONCE_BIND_(id, cuonce_per_thread_symbols_, symbol, CUONCE_KIND_PER_CONTEXT, nullptr,         \
                 nullptr, nullptr)

#endif
