/* -DCUONCE_CHECKED: each copy has a mark in device memory, which its upload sets and a read tests.
 */
#ifndef CUONCE_CHECKED_H
#define CUONCE_CHECKED_H

#include <assert.h>

extern "C++" {
#pragma GCC visibility push(hidden)
namespace cuonce_detail
{

template <auto *Symbol> __device__ char mark;

/* A scalar or an array whose every read is tested. It cannot be copied, so that passing it to
   printf is an error and not a wrong number. */
template <class T, class Test> struct watched {
    T value;
    watched() = default;
    watched(const watched &) = delete;
    __device__ operator const T &() const
    {
        Test::run();
        return value;
    }
};

template <auto *Symbol, class T, class Test>
struct named<Symbol, watched<T, Test>> : named<Symbol, T> {
};

/* Nothing can intercept a member access, so a struct stays as it is. */
template <class T, class Test>
using watched_if_possible =
    std::conditional_t<std::is_scalar_v<T> || std::is_array_v<T>, watched<T, Test>, T>;

} // namespace cuonce_detail
#pragma GCC visibility pop
}

#define CUONCE_MARK_(symbol) (&::cuonce_detail::mark<&symbol>)

/* A failed device assertion prints its text whatever NDEBUG says, and gives cudaErrorAssert. */
#define CUONCE_CHECK_(symbol)                                                      \
    (::cuonce_detail::mark<&symbol>                                                \
         ? static_cast<void>(0)                                                    \
         : __assert_fail("cuonce: constant '" #symbol                              \
                         "' was read before its upload: call cuonce_ensure first", \
                         __FILE__, __LINE__, __func__))

#if CUONCE_CHECKED + 0 >= 2
#define CUONCE_SYMBOL_(name)                                                                     \
    struct CUONCE_HIDDEN_ name##_cuonce_test {                                                   \
        static inline __device__ void run();                                                     \
    };                                                                                           \
    CUONCE_STORAGE_ ::cuonce_detail::watched_if_possible<name##_cuonce_type, name##_cuonce_test> \
        name;                                                                                    \
    inline __device__ void name##_cuonce_test::run()                                             \
    {                                                                                            \
        CUONCE_CHECK_(name);                                                                     \
    }                                                                                            \
    static_assert(true)
#else
#define CUONCE_SYMBOL_(name) CUONCE_STORAGE_ name##_cuonce_type name
#endif

#endif
