/* The machinery behind the macros of <cuonce.h>. Names that end in an underscore are internal. */
#ifndef CUONCE_MACROS_H
#define CUONCE_MACROS_H

#include <cuonce/records.h>

#define CUONCE_HIDDEN_ __attribute__((visibility("hidden")))
#define CUONCE_INLINE_ static inline __attribute__((unused))
#define CUONCE_PASTE_(a, b) a##b
#define CUONCE_JOIN_(a, b) CUONCE_PASTE_(a, b)

/* What the compiler says of the usual mistakes. */
#define CUONCE_IN_FUNCTION_ "cuonce: move this out of the function, to file or namespace scope"
#define CUONCE_BAD_INIT_ "cuonce: write the init as int init(void *arg), and return 0 on success"
#define CUONCE_BAD_FILL_ "cuonce: write the fill as int fill(void *value, size_t size, void *arg)"
#define CUONCE_BAD_RELEASE_ \
    "cuonce: write the release as void release(void *value, int context_alive, void *arg)"
#define CUONCE_WRONG_SIZE_ \
    "cuonce: the value has the wrong size; CUONCE_WRITE takes a pointer and a number of bytes"
#define CUONCE_POINTER_GIVEN_ \
    "cuonce: this would copy a pointer, not what it points to; CUONCE_WRITE takes a pointer"
#define CUONCE_OTHER_NUMBERS_ \
    "cuonce: bytes are copied and not converted, so give the value the constant's number type"

#ifdef __cplusplus
#include <cuonce/cxx.h>
#else
#include <cuonce/c.h>
#endif

/* In an unnamed namespace, nvcc remarks that the visibility has no effect. */
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#define CUONCE_EXTERN_(how, declaration)                  \
    _Pragma("nv_diagnostic push")                         \
    _Pragma("nv_diag_suppress 1407")                      \
    extern __attribute__((visibility(#how))) declaration; \
    _Pragma("nv_diagnostic pop")                          \
    CUONCE_ASSERT_(1, "")
#else
#define CUONCE_EXTERN_(how, declaration) extern __attribute__((visibility(#how))) declaration
#endif

/* Gives a macro a fresh identifier as its first argument. clang 22 finds __COUNTER__ unportable. */
#if defined(__clang__) && __clang_major__ >= 22
#define CUONCE_WITH_ID_(macro, ...)                               \
    _Pragma("clang diagnostic push")                              \
    _Pragma("clang diagnostic ignored \"-Wc2y-extensions\"")      \
    macro(CUONCE_JOIN_(cuonce_local_, __COUNTER__), __VA_ARGS__); \
    _Pragma("clang diagnostic pop")                               \
    CUONCE_ASSERT_(1, "")
#else
#define CUONCE_WITH_ID_(macro, ...) macro(CUONCE_JOIN_(cuonce_local_, __COUNTER__), __VA_ARGS__)
#endif

/* Priority 101 is the earliest open to users: records are linked before any C++ static object can
   call the hook. The assertion takes the user's semicolon. */
#define CUONCE_AT_LOAD_(id, statements)                                         \
    __attribute__((constructor(101))) static void CUONCE_JOIN_(id, _load)(void) \
    {                                                                           \
        statements;                                                             \
    }                                                                           \
    CUONCE_ASSERT_(1, "")

/* For a name that has no declaration, the compiler's complaint spells out what to write. */
#define CUONCE_DECLARED_(name) sizeof(name##_needs_CUONCE_DECLARE_first)

/* Nothing can stand before this, and the compiler quotes it. */
#define CUONCE_NOT_INLINE_ CUONCE_ASSERT_(1, "remove inline, and define the group in one file")

/* A definition is hidden unless a _PUBLIC declaration came first, which the pragma yields to. */
#define CUONCE_GROUP_(id, group, kind)                                      \
    _Pragma("GCC visibility push(hidden)")                                  \
    cuonce_group group = {kind, #group, &cuonce_this_binary, CUONCE_ZERO_}; \
    _Pragma("GCC visibility pop")                                           \
    CUONCE_AT_FILE_SCOPE_;                                                  \
    CUONCE_AT_LOAD_(id, cuonce_record_group(&(group)))

/* The last arguments are the record's source, fill, release and arg. */
#define CUONCE_CONSTANT_(id, linkage, record, type, group, name, kind, bound, early, ...) \
    static unsigned char CUONCE_JOIN_(id, _value)[sizeof(type)]                           \
        __attribute__((aligned(__alignof__(type)), aligned(8)));                          \
    linkage cuonce_constant record = {kind,                                               \
                                      bound,                                              \
                                      early,                                              \
                                      name,                                               \
                                      __FILE__,                                           \
                                      &cuonce_this_binary,                                \
                                      &(group),                                           \
                                      sizeof(type),                                       \
                                      __alignof__(type),                                  \
                                      CUONCE_JOIN_(id, _value),                           \
                                      __VA_ARGS__,                                        \
                                      CUONCE_ZERO_}

#define CUONCE_DEFINE_(id, group, name, ...)                                                      \
    CUONCE_ASSERT_(CUONCE_DECLARED_(name) == 1, "");                                              \
    CUONCE_AT_FILE_SCOPE_;                                                                        \
    CUONCE_INITIAL_(name##_cuonce_type, CUONCE_JOIN_(id, _initial), __VA_ARGS__);                 \
    CUONCE_CONSTANT_(id, , name##_cuonce, name##_cuonce_type, group, #name, CUONCE_KIND_FIXED, 0, \
                     0, &CUONCE_JOIN_(id, _initial), CUONCE_NULL_, CUONCE_NULL_, CUONCE_NULL_);   \
    CUONCE_AT_LOAD_(id, cuonce_record_constant(&name##_cuonce))

#define CUONCE_FILLED_(id, group, name, kind, fill, release, arg)                    \
    CUONCE_ASSERT_(CUONCE_DECLARED_(name) == 1, "");                                 \
    CUONCE_AT_FILE_SCOPE_;                                                           \
    CUONCE_WRAP_FILL_(id, fill, release, arg);                                       \
    CUONCE_CONSTANT_(id, , name##_cuonce, name##_cuonce_type, group, #name, kind, 0, \
                     CUONCE_FILL_IS_EARLY_(id), CUONCE_NULL_,                        \
                     CUONCE_FILL_FIELDS_(id, fill, release, arg));                   \
    CUONCE_REACH_(id, name##_cuonce);                                                \
    CUONCE_AT_LOAD_(id, cuonce_record_constant(&name##_cuonce))

/* The position keeps a file's inits in source order, which -flto does not do for constructors. */
#define CUONCE_INIT_(id, group, init, arg)                                      \
    CUONCE_AT_FILE_SCOPE_;                                                      \
    CUONCE_WRAP_INIT_(id, init, arg);                                           \
    static cuonce_init id = {                                                   \
        CUONCE_INIT_IS_EARLY_, #init,       __FILE__,                           \
        &cuonce_this_binary,   &(group),    CUONCE_INIT_FIELDS_(id, init, arg), \
        __BASE_FILE__,         __COUNTER__, CUONCE_ZERO_};                      \
    CUONCE_REACH_(id, id);                                                      \
    CUONCE_AT_LOAD_(id, cuonce_record_init(&(id)))

#define CUONCE_DECLARE_(how, type, name)                                    \
    typedef CUONCE_TYPE_(type) name##_cuonce_type;                          \
    typedef char name##_needs_CUONCE_DECLARE_first __attribute__((unused)); \
    CUONCE_EXTERN_(how, cuonce_constant name##_cuonce);                     \
    CUONCE_NAME_(name)

/* One record for each program or shared object, whichever of its files the linker takes it from.
   With no priority, the destructor runs at dlclose while CUDA still knows the binary's modules. */
#define CUONCE_BINARY_                                                     \
    __attribute__((constructor(102))) static void cuonce_file_loads_(void) \
    {                                                                      \
        cuonce_link_binary_1(&cuonce_this_binary);                         \
    }                                                                      \
    __attribute__((destructor)) static void cuonce_file_unloads_(void)     \
    {                                                                      \
        cuonce_unlink_binary(&cuonce_this_binary);                         \
    }                                                                      \
    cuonce_binary cuonce_this_binary = {0, 0, CUONCE_ZERO_}
#ifndef CUONCE_LIBRARY_SOURCE_
CUONCE_BINARY_;
#endif

#ifdef __CUDACC__
#include <cuonce/device.h>
#else
#define CUONCE_BIND_(...) CUONCE_ASSERT_(0, "CUONCE_BIND belongs in a .cu file")
#define CUONCE_MIRROR_(...) CUONCE_ASSERT_(0, "CUONCE_MIRROR belongs in a .cu file")
#define CUONCE_PER_THREAD_(...) CUONCE_ASSERT_(0, "CUONCE_PER_THREAD belongs in a .cu file")
#endif

/* With -rdc a binary's files are one module, so there is nothing to save. */
#if defined(CUONCE_PER_FILE) && defined(__CUDACC__) && !defined(__CUDACC_RDC__) && \
    !defined(__CLANG_RDC__)
#define CUONCE_FILE_ (&cuonce_this_file_)
#define CUONCE_COVERS_ONE_FILE_
#else
#define CUONCE_FILE_ CUONCE_NULL_
#endif

#endif
