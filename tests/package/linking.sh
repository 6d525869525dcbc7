#!/bin/sh
# For `make installcheck`: the launch hook under each compiler and linker, and the links that must fail.
# shellcheck disable=SC2046,SC2086 # flags are lists of words
. "${srcdir:?}/tests/package/consumer.sh"

export PKG_CONFIG_PATH="${libdir:?}/pkgconfig"
cflags=$(pkg-config --cflags cuonce)
libs="$(flags cuonce) $cuda_libs -Xlinker -rpath=$cuda_libdir -lcudart"
libtool="$PWD/libtool --silent --tag=CC"

# works NAME COMMAND...: it links a program whose launch runs the hook.
works() {
    name=$1
    shift
    rm -f "$scratch/filter"
    check "$name links" builds filter "$@"
    runs_anywhere "$name" filter
}

# has TOOL NAME: if not, those tests are skipped.
has() {
    command -v "$1" >/dev/null || { skip "$2" "$1 is not installed" && false; }
}

is_silent() {
    "$@" >"$scratch/said" 2>&1 && ! grep . "$scratch/said" && return
    cat "$scratch/said"
    false
}

# refusals NAME LINKER-FLAG...
refusals() {
    name=$1
    shift
    for kind in -pie -shared; do
        check "$name $kind refuses a file with a constant without the flags" fails_with $marker \
            builds refused $CXX "$@" $kind filter.o -L"$libdir" -lcuonce $cuda_libs -lcudart
        check "$name $kind refuses it with the archive alone" fails_with $marker \
            builds refused $CXX "$@" $kind filter.o -L"$libdir" -lcuonce-launch -lcuonce $cuda_libs -lcudart
    done
}

# As if it were another release's, whose records differ.
with_other_headers() {
    cp -R "$(pkg-config --variable=includedir cuonce)"/cuonce* "$scratch/other" &&
        sed -i 's/cuonce_link_binary_[0-9]*/cuonce_link_binary_0/' "$scratch"/other/cuonce/*.h &&
        builds refused $CC -Iother host.c $libs
}

check 'the object compiles, with the macros of older releases' builds filter.o \
    $nvcc -c filter.cu $cflags -Xcompiler -fPIC -DCUONCE_CHECK_LAUNCHES -DCUONCE_CHECKED
check 'it compiles for -flto' builds lto.o $nvcc -c filter.cu $cflags -Xcompiler -flto

for linker in bfd gold lld; do
    has ld.$linker "under $linker" || continue
    works "$linker" $CXX -fuse-ld=$linker filter.o $libs
    check "$linker links a shared library" builds libfilter.so $CXX -fuse-ld=$linker -shared -Wl,-z,defs filter.o $libs
    works "a user of $linker's shared library" $CXX "$scratch/libfilter.so"
    check "$linker links it with the static runtime" builds filter \
        $CXX -fuse-ld=$linker -Wl,--gc-sections filter.o $(flags cuonce) $cuda_libs -lcudart_static -ldl -lrt -lpthread
    runs "$linker, with the static runtime," filter
    check "$linker links C with no CUDA" builds host $CC -fuse-ld=$linker host.c $(flags cuonce)
    [ $linker = lld ] || works "$linker with -flto" $CXX -fuse-ld=$linker -flto -O2 lto.o $libs # lld cannot read gcc's
    refusals $linker -fuse-ld=$linker
done

works 'nvcc with -rdc' $nvcc -rdc=true filter.cu $(flags cuonce) $shared_runtime
check 'a file without libcuonce compiles' builds late.o $nvcc -c late.c
works "a file that follows libcuonce's flags" $CXX filter.o $libs late.o

printf '#include <cuonce.h>\n__constant__ int n;\nCUONCE_DEFINE_GROUP(g);\nCUONCE_BIND(g, n, nullptr, nullptr);\n' >"$scratch/bound.cu"
check 'a file that only binds a constant needs the flags too' fails_with $marker \
    builds refused $nvcc -shared -Xcompiler -fPIC bound.cu $cflags -L"$libdir" -lcuonce
mkdir "$scratch/other"
check 'an object built with other headers is refused' fails_with cuonce_link_binary_0 with_other_headers

if has clang++-22 'under clang'; then
    clang="clang++-22 -O1 -Wno-unknown-cuda-version"
    check 'clang compiles CUDA for -flto' builds clang.o $clang -c filter.cu $cflags -fPIC -flto \
        --cuda-path="$(sed -n 's/^#\$ TOP=//p' "$scratch/settings")" --cuda-gpu-arch="sm_${CUDA_GENCODE##*_}"
    works 'clang with -flto' $clang -flto clang.o $libs
fi

check 'libtool compiles' builds filter.lo $libtool --mode=compile $nvcc -prefer-non-pic -Wc,--compiler-options=-fPIC -c filter.cu $cflags
libs="$(pkg-config --libs cuonce) $cuda_libs -R$cuda_libdir -lcudart -lstdc++"
works libtool $libtool --mode=link $CC filter.lo $libs
check 'libtool links a library, with no warning' \
    is_silent builds libfilter.la $libtool --mode=link $CC -rpath "$scratch/.libs" filter.lo $libs
works "a user of libtool's library" $libtool --mode=link $CC -no-install libfilter.la
finish
