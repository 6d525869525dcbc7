/* In device code no function of <cmath> takes an extrange::real by way of a double. Compiling this
   file with clang is the test. */
#include <extrange/real.h>

using extrange::real;

/* takes_NAME<A...>(0) is true where a kernel can call NAME with arguments of those types. */
#define DETECT(name)                                                               \
    template <class... A>                                                          \
    __device__ auto takes_##name(int) -> decltype(name(A{}...), std::true_type{}); \
    template <class... A> __device__ std::false_type takes_##name(long)
#define TAKES(name, ...) decltype(takes_##name<__VA_ARGS__>(0))::value

DETECT(fdim);
DETECT(fmod);
DETECT(fma);
DETECT(remquo);

__global__ void ask()
{
    static_assert(std::is_same_v<decltype(pow(real{}, 3)), real>);
    static_assert(std::is_same_v<decltype(pow(real{}, 0.5)), real>);
    static_assert(std::is_same_v<decltype(pow(10, real{})), real>);
    static_assert(std::is_same_v<decltype(pow(real{}, real{})), real>);
    static_assert(std::is_same_v<decltype(fmax(real{}, 0)), real>);
    static_assert(std::is_same_v<decltype(fmin(0.5, real{})), real>);
    static_assert(std::is_same_v<decltype(hypot(real{}, real{})), real>);
    static_assert(std::is_same_v<decltype(copysign(1, real{})), real>);
    static_assert(std::is_same_v<decltype(pow(er_t{}, 3)), real>);
    static_assert(std::is_same_v<decltype(fmax(real{}, er_t{})), real>);

    static_assert(TAKES(fdim, double, double));
    static_assert(TAKES(fmod, double, double));
    static_assert(TAKES(fma, double, double, double));
    static_assert(TAKES(remquo, double, double, int *));
    static_assert(!TAKES(fdim, real, real));
    static_assert(!TAKES(fdim, real, int));
    static_assert(!TAKES(fmod, double, real));
    static_assert(!TAKES(remquo, real, real, int *));
    static_assert(!TAKES(fma, real, real, real));
    static_assert(!TAKES(fma, double, double, real));
}
