#!/bin/sh
# What the macros accept, and what they refuse to compile.
# shellcheck disable=SC2086 # the compilers and their flags are lists of words
. "${srcdir:?}/tests/support/tap.sh"

strict='-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Werror'
first_architecture=$(echo $CUDA_GENCODE | cut -d' ' -f1)

# build LANGUAGE TEXT [FLAG...]
build() {
    file=$scratch/case.$1
    printf '%s\n' '#include <cuonce.h>' 'CUONCE_DEFINE_GROUP(g);' "$2" >"$file"
    language=$1
    shift 2
    set -- -I"$srcdir/include" -c "$file" -o "$scratch/case.o" "$@"
    case $language in
    c) $CC -std=c11 $strict "$@" ;;
    cpp) $CXX -std=c++17 $strict -Wold-style-cast -Wzero-as-null-pointer-constant "$@" ;;
    cu) "$NVCC" -std=c++17 $first_architecture $NVCCFLAGS -Werror=all-warnings \
        --compiler-options=-Wall,-Wextra,-Wshadow,-Werror "$@" ;;
    esac
}

# refuses DIAGNOSTIC LANGUAGE TEXT
refuses() {
    diagnostic=$1
    shift
    ! build "$@" >"$scratch/log" 2>&1 && grep -E -m1 -o "$diagnostic" "$scratch/log"
}

everything='
typedef struct { int x; float y; } pair;
CUONCE_DECLARE(float, a); CUONCE_DECLARE(unsigned[3], value); CUONCE_DECLARE(pair, address);
CUONCE_DECLARE(double[2][2], size); CUONCE_DECLARE(const char *, name); CUONCE_DECLARE(char[4], group);
CUONCE_DEFINE(g, a, 1.5F); CUONCE_DEFINE(g, value, {90, 50, 100}); CUONCE_DEFINE(g, address, {1, 2});
CUONCE_DEFINE(g, size, {{1, 2}, {3, 4}}); CUONCE_DEFINE(g, name, "x"); CUONCE_DEFINE(g, group, "abc");
int use(void) {
    unsigned copy[3];
    const pair *in_place = &CUONCE_VALUE(address);
    return CUONCE_GET(value, &copy) == CUONCE_OK && CUONCE_SET(address, in_place) == CUONCE_OK &&
           CUONCE_VALUE(size)[1][1] > 0 && CUONCE_VALUE(a) > 0 && *CUONCE_VALUE(name) == *CUONCE_VALUE(group);
}'
three='CUONCE_DECLARE(int[3], w);'

languages=c
$CXX --version >/dev/null 2>&1 && languages="$languages cpp"
[ -n "$NVCC" ] && languages="$languages cu"
for l in $languages; do
    check ".$l: scalars, structs and arrays of any name, with no warning" build $l "$everything"
    check ".$l: a set of the wrong size" refuses 'wrong size' $l \
        "$three void f(void) { int v[2] = {0, 0}; CUONCE_SET(w, &v); }"
    check ".$l: a get of the wrong size" refuses 'wrong size' $l \
        "$three void f(void) { int v[3]; CUONCE_GET(w, v); }"
    check ".$l: too many initialisers" refuses 'wrong size|too many init|excess elements' $l \
        "$three CUONCE_DEFINE(g, w, {1, 2, 3, 4});"
    check ".$l: a value that is not constant" refuses 'not (a compile-time )?constant|constant (expr|value)|non-.+constexpr' $l \
        "$three int n(void); CUONCE_DEFINE(g, w, {n()});"
    check ".$l: a write through CUONCE_VALUE" refuses 'read-only|const-qualified|const value|modifiable' $l \
        "$three void f(void) { CUONCE_VALUE(w)[0] = 1; }"
    [ $l = c ] || check ".$l: a type that cannot be copied as bytes" refuses 'copied as bytes' $l \
        'struct s { virtual void f(); }; CUONCE_DECLARE(s, v);'
done
for l in ${languages#c}; do
    check ".$l: qualified types, an unnamed namespace, and sizeof" build "$l" '
namespace { CUONCE_DECLARE(const int[3], x); CUONCE_DECLARE(volatile int, y);
            CUONCE_DEFINE(g, x, {1, 2, 3}); CUONCE_DEFINE(g, y, 4); }
static_assert(sizeof x == 3 * sizeof(int));
int use() { return CUONCE_VALUE(x)[0] + CUONCE_VALUE(y); }'
done
check '.c: too many initialisers, with warnings off' refuses 'wrong size' c \
    "$three CUONCE_DEFINE(g, w, {1, 2, 3, 4});" -w

instructions() {
    build cu "$1 extern \"C\" __global__ void k(int *out, int i) { *out = $2[i] * $2[1]; }" -ptx &&
        sed -n '/\.entry k/,/^}/p' "$scratch/case.o" | grep . >"$scratch/$3" && grep -c ld.const "$scratch/$3"
}

same_instructions() {
    instructions 'static __constant__ int w[3];' w bare &&
        instructions "$three" 'CUONCE_VALUE(w)' declared && diff "$scratch/bare" "$scratch/declared"
}

if [ -n "$NVCC" ]; then
    in_kernel='__global__ void k(float *out) { *out = CUONCE_VALUE(a) + a + value[1] + address.y; }'
    check '.cu: with -rdc and CUONCE_CHECKED' build cu "$everything $in_kernel" -rdc=true -DCUONCE_CHECKED -DNDEBUG
    check '.cu: a mirror of the wrong size' refuses 'wrong size' cu \
        '__constant__ float d; double h; CUONCE_MIRROR(g, d, h);'
    check '.cu: a read compiles to the instructions of a bare __constant__' same_instructions
    check 'more than 64 KB of constants' refuses 'too much global constant data' cu \
        'CUONCE_DECLARE(char[40000], x); CUONCE_DECLARE(char[40000], y);'
fi
finish
