/* The macros' machinery in C++, where a constant is reached by the address of its name. That
   serves a bound symbol too, beside which nothing can be declared if its name is qualified. */
#ifndef CUONCE_CXX_H
#define CUONCE_CXX_H

#if __cplusplus < 201703L
#error "cuonce.h needs C++17 or later"
#endif

extern "C++" {
#include <type_traits>

/* Hidden, or the inline variables become unique symbols, which keep dlclose from unloading. Local
   names in templates end in an underscore, as -Wshadow compares them with the user's globals. */
#pragma GCC visibility push(hidden)
namespace cuonce_detail
{

/* nvcc mangles a typedef of std::remove_cv_t of an array, where gcc has that built in. */
template <class T> struct unqualified {
    using is = T;
};
template <class T> struct unqualified<const T> : unqualified<T> {
};
template <class T> struct unqualified<volatile T> : unqualified<T> {
};
template <class T> struct unqualified<const volatile T> : unqualified<T> {
};

/* What a declared name is outside .cu files. It has the constant's size, and no value. */
template <class T, cuonce_constant *Record> struct handle {
    unsigned char room[sizeof(T)];
};

/* A device symbol. Linking its copy notes the record. */
template <auto *Symbol, class T> struct named {
    using type = std::remove_cv_t<T>;
    using on_device = const T;
    static inline cuonce_constant *linked;
    static cuonce_constant *record()
    {
        return linked;
    }
};

template <auto *Handle, class T, cuonce_constant *Record> struct named<Handle, handle<T, Record>> {
    using type = T;
    static cuonce_constant *record()
    {
        return Record;
    }
};

/* __half2 and its like have a copy constructor of their own, and yet are no more than their bytes.
   A type that owns something has a destructor, and a virtual one has no standard layout. */
template <class T, class Element = std::remove_all_extents_t<T>>
constexpr bool copies_as_bytes =
    std::is_trivially_copyable_v<T> ||
    (std::is_trivially_destructible_v<Element> && std::is_standard_layout_v<Element> &&
     std::is_copy_constructible_v<typename unqualified<Element>::is>);

/* 0 for bytes and for what is no number, 1 for an integer, and else a floating type's size. */
template <class T, class Element = std::remove_all_extents_t<T>>
constexpr size_t number_in =
    std::is_floating_point_v<Element>
        ? sizeof(Element)
        : (std::is_integral_v<Element> || std::is_enum_v<Element>) && sizeof(Element) > 1;

template <class T, class U>
constexpr bool other_numbers =
    number_in<T> != 0 && number_in<U> != 0 && number_in<T> != number_in<U>;

template <class Wanted, class T>
constexpr bool pointer_for_object =
    std::is_pointer_v<T> &&
    (std::is_array_v<Wanted> || std::is_class_v<Wanted> || std::is_union_v<Wanted>);

constexpr unsigned hash(const char *text_)
{
    unsigned sum_ = 0;
    for (; *text_; text_++)
        sum_ = (sum_ * 31 + static_cast<unsigned char>(*text_)) % 0x1fffff7;
    return sum_;
}

/* An init's argument may have any type. */
struct any_argument {
    template <class T> operator T() const;
};

/* These pass a function on, or say how to write it. A deduced result makes that the first error. */
constexpr cuonce_init_fn *as_init(cuonce_init_fn *init)
{
    return init;
}
template <class F> auto &&as_init(F &&init_)
{
    constexpr bool fits_ = std::disjunction_v<std::is_invocable_r<int, F, void *>,
                                              std::is_invocable_r<int, F, any_argument>>;
    static_assert(fits_, CUONCE_BAD_INIT_);
    if constexpr (fits_)
        return static_cast<F &&>(init_);
    else
        return *as_init(static_cast<cuonce_init_fn *>(nullptr));
}

/* NULL and 0 are integers to a template. */
template <class F, class Wanted>
using if_not = std::enable_if_t<!std::is_convertible_v<F, Wanted *> && !std::is_integral_v<F>>;

template <class F, class = if_not<F, cuonce_fill_fn>> auto call_fill(F, void *, size_t, void *)
{
    static_assert(sizeof(F) == 0, CUONCE_BAD_FILL_);
    return 0;
}

template <class F, class = if_not<F, cuonce_release_fn>> auto call_release(F, void *, int, void *)
{
    static_assert(sizeof(F) == 0, CUONCE_BAD_RELEASE_);
}

inline int call_fill(cuonce_fill_fn *fill, void *value, size_t size, void *arg)
{
    return fill ? fill(value, size, arg)
                : cuonce_fail(CUONCE_MISUSE, "the fill is a pointer that has not been set; for no "
                                             "fill, write nullptr in its place");
}

/* The result's type tells a fill from nullptr, NULL or 0. The call stands in a branch that is never
   taken, as a fill need be no constant, and a lambda may not stand in a decltype. */
struct any_fill {
    any_fill(cuonce_fill_fn *) {}
    template <class F> any_fill(F) {}
};
inline std::true_type *is_a_fill(any_fill)
{
    return nullptr;
}
inline std::false_type *is_a_fill(decltype(nullptr))
{
    return nullptr;
}
template <bool Value> constexpr bool answer(std::bool_constant<Value> *)
{
    return Value;
}

/* Run by a static object on the line of an init or a fill. */
inline bool reach(uint8_t *early) noexcept // NOLINT(readability-non-const-parameter)
{
    __atomic_store_n(early, 0, __ATOMIC_RELEASE);
    return true;
}

inline void call_release(cuonce_release_fn *release, void *value, int alive, void *arg)
{
    if (release)
        release(value, alive, arg);
}

constexpr const void *address(const volatile void *object) noexcept
{
    return const_cast<const void *>(object);
}

template <class Named> const typename Named::type &value(const cuonce_binary *caller_)
{
    using type_ = typename Named::type;
    alignas(type_) static unsigned char zeros_[sizeof(type_)];
    return *static_cast<const type_ *>(
        cuonce_value(Named::record(), zeros_, sizeof zeros_, caller_));
}

#if defined(__clang__) && defined(__CUDA__)
/* clang checks a kernel's calls in its host pass too. */
template <class Named>
__attribute__((device)) const typename Named::type &value(const cuonce_binary *)
{
    __builtin_trap();
}
#endif

/* Passes on a pointer to a value for a constant of type Wanted. */
template <class Wanted, class T, std::enable_if_t<!other_numbers<Wanted, T>, int> = 0>
T *sized(T *pointer_)
{
    static_assert(!pointer_for_object<Wanted, T>, CUONCE_POINTER_GIVEN_);
    static_assert(sizeof(T) == sizeof(Wanted), CUONCE_WRONG_SIZE_);
    static_assert(copies_as_bytes<T>, "cuonce: the value cannot be copied as bytes");
    return pointer_;
}

template <class Wanted, class T, std::enable_if_t<other_numbers<Wanted, T>, int> = 0>
[[deprecated(CUONCE_OTHER_NUMBERS_)]] T *sized(T *pointer_)
{
    return sized<unsigned char[sizeof(Wanted)]>(pointer_);
}

/* `symbol, mirror<T>()` warns as `sized` does. */
template <class T> struct mirror {
};
template <class Wanted, class T, std::enable_if_t<!other_numbers<Wanted, T>, int> = 0>
void operator,(Wanted &, mirror<T>)
{
}
template <class Wanted, class T, std::enable_if_t<other_numbers<Wanted, T>, int> = 0>
[[deprecated(CUONCE_OTHER_NUMBERS_)]] void operator,(Wanted &, mirror<T>)
{
}

} // namespace cuonce_detail
#pragma GCC visibility pop
}

#define CUONCE_ASSERT_ static_assert
#define CUONCE_NULL_ nullptr
#define CUONCE_ZERO_ \
    {                \
    }

/* nvcc quotes a macro's whole expansion with each error, but a pragma ends the line. */
#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__
#define CUONCE_NEW_LINE_          \
    _Pragma("nv_diagnostic push") \
    _Pragma("nv_diagnostic pop")
#else
#define CUONCE_NEW_LINE_
#endif

#define CUONCE_AT_FILE_SCOPE_                                   \
    static_assert(!*__builtin_FUNCTION(), CUONCE_IN_FUNCTION_); \
    CUONCE_NEW_LINE_ static_assert(true)
#define CUONCE_COPYABLE_(type)                            \
    static_assert(::cuonce_detail::copies_as_bytes<type>, \
                  "cuonce: the type cannot be copied as bytes")
#define CUONCE_INITIAL_(type, object, ...) static constexpr type object = __VA_ARGS__

#define CUONCE_TYPE_(type) typename ::cuonce_detail::unqualified<__typeof__(type)>::is

/* A record with one field that is not constant would be initialised late, over its links. So the
   user's expressions go in functions. */
#define CUONCE_WRAP_FILL_(id, fill, release, arg)                                        \
    static int CUONCE_JOIN_(id, _fill)(void *cuonce_bytes, size_t cuonce_size, void *)   \
    {                                                                                    \
        return ::cuonce_detail::call_fill(fill, cuonce_bytes, cuonce_size, arg);         \
    }                                                                                    \
    static void CUONCE_JOIN_(id, _release)(void *cuonce_bytes, int cuonce_alive, void *) \
    {                                                                                    \
        ::cuonce_detail::call_release(release, cuonce_bytes, cuonce_alive, arg);         \
    }                                                                                    \
    static constexpr bool CUONCE_JOIN_(id, _has_fill) =                                  \
        ::cuonce_detail::answer(true ? nullptr : ::cuonce_detail::is_a_fill(fill))
#define CUONCE_FILL_FIELDS_(id, fill, release, arg)                                              \
    CUONCE_JOIN_(id, _has_fill) ? CUONCE_JOIN_(id, _fill) : nullptr, CUONCE_JOIN_(id, _release), \
        nullptr
#define CUONCE_WRAP_INIT_(id, init, arg)            \
    static int CUONCE_JOIN_(id, _init)(void *)      \
    {                                               \
        return ::cuonce_detail::as_init(init)(arg); \
    }                                               \
    static_assert(true)
#define CUONCE_INIT_FIELDS_(id, init, arg) CUONCE_JOIN_(id, _init), nullptr

/* A function may read the variables above it, so it must not run before they are initialised. */
#define CUONCE_FILL_IS_EARLY_(id) CUONCE_JOIN_(id, _has_fill)
#define CUONCE_INIT_IS_EARLY_ 1
#define CUONCE_REACH_(id, record)                                   \
    [[maybe_unused]] static const bool CUONCE_JOIN_(id, _reached) = \
        ::cuonce_detail::reach(&(record).early)

#define CUONCE_NAMED_(name) ::cuonce_detail::named<&name, decltype(name)>
#define CUONCE_RECORD_(name) (CUONCE_NAMED_(name)::record())
#define CUONCE_SIZE_(name) sizeof(typename CUONCE_NAMED_(name)::type)
#define CUONCE_SIZED_(name, pointer) \
    (::cuonce_detail::sized<typename CUONCE_NAMED_(name)::type>(pointer))

#ifndef __CUDA_ARCH__
#define CUONCE_VALUE_(name) (::cuonce_detail::value<CUONCE_NAMED_(name)>(CUONCE_CALLER))
#endif

#ifndef __CUDACC__
#define CUONCE_NAME_(name)                \
    CUONCE_COPYABLE_(name##_cuonce_type); \
    [[maybe_unused]] static ::cuonce_detail::handle<name##_cuonce_type, &name##_cuonce> name
#endif

#endif
