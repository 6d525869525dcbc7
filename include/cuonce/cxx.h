/* The macros' machinery in C++, where a constant is reached by the address of its name. That
   serves a bound symbol too, beside which nothing can be declared if its name is qualified. */
#ifndef CUONCE_CXX_H
#define CUONCE_CXX_H

#if __cplusplus < 201703L
#error "cuonce.h needs C++17 or later"
#endif

extern "C++" {
#include <type_traits>

/* Hidden, or the inline variables become unique symbols, which keep dlclose from unloading. */
#pragma GCC visibility push(hidden)
namespace cuonce_detail
{

/* What a declared name is outside .cu files. */
template <class T> struct handle {
    cuonce_constant *record;
};

/* A device symbol. Linking its copy notes the record. */
template <auto *Symbol, class T> struct named {
    using type = std::remove_cv_t<T>;
    static inline cuonce_constant *linked;
    static cuonce_constant *record()
    {
        return linked;
    }
};

template <auto *Handle, class T> struct named<Handle, const handle<T>> {
    using type = T;
    static cuonce_constant *record()
    {
        return Handle->record;
    }
};

template <class Named> const typename Named::type &value(const cuonce_binary *caller)
{
    using type = typename Named::type;
    alignas(type) static unsigned char zeros[sizeof(type)];
    return *static_cast<const type *>(cuonce_value_from(Named::record(), zeros, caller));
}

template <class Named, class T> T *sized(T *pointer)
{
    static_assert(sizeof(T) == sizeof(typename Named::type),
                  "cuonce: the value has the wrong size");
    static_assert(std::is_trivially_copyable_v<T>, "cuonce: the value cannot be copied as bytes");
    return pointer;
}

} // namespace cuonce_detail
#pragma GCC visibility pop
}

#define CUONCE_ASSERT_ static_assert
#define CUONCE_NULL_ nullptr
#define CUONCE_ZERO_ \
    {                \
    }

#define CUONCE_COPYABLE_(type)                          \
    static_assert(::std::is_trivially_copyable_v<type>, \
                  "cuonce: the type cannot be copied as bytes")
#define CUONCE_INITIAL_(type, object, ...) static constexpr type object = __VA_ARGS__

#define CUONCE_NAMED_(name) ::cuonce_detail::named<&name, decltype(name)>
#define CUONCE_RECORD_(name) (CUONCE_NAMED_(name)::record())
#define CUONCE_SIZED_(name, pointer) (::cuonce_detail::sized<CUONCE_NAMED_(name)>(pointer))

#ifndef __CUDA_ARCH__
#define CUONCE_VALUE_(name) (::cuonce_detail::value<CUONCE_NAMED_(name)>(CUONCE_CALLER))
#endif

#ifndef __CUDACC__
#define CUONCE_NAME_(name)                                                                 \
    CUONCE_COPYABLE_(name##_cuonce_type);                                                  \
    [[maybe_unused]] static constexpr ::cuonce_detail::handle<name##_cuonce_type> name = { \
        &name##_cuonce}
#endif

#endif
