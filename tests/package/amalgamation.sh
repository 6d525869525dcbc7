#!/bin/sh
# An example built from the two files of `make amalgamation` alone, and loaded beside a user of the
# shared library.
# shellcheck disable=SC2086 # flags are lists of words
. "${srcdir:?}/tests/package/consumer.sh"

warnings=-Wall,-Wextra,-Wshadow,-Werror
unoptimised=$(echo " $NVCCFLAGS" | sed 's/ -O[0-9]//g')

build_example() (
    "$srcdir/pkg/amalgamate" "$scratch" && cp "$srcdir/examples/large_table/table.cu" "$scratch" && cd "$scratch" &&
        $nvcc -I. --compiler-options=-fPIC,$warnings -c table.cu filter.cu
)

# build LANGUAGE FLAG...: PyTorch's builder compiles C files as C++. gcc has warnings for -O3 alone.
build() (
    cd "$scratch" && language=$1 && shift && rm -f cuonce.o table.so filter &&
        "$NVCC" $unoptimised -x $language --compiler-options=-O3,-fPIC,$warnings "$@" -c cuonce.c &&
        $nvcc -shared cuonce.o table.o -Xlinker @cuonce.flags -o table.so &&
        $nvcc cuonce.o filter.o -Xlinker @cuonce.flags $shared_runtime -o filter
)

stands_alone() {
    nm -D "$scratch/table.so" >"$scratch/symbols" && readelf -d "$scratch/table.so" >>"$scratch/symbols" &&
        grep ' T table_show' "$scratch/symbols" && ! grep -E 'cuonce|CUONCE|__wrap_' "$scratch/symbols"
}

beside() {
    tests/package/side_by_side "$scratch/table.so" examples/large_table/.libs/table.so
}

without_gpu() (
    export CUDA_VISIBLE_DEVICES=
    prints 'CUONCE_NO_DEVICE, and the shared library has no message
CUONCE_NO_DEVICE, and the shared library has a message' beside
)

library_works() {
    runs_anywhere "$1, a launch with no hook" filter
    check "$1, it exports and needs nothing of libcuonce" stands_alone
    check "$1, each copy keeps its own state" without_gpu
    check_on_gpu "$1, both copies upload" prints '300 entries, the last 89401
CUONCE_OK, and the shared library has no message
300 entries, the last 89401
CUONCE_OK, and the shared library has no message
table freed
table freed' beside
}

check 'the example compiles with cuonce.h' build_example
check 'cuonce.c compiles as C' build c --compiler-options=-std=c11,-fexceptions
library_works 'as C'
check 'cuonce.c compiles as C++' build c++ -std=c++17
library_works 'as C++'
check 'a program links with cuonce.o before its own object' builds late_mirror \
    $nvcc -I. cuonce.o late_mirror.cu -Xlinker @cuonce.flags $shared_runtime
runs_anywhere 'whatever the link order, a mirror that a static object read too early' late_mirror
check 'without its flags it is refused' fails_with $marker builds refused $nvcc -shared cuonce.o table.o
check 'without the launch hook it needs none' builds filter \
    "$NVCC" $CUDA_GENCODE $unoptimised -I. -DCUONCE_NO_LAUNCH_HOOK -Xcompiler -fexceptions cuonce.c filter.cu $shared_runtime
runs_anywhere 'without the launch hook, the explicit one' filter hook
finish
