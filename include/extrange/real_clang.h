/* For clang as the CUDA compiler. Include <extrange/real.h>.

   In device code clang's <cmath> has templates that take any type with numeric_limits, and cast it
   to double. The overloads here compete with them, so that a real never loses its range unseen. */
#ifndef EXTRANGE_REAL_CLANG_H
#define EXTRANGE_REAL_CLANG_H

namespace extrange
{

#define ERI_MIXED(name)                                                                           \
    template <class T>                                                                            \
    ER_INLINE typename std::enable_if<std::is_arithmetic<T>::value, real>::type name(real x, T y) \
    {                                                                                             \
        return name(x, real(y));                                                                  \
    }                                                                                             \
    template <class T>                                                                            \
    ER_INLINE typename std::enable_if<std::is_arithmetic<T>::value, real>::type name(T x, real y) \
    {                                                                                             \
        return name(real(x), y);                                                                  \
    }

ERI_MIXED(copysign)
ERI_MIXED(fmax)
ERI_MIXED(fmin)
ERI_MIXED(hypot)
ERI_MIXED(pow)

#undef ERI_MIXED

/* A real has none of these, so a call fails to compile, as it does with nvcc. */
#define ERI_NOT_FOR_REAL(name)                                                         \
    template <class... Rest> __device__ void name(real, Rest...) = delete;             \
    template <class A, class... Rest> __device__ void name(A, real, Rest...) = delete; \
    template <class A, class B> __device__ void name(A, B, real) = delete

ERI_NOT_FOR_REAL(atan2);
ERI_NOT_FOR_REAL(fdim);
ERI_NOT_FOR_REAL(fma);
ERI_NOT_FOR_REAL(fmod);
ERI_NOT_FOR_REAL(isgreater);
ERI_NOT_FOR_REAL(isgreaterequal);
ERI_NOT_FOR_REAL(isless);
ERI_NOT_FOR_REAL(islessequal);
ERI_NOT_FOR_REAL(islessgreater);
ERI_NOT_FOR_REAL(isunordered);
ERI_NOT_FOR_REAL(nextafter);
ERI_NOT_FOR_REAL(remainder);
ERI_NOT_FOR_REAL(remquo);

#undef ERI_NOT_FOR_REAL

} // namespace extrange

#endif
