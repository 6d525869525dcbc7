#!/bin/sh
# For `make installcheck`: consumers outside the tree, built against the installed files alone.
# shellcheck disable=SC2046,SC2086 # the compilers and their flags are lists of words
. "${srcdir:?}/tests/support/tap.sh"

export PKG_CONFIG_PATH="${libdir:?}/pkgconfig"
cp -R "$srcdir/tests/package/installed/." "$scratch"
package=cuonce define=
pkg-config --exists extrange && package=extrange define=-DWITH_EXTRANGE
rpath="-Xlinker -rpath -Xlinker $libdir"

# The driver's own folder may be on the path. The toolkit's may not.
LD_LIBRARY_PATH=$(echo "${LD_LIBRARY_PATH-}" | tr : '\n' | while read -r folder; do
    ls "$folder"/libcudart.so* >/dev/null 2>&1 || printf %s: "$folder"
done)

# runs NAME PROGRAM OUTPUT: where there is a GPU that is the output, and else it says there is none.
runs() {
    case $2 in
    *host*) check "$1 runs with no GPU" prints '42 CUONCE_NO_DEVICE' env CUDA_VISIBLE_DEVICES= "$scratch/$2" ;;
    *) check "$1 runs with no GPU" fails_with "${4-CUONCE_NO_DEVICE}" env CUDA_VISIBLE_DEVICES= "$scratch/$2" ;;
    esac
    check_on_gpu "$1 runs on the GPU" prints "$3" "$scratch/$2"
}

# The archives in place of the shared libraries, which the linker would prefer.
static_libs() {
    pkg-config --static --libs $package | sed -E "s,-l(cuonce|extrange),$libdir/lib\1.a,g"
}

with_cmake() {
    cmake -S "$scratch" -B "$scratch/$1" -DCMAKE_PREFIX_PATH="$libdir/cmake" -Dcuonce_USE_STATIC_LIBS=$2 \
        ${NVCC:+-DCMAKE_CUDA_COMPILER="$NVCC" -DCMAKE_CUDA_FLAGS="$NVCCFLAGS" -DCMAKE_CUDA_ARCHITECTURES=$architecture} \
        >"$scratch/cmake.log" && cmake --build "$scratch/$1" >>"$scratch/cmake.log"
}

readme() {
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^```cuda$/,/^```$/{/^```/!p;}' "$srcdir/README.md" >"$scratch/readme.cu" &&
        "$NVCC" $gencode $NVCCFLAGS "$scratch/readme.cu" $(pkg-config --cflags --libs cuonce) $rpath -o "$scratch/readme"
}

architecture=$(echo "$CUDA_GENCODE" | sed 's/.*_//')
gencode=-arch=sm_$architecture
log10=6922.830137

check 'gcc builds' $CC $define "$scratch/host.c" $(pkg-config --cflags --libs $package) $rpath -o "$scratch/host"
runs gcc host '42 CUONCE_OK'
check 'CMake builds' with_cmake shared OFF
runs CMake shared/host '42 CUONCE_OK'
if [ -f "$libdir/libcuonce.a" ]; then
    check 'a static link builds' $CC $define "$scratch/host.c" $(pkg-config --cflags $package) $(static_libs) -o "$scratch/host-static"
    runs 'a static link' host-static '42 CUONCE_OK'
    check 'CMake builds a static link' with_cmake static ON
    runs "CMake's static link" static/host '42 CUONCE_OK'
fi
if [ -n "$NVCC" ]; then
    check "the README's code builds" readme
    runs "the README's code" readme '90 50 100' "group 'filter'"
fi
if [ -n "$NVCC" ] && [ $package = extrange ]; then
    check 'nvcc builds' "$NVCC" $gencode $NVCCFLAGS --default-stream per-thread "$scratch/kernel.cu" \
        $(pkg-config --cflags --libs extrange) $rpath -o "$scratch/kernel"
    runs nvcc kernel $log10
    runs 'CMake with CUDA' shared/kernel $log10
    [ ! -f "$libdir/libcuonce.a" ] || runs 'CMake with CUDA and a static link' static/kernel $log10
fi
finish
