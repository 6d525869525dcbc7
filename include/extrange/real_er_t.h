/* Lets an er_t, such as a C function's result, stand where an extrange::real can. Include
   <extrange/real.h>.

   These are in er_t's namespace, the global one. They are templates that take no expression without
   an er_t, so they make none ambiguous, and an overload of the program's own comes first. */
#ifndef EXTRANGE_REAL_ER_T_H
#define EXTRANGE_REAL_ER_T_H

#define ERI_IF(condition) typename std::enable_if<(condition), int>::type = 0
#define ERI_IF_ER_T(A, B) ERI_IF((std::is_same<A, er_t>::value || std::is_same<B, er_t>::value))
/* The first test keeps the others from looking at the types of unrelated expressions. */
#define ERI_WITH_ER_T(A, B)                                                     \
    ERI_IF_ER_T(A, B), ERI_IF((std::is_convertible<A, extrange::real>::value)), \
        ERI_IF((std::is_convertible<B, extrange::real>::value))

#define ERI_BINARY(result, op)                                                                    \
    template <class A, class B, ERI_WITH_ER_T(A, B)> ERI_HOST_DEVICE result operator op(A a, B b) \
    {                                                                                             \
        return extrange::real(a) op extrange::real(b);                                            \
    }
#define ERI_ARITHMETIC_OPERATOR(op)                        \
    ERI_BINARY(extrange::real, op)                         \
    template <class B, ERI_WITH_ER_T(er_t, B)>             \
    ERI_HOST_DEVICE er_t &operator op## = (er_t & a, B b)  \
    {                                                      \
        return a = extrange::real(a) op extrange::real(b); \
    }
#define ERI_UNARY(op)                                                                       \
    template <class A, ERI_WITH_ER_T(A, A)> ERI_HOST_DEVICE extrange::real operator op(A a) \
    {                                                                                       \
        return op extrange::real(a);                                                        \
    }

// clang-format off
ERI_ARITHMETIC_OPERATOR(+) ERI_ARITHMETIC_OPERATOR(-)
ERI_ARITHMETIC_OPERATOR(*) ERI_ARITHMETIC_OPERATOR(/)
ERI_BINARY(bool, ==) ERI_BINARY(bool, !=)
ERI_BINARY(bool, <) ERI_BINARY(bool, <=) ERI_BINARY(bool, >) ERI_BINARY(bool, >=)
ERI_UNARY(+) ERI_UNARY(-)

template <class X, ERI_WITH_ER_T(X, X)> std::ostream &operator<<(std::ostream &stream, X x)
// clang-format on
{
    return stream << extrange::real(x);
}

template <class X, ERI_WITH_ER_T(X, X)> std::istream &operator>>(std::istream &stream, X &x)
{
    const std::istream::sentry ready(stream);
    if (ready)
        x = extrange::detail::read(stream);
    return stream;
}

#undef ERI_WITH_ER_T
#undef ERI_BINARY
#undef ERI_ARITHMETIC_OPERATOR
#undef ERI_UNARY

#define ERI_OF_ONE(name)                                                                          \
    template <class X, ERI_IF_ER_T(X, X)> ER_INLINE auto name(X x) -> decltype(extrange::name(x)) \
    {                                                                                             \
        return extrange::name(x);                                                                 \
    }
#define ERI_OF_TWO(name)                                            \
    template <class X, class Y, ERI_IF_ER_T(X, Y)>                  \
    ER_INLINE auto name(X x, Y y) -> decltype(extrange::name(x, y)) \
    {                                                               \
        return extrange::name(x, y);                                \
    }

// clang-format off
ERI_OF_ONE(isnan) ERI_OF_ONE(isinf) ERI_OF_ONE(isfinite) ERI_OF_ONE(signbit)
ERI_OF_ONE(abs) ERI_OF_ONE(fabs) ERI_OF_TWO(copysign) ERI_OF_TWO(fmin) ERI_OF_TWO(fmax)
ERI_OF_ONE(floor) ERI_OF_ONE(ceil) ERI_OF_ONE(trunc) ERI_OF_ONE(round)
ERI_OF_TWO(ldexp) ERI_OF_TWO(frexp) ERI_OF_ONE(sqrt) ERI_OF_ONE(cbrt) ERI_OF_TWO(hypot)
ERI_OF_ONE(exp) ERI_OF_ONE(exp2) ERI_OF_ONE(expm1) ERI_OF_TWO(pow)
ERI_OF_ONE(log) ERI_OF_ONE(log2) ERI_OF_ONE(log10) ERI_OF_ONE(log1p)
// clang-format on

#undef ERI_IF
#undef ERI_IF_ER_T
#undef ERI_OF_ONE
#undef ERI_OF_TWO

#endif
