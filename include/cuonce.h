/* libcuonce: __constant__ data that uploads itself at first use.

   For C11, C++17 and CUDA C++17. Every call may be the first, from any thread. A failed call
   leaves its reason in cuonce_error_message(), and may be repeated.

   A binary is a program or a shared library. A context is CUDA's: each GPU has one, and a reset
   brings a new one. The hook is cuonce_ensure.

   A launch that a binary makes through the CUDA runtime runs the hook by itself, given the linker
   flags that pkg-config and CMake carry. -DCUONCE_NO_LAUNCH_HOOK does without them. */
#ifndef CUONCE_H
#define CUONCE_H

#include <cuonce/macros.h>
#include <cuonce/records.h>
#include <cuonce/status.h>

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* ---- Declaring: in a header, at file or namespace scope ---- */

/* A group is the set of constants that one hook uploads. */
#define CUONCE_DECLARE_GROUP(group) CUONCE_EXTERN_(hidden, cuonce_group group)

/* In device code `name` is a true __constant__. Each file's copy is filled; with -rdc there is one
   copy. The type may be an array, such as double[256]. It must be no more than its bytes, as
   __half2 is and std::string is not. */
#define CUONCE_DECLARE(type, name) CUONCE_DECLARE_(hidden, type, name)

/* Names are hidden in their own binary. These forms export them from a shared library. */
#define CUONCE_DECLARE_GROUP_PUBLIC(group) CUONCE_EXTERN_(default, cuonce_group group)
#define CUONCE_DECLARE_PUBLIC(type, name) CUONCE_DECLARE_(default, type, name)

/* ---- Defining: once, in any .c, .cpp or .cu file ---- */

/* A plain group: values that are fixed, or change between phases of a program. */
#define CUONCE_DEFINE_GROUP(group) \
    CUONCE_NOT_INLINE_;            \
    CUONCE_WITH_ID_(CUONCE_GROUP_, group, CUONCE_GROUP_PLAIN)

/* A scoped group: values that change at any time, with their readers launched in scopes. */
#define CUONCE_DEFINE_SCOPED_GROUP(group) \
    CUONCE_NOT_INLINE_;                   \
    CUONCE_WITH_ID_(CUONCE_GROUP_, group, CUONCE_GROUP_SCOPED)

/* The value is a constant expression or a braced initialiser. */
#define CUONCE_DEFINE(group, name, ...) CUONCE_WITH_ID_(CUONCE_DEFINE_, group, name, __VA_ARGS__)

/* int fill(void *value, size_t size, void *arg) gets zeroed bytes and returns 0 on success. It
   succeeds once a process, at first need, and may read other constants with CUONCE_VALUE.
   In C++, here and below, `arg` is evaluated when the function is called, and a call that needs the
   function is CUONCE_TOO_EARLY until the file's static objects above this line have been made. */
#define CUONCE_DEFINE_LAZY(group, name, fill, arg) \
    CUONCE_WITH_ID_(CUONCE_FILLED_, group, name, CUONCE_KIND_LAZY, fill, CUONCE_NULL_, arg)

/* Filled once a context, with that context current, so the value may hold device pointers.
   void release(void *value, int context_alive, void *arg), or null, gets the value when its binary
   unloads, or some time after its context has gone. It is not called at exit. */
#define CUONCE_DEFINE_PER_CONTEXT(group, name, fill, release, arg) \
    CUONCE_WITH_ID_(CUONCE_FILLED_, group, name, CUONCE_KIND_PER_CONTEXT, fill, release, arg)

/* ---- Adopting existing code ---- */

/* In a .cu file, directly below an existing __constant__ or __device__ variable. A null fill keeps
   the variable's own bytes, and sets lie over them. It binds this file's copy alone, so a variable
   shared by `extern` needs -rdc. A constructor's cudaMemcpyToSymbol to it is kept as a
   CUONCE_WRITE. */
#define CUONCE_BIND(group, symbol, fill, arg) \
    CUONCE_WITH_ID_(CUONCE_BIND_, group, symbol, CUONCE_KIND_LAZY, fill, CUONCE_NULL_, arg)

/* The same with a value for each context, filled and released as by CUONCE_DEFINE_PER_CONTEXT. */
#define CUONCE_BIND_PER_CONTEXT(group, symbol, fill, release, arg) \
    CUONCE_WITH_ID_(CUONCE_BIND_, group, symbol, CUONCE_KIND_PER_CONTEXT, fill, release, arg)

/* CUONCE_BIND from a host variable of the same size. That is read at first use. If a launch came
   first, it is compared again until and at the first hook, prepare or begin. */
#define CUONCE_MIRROR(group, symbol, host_variable) \
    CUONCE_WITH_ID_(CUONCE_MIRROR_, group, symbol, host_variable)

/* In a .cu file, directly below a __constant__ variable, with no group, hook or scope. Each launch
   then reads the bytes that its own thread last gave to cudaMemcpyToSymbol in this context. Bytes
   that the thread never wrote are the last writer's, or else the initialiser's. */
#define CUONCE_PER_THREAD(symbol) CUONCE_WITH_ID_(CUONCE_PER_THREAD_, symbol)

/* int init(void *arg), an old constructor's host work. It succeeds once a process, before the
   group's fills, and may CUONCE_SET the group's constants; a value set earlier from outside stays.
   One file's inits run in source order. Between the files of a binary there is no order. */
#define CUONCE_ON_FIRST_USE(group, init, arg) CUONCE_WITH_ID_(CUONCE_INIT_, group, init, arg)

/* ---- Values ---- */

/* The value, read-only, in host and device code. On the host it fills on demand. If that fails it
   stops the program with the message, or fails the init or fill that it is in. It refers to the
   value in place: to get a status, or where another thread may be in CUONCE_SET, use CUONCE_GET. */
#define CUONCE_VALUE(name) CUONCE_VALUE_(name)

/* CUONCE_GET(name, &out) and CUONCE_SET(name, &in) copy a whole value, and return a status. The
   pointer's target must have the constant's size, and not be device memory. For a per-context
   constant both mean the current context, which they create if need be; any other constant has one
   value, which a set changes for every GPU.

   A set replaces a pending fill. Once a plain group is in use, a set waits for all of a context's
   work and then uploads: at once in the caller's context, at the next hook or launch in the others.
   That must stay out of captures. It holds back the launches that run the hook; no thread may be
   launching readers in other ways. In a scoped group a set waits for nothing, and takes effect at
   the next scope or launch. */
#define CUONCE_GET(name, ...)                                                                \
    cuonce_get(CUONCE_RECORD_(name), CUONCE_SIZED_(name, (__VA_ARGS__)), CUONCE_SIZE_(name), \
               CUONCE_CALLER)
#define CUONCE_SET(name, ...)                                                                \
    cuonce_set(CUONCE_RECORD_(name), CUONCE_SIZED_(name, (__VA_ARGS__)), CUONCE_SIZE_(name), \
               CUONCE_CALLER)

/* A set of `bytes` bytes at `offset`, from host memory. The rest keeps its value, and is not sent.
   Before the fill, a write is kept and applied after it. A range past the end is CUONCE_MISUSE. */
#define CUONCE_WRITE(name, pointer, bytes, offset) \
    cuonce_write(CUONCE_RECORD_(name), pointer, bytes, offset, CUONCE_CALLER)

/* ---- The hook ---- */

/* A hook or scope covers every file's copies, and so makes CUDA load every file. In a .cu file that
   defines CUONCE_PER_FILE before this header, it covers the kernels that this file alone defines,
   and loads no other file. With -rdc, and in C and C++ files, the macro changes nothing.

   CUONCE_FILE is what the calls of this file cover, for cuonce_ensure_for and its kin. */
#define CUONCE_FILE CUONCE_FILE_

/* After CUONCE_OK, any kernel launched in the current context, on any stream, reads the group's
   values. Call it first in every entry point: once done, it costs one cuCtxGetId. A launch that
   comes without it runs it, but can report a failure only through cudaGetLastError. */
CUONCE_INLINE_ CUONCE_MUST_CHECK cuonce_status cuonce_ensure(cuonce_group *group)
{
    return cuonce_ensure_for(group, CUONCE_CALLER, CUONCE_FILE);
}

/* The hook's host half: inits and fills, and no CUDA. */
CUONCE_INLINE_ CUONCE_MUST_CHECK cuonce_status cuonce_prepare(cuonce_group *group)
{
    return cuonce_prepare_for(group, CUONCE_CALLER);
}

/* ---- Scopes, for scoped groups ---- */

/* The hook; and work put on `stream` before cuonce_end reads one unchanging set of values. A scope
   belongs to its thread. A failed begin needs no end. In a capture it is only the hook. While this
   thread has a scope of the group open, another gets that one's values, whatever was set since; but
   it is CUONCE_MISUSE to hand such values on past the end of the scope that they came from. */
CUONCE_INLINE_ CUONCE_MUST_CHECK cuonce_status cuonce_begin(cuonce_scope *scope,
                                                            cuonce_group *group,
                                                            cuonce_stream stream)
{
    return cuonce_begin_for(scope, group, CUONCE_STREAM(stream), CUONCE_CALLER, CUONCE_FILE);
}

/* A scope that may put values of its own. It starts with the group's values, and the next scope
   undoes what it put. In a capture it returns CUONCE_CAPTURING. Inside it, this thread's hooks and
   scopes of the group are CUONCE_MISUSE. */
CUONCE_INLINE_ CUONCE_MUST_CHECK cuonce_status cuonce_begin_exclusive(cuonce_scope *scope,
                                                                      cuonce_group *group,
                                                                      cuonce_stream stream)
{
    return cuonce_begin_with_for(scope, group, CUONCE_STREAM(stream), CUONCE_NULL_, 0,
                                 CUONCE_CALLER, CUONCE_FILE);
}

/* In an exclusive scope: work put on its stream from here on reads these as the constant's first
   `bytes` bytes. Returns a cuonce_status.

   Host memory is read before the call returns, and may then be freed; for pinned and managed memory
   the call first waits for the stream. Device memory is read in the order of the scope's stream,
   and must stay until then. */
#define CUONCE_PUT(scope, name, pointer, bytes) CUONCE_PUT_AT(scope, name, pointer, bytes, 0)

/* The same at `offset`. A range past the end is CUONCE_MISUSE. */
#define CUONCE_PUT_AT(scope, name, pointer, bytes, offset) \
    cuonce_put_at(scope, CUONCE_RECORD_(name), pointer, bytes, offset)

/* cuonce_begin_exclusive and `count` puts in one step. It need not undo bytes that it is about to
   replace, which saves a copy.

       const cuonce_put puts[] = {CUONCE_WITH(gain, &value, sizeof value)}; */
CUONCE_INLINE_ CUONCE_MUST_CHECK cuonce_status cuonce_begin_with(cuonce_scope *scope,
                                                                 cuonce_group *group,
                                                                 cuonce_stream stream,
                                                                 const cuonce_put *puts,
                                                                 size_t count)
{
    return cuonce_begin_with_for(scope, group, CUONCE_STREAM(stream), puts, count, CUONCE_CALLER,
                                 CUONCE_FILE);
}
#define CUONCE_WITH(name, pointer, bytes) {CUONCE_RECORD_(name), (pointer), (bytes)}

/* Ends the scope, even when it fails. It waits for nothing, and the stream may then be destroyed.
   From another thread it ends the scope too, but returns CUONCE_MISUSE; and a thread's scopes end
   when it exits. After either, the next change waits for all of the context's work. */
CUONCE_EXPORT_ cuonce_status cuonce_end(cuonce_scope *scope);

/* ---- Code that is loaded at run time ---- */

/* The same types as cudaLibrary_t or CUlibrary, and CUmodule, without CUDA's headers. */
typedef struct CUlib_st *cuonce_library;
typedef struct CUmod_st *cuonce_module;

/* From the next hook or scope on, each global of the code that has the name of one of the group's
   constants is one more copy of it. A qualified name is matched in its mangled form, and a name
   that the code lacks is passed over. A library is filled in every context. A module must belong to
   the current context, and is forgotten with that.

   Another size, an ambiguous name, no name in common, or code that is attached already, is
   CUONCE_MISUSE and changes nothing. */
CUONCE_EXPORT_ CUONCE_MUST_CHECK cuonce_status cuonce_attach_library(cuonce_group *group,
                                                                     cuonce_library library);
CUONCE_EXPORT_ CUONCE_MUST_CHECK cuonce_status cuonce_attach_module(cuonce_group *group,
                                                                    cuonce_module module);

/* Call it before unloading attached code. It waits for the copies that are on their way there, and
   for the kernels that may read them: in a plain group, for all of the context's work. */
CUONCE_EXPORT_ cuonce_status cuonce_detach(cuonce_group *group, const void *handle);

/* ---- Singletons: one object a context ---- */

/* An initialiser for a cuonce_singleton. int create(void **object, void *arg) returns 0 on
   success. void destroy(void *object, int context_alive, void *arg) may be null. */
#define CUONCE_SINGLETON(create, destroy, arg) {#create, (create), (destroy), (arg), {0}}

/* The current context's object, made once at first use, from any thread; then it costs as much as
   the hook. A failed `create` runs again at the next call. `object` may be null, and gets null on
   failure. */
CUONCE_INLINE_ CUONCE_MUST_CHECK cuonce_status cuonce_instance(cuonce_singleton *singleton,
                                                               void **object)
{
    return cuonce_instance_for(singleton, object, CUONCE_CALLER);
}

/* Destroys the singleton's objects in every context; the next cuonce_instance starts afresh. No
   other thread may be using the singleton. A plug-in calls it from a destructor function. */
CUONCE_EXPORT_ cuonce_status cuonce_release(cuonce_singleton *singleton);

/* ---- Seeing inside. CUONCE_LOG=1 in the environment traces fills, uploads and long waits. ---- */

/* How often the group has been sent to a context. */
CUONCE_EXPORT_ uint64_t cuonce_upload_count(const cuonce_group *group);

/* Lists the groups, their constants, each copy's file, and for each context its uploads and
   attached code. Open scopes and running fills are listed with their threads. It calls no CUDA. */
CUONCE_EXPORT_ cuonce_status cuonce_report(FILE *out);

/* The whole group's hook; then it reads every copy back, and CUONCE_MISMATCH names those that
   differ. */
CUONCE_INLINE_ CUONCE_MUST_CHECK cuonce_status cuonce_verify(cuonce_group *group)
{
    return cuonce_verify_for(group, CUONCE_CALLER);
}

#ifdef __cplusplus
#include <cuonce/guard.h>
#endif

#endif
