/* The macros' machinery in C, where a constant is reached by a name pasted from its own. */
#ifndef CUONCE_C_H
#define CUONCE_C_H

#define CUONCE_ASSERT_ _Static_assert
#define CUONCE_NULL_ NULL
#define CUONCE_ZERO_ {0}

#define CUONCE_TYPE_(type) __typeof__(type)

/* Outside a function, __FUNCTION__ is empty. */
#define CUONCE_NO_FUNCTION_ \
    _Static_assert(__extension__ sizeof __FUNCTION__ == 1, CUONCE_IN_FUNCTION_)
#ifdef __clang__
#define CUONCE_AT_FILE_SCOPE_                                                        \
    _Pragma("clang diagnostic push")                                                 \
    _Pragma("clang diagnostic ignored \"-Wpredefined-identifier-outside-function\"") \
    CUONCE_NO_FUNCTION_;                                                             \
    _Pragma("clang diagnostic pop")                                                  \
    _Static_assert(1, "")
#else
#define CUONCE_AT_FILE_SCOPE_ CUONCE_NO_FUNCTION_
#endif

/* C only warns of a function of another type, and many such work. One with no result cannot. */
#define CUONCE_HAS_RESULT_(function)         \
    _Generic((function),                     \
        void (*)(void): 0,                   \
        void (*)(void *): 0,                 \
        void (*)(void *, size_t, void *): 0, \
        default: 1)

/* C refuses an initialiser that is not constant, so these need no wrapping. */
#define CUONCE_WRAP_FILL_(id, fill, release, arg) \
    _Static_assert(CUONCE_HAS_RESULT_(fill), CUONCE_BAD_FILL_)
#define CUONCE_FILL_FIELDS_(id, fill, release, arg) fill, release, arg
#define CUONCE_WRAP_INIT_(id, init, arg) _Static_assert(CUONCE_HAS_RESULT_(init), CUONCE_BAD_INIT_)
#define CUONCE_INIT_FIELDS_(id, init, arg) init, arg
#define CUONCE_FILL_IS_EARLY_(id) 0
#define CUONCE_INIT_IS_EARLY_ 0
#define CUONCE_REACH_(id, record) _Static_assert(1, "")

#define CUONCE_NAME_(name) static __attribute__((unused)) name##_cuonce_type name##_cuonce_zeros
#define CUONCE_RECORD_(name) _Generic(CUONCE_DECLARED_(name), default: &name##_cuonce)
#define CUONCE_SIZE_(name) sizeof(name##_cuonce_type)

/* The union keeps the qualifier on an array's elements, which a cast before C23 cannot. */
#define CUONCE_VALUE_(name)                                                            \
    (_Generic(CUONCE_DECLARED_(name),                                                  \
         default: (const union { name##_cuonce_type cuonce_in_place; } *)cuonce_value( \
                  &name##_cuonce, &name##_cuonce_zeros, sizeof(name##_cuonce_type),    \
                  CUONCE_CALLER))                                                      \
         ->cuonce_in_place)

/* Naming the member of the first struct gives the warning. */
struct cuonce_other_numbers_ {
    char cuonce_copy __attribute__((deprecated(CUONCE_OTHER_NUMBERS_)));
};
struct cuonce_same_numbers_ {
    char cuonce_copy;
};

/* Of a scalar, or of the elements of an array of one dimension: 0 for bytes and for what is no
   number, 1 for an integer, and else a floating type's size. The classes 1 and 8 are those two.
   The text is kept short, as a user's checking macro may make a string of it. */
#define CUONCE_NUMBER_(type)                  \
    (__builtin_classify_type(*(type *)0) == 8 \
         ? sizeof(type)                       \
         : __builtin_classify_type(*(type *)0) == 1 && sizeof(type) > 1)
#define CUONCE_NUMBER_IN_(id, type)                                                 \
    typedef type id##0;                                                             \
    typedef __typeof__(*__builtin_choose_expr(CUONCE_IS_ARRAY_(id##0), *(id##0 *)0, \
                                              (id##0 *)0)) id##1;                   \
    enum { id = CUONCE_NUMBER_(id##1) }

/* The class of a pointer, and so of an array, is 5. Those of structs and unions are 12 and 13. */
#define CUONCE_IS_POINTER_(type) \
    (__builtin_classify_type(*(type *)0) == 5 && !CUONCE_IS_ARRAY_(type))
#define CUONCE_IS_OBJECT_(type) \
    (__builtin_classify_type(*(type *)0) >= 12 || CUONCE_IS_ARRAY_(type))

#define CUONCE_SIZED_(name, pointer)                                                              \
    (__extension__({                                                                              \
         _Static_assert(!CUONCE_IS_POINTER_(__typeof__(*(pointer))) ||                            \
                            !CUONCE_IS_OBJECT_(name##_cuonce_type),                               \
                        CUONCE_POINTER_GIVEN_);                                                   \
         _Static_assert(sizeof *(pointer) == sizeof(name##_cuonce_type), CUONCE_WRONG_SIZE_);     \
         CUONCE_NUMBER_IN_(cuonce_a, __typeof__(*(pointer)));                                     \
         CUONCE_NUMBER_IN_(cuonce_b, name##_cuonce_type);                                         \
         (void)sizeof __builtin_choose_expr(cuonce_a * cuonce_b != 0 && cuonce_a - cuonce_b != 0, \
                                            (struct cuonce_other_numbers_ *)0,                    \
                                            (struct cuonce_same_numbers_ *)0)                     \
             ->cuonce_copy;                                                                       \
     }),                                                                                          \
     (pointer))

/* C only warns of surplus initialisers, so an array's are counted in an array of open length. */
#define CUONCE_DECAYED_(type) __typeof__(((void)0, *(type *)0))
#define CUONCE_IS_ARRAY_(type) (!__builtin_types_compatible_p(type, CUONCE_DECAYED_(type)))
#define CUONCE_ELEMENT_(type) \
    __typeof__(*__builtin_choose_expr(CUONCE_IS_ARRAY_(type), *(type *)0, ""))
#define CUONCE_OPEN_(type)                                                                   \
    __typeof__(*__builtin_choose_expr(CUONCE_IS_ARRAY_(type), (CUONCE_ELEMENT_(type)(*)[])0, \
                                      (type *)0))
#define CUONCE_INITIAL_(type, object, ...)                                                   \
    static const type object = __VA_ARGS__;                                                  \
    static __attribute__((unused)) const CUONCE_OPEN_(type) CUONCE_JOIN_(object, _counted) = \
        __VA_ARGS__;                                                                         \
    _Static_assert(sizeof CUONCE_JOIN_(object, _counted) <= sizeof(type),                    \
                   "cuonce: the value has the wrong size")

#endif
