#!/bin/sh
# What the macros accept, and what they refuse to compile.
# shellcheck disable=SC2086 # the compilers and their flags are lists of words
. "${srcdir:?}/tests/support/tap.sh"

strict='-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wcast-qual -Werror'
nvcc_strict='-Werror=all-warnings --compiler-options=-Wall,-Wextra,-Wshadow,-Werror'
headers=-I
first_architecture=$(echo $CUDA_GENCODE | cut -d' ' -f1)

# build LANGUAGE TEXT [FLAG...]
build() {
    file=$scratch/case.$1
    printf '%s\n' '#include <cuonce.h>' 'CUONCE_DEFINE_GROUP(g);' "$2" >"$file"
    language=$1
    shift 2
    set -- $headers "$srcdir/include" -c "$file" -o "$scratch/case.o" "$@"
    case $language in
    c) $CC -std=c11 $strict "$@" ;;
    cpp) $CXX -std=c++17 $strict -Wold-style-cast -Wzero-as-null-pointer-constant "$@" ;;
    cu) "$NVCC" -std=c++17 $first_architecture $NVCCFLAGS $nvcc_strict "$@" ;;
    esac
}

# refuses DIAGNOSTIC LANGUAGE TEXT
refuses() {
    diagnostic=$1
    shift
    ! build "$@" >"$scratch/log" 2>&1 && grep -E -m1 -o "$diagnostic" "$scratch/log"
}

# first_says DIAGNOSTIC LANGUAGE TEXT: as refuses, and no other error comes before.
first_says() {
    refuses "$@" >/dev/null && grep -E -m1 'error( #[0-9]+)?:' "$scratch/log" | grep -E -o "$1"
}

# warns DIAGNOSTIC COUNT LANGUAGE TEXT [FLAG...]: it compiles, with so many such warnings.
warns() (
    diagnostic=$1 count=$2 strict='' nvcc_strict=''
    shift 2
    build "$@" >"$scratch/log" 2>&1 && [ "$(grep -c "warning.*$diagnostic" "$scratch/log")" = "$count" ]
)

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
functions='
#ifdef __cplusplus
#define NONE nullptr
#else
#define NONE 0
#endif
static int init(void *p) { return !p; }
static int fill(void *p, size_t n, void *q) { return p == q && n; }
static void release(void *p, int alive, void *q) { (void)p, (void)alive, (void)q; }
CUONCE_DECLARE(int, x); CUONCE_DECLARE(int, y); CUONCE_DECLARE(int, z);
CUONCE_ON_FIRST_USE(g, init, NONE); CUONCE_ON_FIRST_USE(g, &init, NONE);
CUONCE_DEFINE_LAZY(g, x, NONE, NONE); CUONCE_DEFINE_PER_CONTEXT(g, y, &fill, release, NONE);
CUONCE_DEFINE_PER_CONTEXT(g, z, fill, NONE, NONE);'
numbers='
CUONCE_DECLARE(int, one); CUONCE_DECLARE(float[4], grid);
int copy(void) {
    float real = 0; unsigned natural = 0; char bytes[4] = ""; int wholes[4]; double pair[2] = {0, 0};
    return !CUONCE_SET(one, &natural) && !CUONCE_SET(one, &bytes) &&
           !CUONCE_SET(one, &real) &&
           !CUONCE_GET(grid, &wholes) &&
           !CUONCE_SET(grid, &pair);
}'
three='CUONCE_DECLARE(int[3], w);'

# The cure is in the line that the compiler quotes, and the oldest nvcc quotes none.
about_inline() {
    if [ "$1" = cu ] && "$NVCC" --version | grep -q 'release 12\.[01],'; then
        echo 'expected an identifier'
    else
        echo 'remove inline'
    fi
}

languages=c
$CXX --version >/dev/null 2>&1 && languages="$languages cpp"
[ -n "$NVCC" ] && languages="$languages cu"
for l in $languages; do
    check ".$l: scalars, structs and arrays of any name, with no warning" build $l "$everything $functions"
    check ".$l: a get of the wrong size" refuses 'wrong size' $l \
        "$three void f(void) { int v[3]; CUONCE_GET(w, v); }"
    check ".$l: a set of the wrong size names CUONCE_WRITE" first_says 'wrong size.*CUONCE_WRITE' $l \
        "$three void f(void) { int v[2] = {0, 0}; CUONCE_SET(w, &v); }"
    check ".$l: a pointer given for an array" first_says 'pointer.*CUONCE_WRITE' $l \
        'CUONCE_DECLARE(char[sizeof(int *)], w); int f(const int *p) { return !CUONCE_SET(w, &p); }'
    check ".$l: inline before a group's definition" refuses "$(about_inline $l)" $l \
        'inline CUONCE_DEFINE_GROUP(in_header);'
    check ".$l: too many initialisers" refuses 'wrong size|too many init|excess elements' $l \
        "$three CUONCE_DEFINE(g, w, {1, 2, 3, 4});"
    check ".$l: a value that is not constant" refuses 'not (a compile-time )?constant|constant (expr|value)|non-.+constexpr' $l \
        "$three int n(void); CUONCE_DEFINE(g, w, {n()});"
    check ".$l: a write through CUONCE_VALUE" refuses 'read-only|const-qualified|const value|modifiable' $l \
        "$three void f(void) { CUONCE_VALUE(w)[0] = 1; }"
    check ".$l: sets and gets between kinds of number warn" warns 'not converted' 3 $l "$numbers"
    check ".$l: void init()" first_says 'int init\(void \*arg\)' $l \
        'void init(void); CUONCE_ON_FIRST_USE(g, init, NULL);'
    check ".$l: a fill of another type" first_says 'int fill\(void \*value' $l \
        "$three void fill(void *, size_t, void *); CUONCE_DEFINE_LAZY(g, w, fill, NULL);"
    check ".$l: a constant with no declaration" first_says w_needs_CUONCE_DECLARE_first $l \
        'CUONCE_DEFINE(g, w, 1);'
    check ".$l: a definition inside a function" first_says 'out of the function' $l \
        "$three void f(void) { CUONCE_DEFINE(g, w, {1}); }"

    # nvcc is slow, and these expand in a .cu file as they do in C++.
    [ $l != cu ] || continue
    check ".$l: a pointer given for a struct" first_says 'pointer.*CUONCE_WRITE' $l \
        'typedef struct { char *at; } box; CUONCE_DECLARE(box, w); int f(box *p) { return !CUONCE_SET(w, &p); }'
    check ".$l: a get of an array into a pointer" first_says pointer $l \
        'CUONCE_DECLARE(char[sizeof(int *)], w); int f(char *p) { return !CUONCE_GET(w, &p); }'
    check ".$l: a constant that is a pointer may be set and got" build $l \
        'CUONCE_DECLARE(int *, w); int f(int *p) { return !CUONCE_SET(w, &p) && !CUONCE_GET(w, &p); }'
    check ".$l: inline before a scoped group's definition" refuses 'remove inline' $l \
        'inline CUONCE_DEFINE_SCOPED_GROUP(in_header);'
    check ".$l: an init that returns nothing" first_says 'int init\(void \*arg\)' $l \
        'void init(void *); CUONCE_ON_FIRST_USE(g, init, NULL);'
    [ $l = c ] || check ".$l: a release of another type" first_says 'void release\(void \*value' $l \
        "$three void drop(void *); CUONCE_DEFINE_PER_CONTEXT(g, w, NULL, drop, NULL);"
    check ".$l: a lazy constant with no declaration" first_says w_needs_CUONCE_DECLARE_first $l \
        'CUONCE_DEFINE_LAZY(g, w, NULL, NULL);'
    for inside in 'DEFINE_GROUP(h)' 'DEFINE_LAZY(g, w, NULL, NULL)' 'ON_FIRST_USE(g, init, NULL)'; do
        check ".$l: CUONCE_$inside inside a function" first_says 'out of the function' $l \
            "$three int init(void *); void f(void) { CUONCE_$inside; }"
    done
done
check '.c: functions of other types that return a result are left to the compiler' build c \
    "$three int init(void), fill(int *, size_t, void *); void drop(void *);
     CUONCE_ON_FIRST_USE(g, init, NULL); CUONCE_DEFINE_PER_CONTEXT(g, w, fill, drop, NULL);" \
    -Wno-incompatible-pointer-types
for use in 'CUONCE_VALUE(w)' 'CUONCE_SET(w, p)' 'CUONCE_WRITE(w, p, 1, 0)'; do
    check ".c: $use with no declaration" first_says w_needs_CUONCE_DECLARE_first c \
        "void f(int *p) { (void)$use; }"
done
case $languages in *cpp*)
    for type in std::string 'std::string[2]' virtual_one holds_virtual; do
        check ".cpp: $type cannot be copied as bytes" first_says 'copied as bytes' cpp "#include <string>
struct virtual_one { virtual void f(); }; struct holds_virtual { virtual_one v; };
CUONCE_DECLARE($type, v);"
    done
    ;;
esac
for l in ${languages#c}; do
    check ".$l: inits of any callable kind, beside globals with common names" build "$l" '
int group, stream, pointer, caller, zeros, type, fits;
int init(void *), init(), typed(int *);
bool boolean(const void *);
CUONCE_ON_FIRST_USE(g, init, nullptr); CUONCE_ON_FIRST_USE(g, typed, &group);
CUONCE_ON_FIRST_USE(g, boolean, "text"); CUONCE_ON_FIRST_USE(g, [](auto p) { return typed(&group) + !p; }, &type);
CUONCE_DECLARE(int, x); CUONCE_DEFINE_LAZY(g, x, [](void *, size_t, void *) { return 0; }, nullptr);
int use() { cuonce_guard guard(&g, nullptr, {CUONCE_WITH(x, &stream, 4)}); return CUONCE_SET(x, &CUONCE_VALUE(x)); }'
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
    check '.cu: with -rdc, and with CUONCE_CHECKED and CUONCE_CHECK_LAUNCHES, which do nothing' \
        build cu "$everything $in_kernel" -rdc=true -DCUONCE_CHECKED=2 -DCUONCE_CHECK_LAUNCHES
    check '.cu: a mirror of the wrong size' refuses 'wrong size' cu \
        '__constant__ float d; double h; CUONCE_MIRROR(g, d, h);'
    check '.cu: a symbol mirrored from itself' first_says 'from itself' cu \
        'int d; namespace n { __constant__ int d; CUONCE_MIRROR(g, d, n::d); }'
    headers=-isystem # as when installed, which hides most warnings
    check '.cu: a float mirrored into an int warns' warns 'not converted' 2 cu '
__constant__ int d, ds[2][2], e; float h, hs[4]; unsigned natural;
CUONCE_MIRROR(g, d, h);
CUONCE_MIRROR(g, ds, hs);
CUONCE_MIRROR(g, e, natural);'
    check '.cu: a mirror of another device variable warns' warns 'cannot be directly read' 1 cu \
        '__constant__ int d[2], e[2]; CUONCE_MIRROR(g, d, e);'
    headers=-I
    for inside in 'DECLARE(int, x)' 'BIND(g, d, NULL, NULL)' 'MIRROR(g, d, h)'; do
        check ".cu: CUONCE_$inside inside a function" first_says 'out of the function' cu \
            "__constant__ int d; int h; void f() { CUONCE_$inside; }"
    done
    check '.cu: __half2, __nv_bfloat162 and thrust::complex' build cu '
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/complex.h>
CUONCE_DECLARE(__half2[2], halves); CUONCE_DEFINE_LAZY(g, halves, nullptr, nullptr);
CUONCE_DECLARE(thrust::complex<float>, z); CUONCE_DEFINE_LAZY(g, z, nullptr, nullptr);
__constant__ __nv_bfloat162 pair; __nv_bfloat162 host_pair; CUONCE_MIRROR(g, pair, host_pair);
__global__ void k(float *out) { *out = __low2float(halves[1]) + __low2float(pair) + CUONCE_VALUE(z).real(); }
bool use(__half2 (&h)[2], thrust::complex<float> c) { return CUONCE_SET(halves, &h) || CUONCE_GET(z, &c); }' \
        --compiler-options=-Wno-shadow # which CUDA 12.0's Thrust sets off
    check '.cu: CUONCE_PER_THREAD on a __device__ variable' first_says 'cuonce: .*__constant__' cu \
        '__device__ int d; CUONCE_PER_THREAD(d);'
    check '.cu: CUONCE_PER_THREAD without the launch hook' first_says 'cuonce: .*CUONCE_NO_LAUNCH_HOOK' cu \
        '__constant__ int d; CUONCE_PER_THREAD(d);' -DCUONCE_NO_LAUNCH_HOOK
    check '.cu: a read compiles to the instructions of a bare __constant__' same_instructions
    check 'more than 64 KB of constants' refuses 'too much global constant data' cu \
        'CUONCE_DECLARE(char[40000], x); CUONCE_DECLARE(char[40000], y);'
fi

finish
