#!/bin/sh
# Consumers that $NVCC builds against $libdir, which a toolkit of another major version built.
# shellcheck disable=SC2046,SC2086 # flags are lists of words
. "${srcdir:?}/tests/package/consumer.sh"

export PKG_CONFIG_PATH="${libdir:?}/pkgconfig"
theirs=$(pkg-config --variable=cuda_version cuonce)
ours=$("$NVCC" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
mix="nvcc $ours with libraries from $theirs"

# Either the linker or the first call refuses.
extrange_is_refused() {
    cp "$scratch/array.c" "$scratch/array.cu"
    if builds array $nvcc array.cu $(flags extrange-static) 2>"$scratch/errors"; then
        fails_with 'links the runtime of CUDA' "$scratch/array"
    else
        grep -m 1 'undefined reference to .*cuda' "$scratch/errors"
    fi
}

c_target_ignores_their_toolkit() {
    their_folder=$(sed 's/.*--library-path=//' "$libdir/cuonce/cuonce.flags")
    grep -q cudart "$scratch/static/CMakeFiles/host.dir/link.txt" &&
        ! grep -F "$their_folder" "$scratch/static/CMakeFiles/host.dir/link.txt"
}

# All 12.x runtimes have one soname, so a libcuonce.so may meet an older one than it was built with.
imports_nothing_newer() {
    nm -D --defined-only "$cuda_libdir/libcudart.so" | awk '{ sub(/@.*/, "", $3); print $3 }' | sort >"$scratch/offered"
    { nm -D -u "$libdir/libcuonce.so" && nm -u "$libdir/libcuonce.a" "$libdir/libcuonce-launch.a"; } |
        sed -En 's/^ *U (__real_)?((__)?cuda[^@]*).*/\2/p' | sort -u >"$scratch/imported"
    [ -s "$scratch/imported" ] && ! comm -23 "$scratch/imported" "$scratch/offered" | grep .
}

check 'the toolkits differ' [ "${theirs%.*}" != "${ours%.*}" ]
check "libcuonce from $theirs needs no function that the runtime of $ours lacks" imports_nothing_newer
check "$mix compiles" builds filter.o $nvcc -c filter.cu $(pkg-config --cflags cuonce)
check "$mix links, shared" builds filter $nvcc filter.o $(flags cuonce)
runs "$mix, shared," filter
check "$mix builds a kernel that calls the shared libextrange" builds kernel $nvcc kernel.cu $(flags extrange)
runs 'that kernel' kernel

check "$mix links, static" builds filter_static $nvcc filter.o $(flags cuonce-static)
runs "$mix, static and on its own runtime," filter_static
check "$mix builds by CMake, static" with_cmake static -Dcuonce_USE_STATIC_LIBS=ON -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared
runs_anywhere "$mix by CMake, static and on its own shared runtime," static/filter
check "a C target of that project gets the project's runtime too" c_target_ignores_their_toolkit
check 'CMake refuses the static libextrange, with the reason' fails_with "libextrange.a was built with CUDA $theirs" \
    configures static -DWANTED='COMPONENTS;extrange'
check 'the static libextrange is refused' extrange_is_refused
finish
