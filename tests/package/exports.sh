#!/bin/sh
# What the libraries export, and what they need.
. "${srcdir:?}/tests/support/tap.sh"

listed() {
    sed -n 's/^ *\([A-Za-z_0-9]*\);$/\1/p' "$srcdir/lib/$1/lib$1.map" | sort
}

exports_its_list() {
    listed "$1" >"$scratch/listed"
    nm -D --defined-only --with-symbol-versions ".libs/lib$1.so" |
        awk '$2 != "A" { print sub(/@@[A-Z]+_[0-9.]+$/, "", $3) ? $3 : "unversioned " $3 }' |
        sort | diff "$scratch/listed" -
}

needs_no_cxx() {
    readelf -d ".libs/lib$1.so" >"$scratch/needs" && nm -D -u ".libs/lib$1.so" >>"$scratch/needs" &&
        ! grep -E 'libstdc\+\+|libcuda\.|libmpfr| _Z|__cxa_guard|__gxx' "$scratch/needs"
}

# By its own run path: on a machine where ldconfig knows the toolkit, running it proves nothing.
finds_cudart() {
    for folder in $(readelf -d ".libs/lib$1.so" | sed -n 's/.*(RUNPATH).*\[\(.*\)\]/\1/p' | tr : ' '); do
        [ ! -f "$folder/libcudart.so" ] || return 0
    done
    return 1
}

# A static library's other symbols are hidden, and so stay inside whatever links it.
hides_the_rest() {
    listed "$1" >"$scratch/listed"
    readelf -sW ".libs/lib$1.a" |
        awk '$5 != "LOCAL" && $6 == "DEFAULT" && $7 != "UND" { print $8 }' | sort -u |
        grep -v '^__odr_asan' | diff "$scratch/listed" -
}

# So each binary has wrappers of its own, which call its own runtime.
wraps_the_table() {
    "$srcdir/pkg/link-flags" | sed 's/^--wrap -Wl,/--wrap=/' | tr , '\n' | sed 's/^--wrap=/HIDDEN __wrap_/' | sort >"$scratch/listed"
    readelf -sW pkg/libcuonce-launch.a | awk '$5 != "LOCAL" && $7 != "UND" && ($6 == "DEFAULT" || $8 ~ /^__wrap_/) { print $6, $8 }' |
        grep -v __odr_asan | sort | diff "$scratch/listed" -
}

# The linker would send those calls of libcuonce.a to the wrappers.
calls_nothing_wrapped() {
    nm -u .libs/libcuonce_objects.a >"$scratch/calls" && grep -q ' U cuda' "$scratch/calls" &&
        ! sed -n 's/^ *U /__wrap_/p' "$scratch/calls" | grep -F -x "$(nm pkg/libcuonce-launch.a | sed -n 's/.* [TW] //p')"
}

has_first_calls() {
    tests/package/first_call list | sort >"$scratch/cases"
    for library in $libraries; do listed "$library"; done |
        grep -v -e '_cuonce$' -e '^er_constants$' -e '^er_tolerance$' | sort | diff - "$scratch/cases"
}

maps_stream_zero() {
    for function in $(listed extrange | grep '^er_cuda_'); do
        grep -q "^#define $function(" "$srcdir/include/extrange/per_thread.h" || return
    done
    echo '#include <extrange.h>
          cuonce_status f(er_t *x) { return er_cuda_add(x, x, x, 1, NULL); }' >"$scratch/use.c"
    $CC -DCUDA_API_PER_THREAD_DEFAULT_STREAM -I"$srcdir/include" -E "$scratch/use.c" |
        tr -d '\n' | grep -q 'er_cuda_add(x, x, x, 1, *cuonce_per_thread_'
}

header_version() {
    printf '#include <cuonce.h>\nCUONCE_VERSION_MAJOR CUONCE_VERSION_MINOR CUONCE_VERSION_PATCH\n' |
        $CC -I"$srcdir/include" -E -P - | tail -n 1 | tr ' ' .
}

libraries=cuonce
[ -f libextrange.la ] && libraries='cuonce extrange'
for name in $libraries; do
    if [ -f ".libs/lib$name.so" ]; then
        check "lib$name.so exports its list, with versions" exports_its_list "$name"
        check "lib$name.so needs no libstdc++, libcuda or MPFR" needs_no_cxx "$name"
        [ -z "$NVCC" ] || check "lib$name.so finds the CUDA runtime" finds_cudart "$name"
    fi
    [ ! -f ".libs/lib$name.a" ] || check "lib$name.a hides all else" hides_the_rest "$name"
done
if [ -n "$NVCC" ]; then
    check 'libcuonce-launch.a has a wrapper for each flag, and hides all' wraps_the_table
    check 'libcuonce itself calls no wrapped function' calls_nothing_wrapped
fi
check "the header has the package's version" prints "$VERSION" header_version
check 'each exported function is some process'"'"'s first call' has_first_calls
[ ! -f libextrange.la ] || check 'each er_cuda_ call follows the default stream' maps_stream_zero
finish
