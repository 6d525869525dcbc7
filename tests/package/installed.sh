#!/bin/sh
# For `make installcheck`: consumers outside the tree, built against the installed files alone.
# shellcheck disable=SC2046,SC2086 # flags are lists of words
. "${srcdir:?}/tests/package/consumer.sh"

export PKG_CONFIG_PATH="${libdir:?}/pkgconfig"
package=cuonce
if [ -f "$libdir/pkgconfig/extrange.pc" ]; then
    package=extrange
    CC="$CC -DWITH_EXTRANGE"
fi

readme() {
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^```cuda$/,/^```$/{/^```$/q;/^```/!p;}' "$srcdir/README.md" >"$scratch/readme.cu" &&
        builds readme $nvcc readme.cu $(flags cuonce)
}

# As a build system uses --static: it takes the archives, which the linker would pass over.
with_archives() {
    builds host_archives $CC host.c $(pkg-config --static --cflags --libs "$@" | sed -E 's/-l(cuonce|extrange) /-l:lib\1.a /g')
}

# The copy is of the folder that holds both the libraries and the headers.
move() {
    prefix=$(pkg-config --variable=prefix cuonce)
    mkdir "$scratch/moved" && cp -RP "$libdir" "$(pkg-config --variable=includedir cuonce)" "$scratch/moved" &&
        PKG_CONFIG_PATH=$scratch/moved/${libdir##*/}/pkgconfig \
            pkg-config --define-prefix --cflags --libs $package >"$scratch/flags" &&
        grep -F "$scratch/moved/include" "$scratch/flags" && ! grep -F "$prefix/" "$scratch/flags"
}

# With the installed folder struck from its run path, as if that were gone.
finds_its_neighbour() {
    moved=$scratch/moved/${libdir##*/}
    LC_ALL=C sed "s|$libdir|$(echo "$libdir" | tr -c '\n' x)|g" "$libdir/libextrange.so" >"$moved/libextrange.so" &&
        ldd "$moved/libextrange.so" | grep -F "$moved/libcuonce.so"
}

# core_works NAME PROGRAM. That its kernel reads zeros also shows that the other launches test the hook.
core_works() {
    check "without the launch hook, $1, nothing is wrapped" is_unwrapped "$2"
    runs_anywhere "without the launch hook, $1, the explicit one" "$2" hook
    check "without either, $1, a kernel reads zeros" prints '0 0 0' on_standin "$scratch/$2"
}

is_unwrapped() {
    nm "$scratch/$1" >"$scratch/symbols" && ! grep __wrap_ "$scratch/symbols"
}

check 'pkg-config has the version' pkg-config --exact-version="$VERSION" $package
check 'C builds with pkg-config' builds host $CC host.c $(flags $package)
runs C host
if [ -n "$NVCC" ]; then
    check "the README's code builds" readme
    runs "the README's code" readme
    check 'CUDA compiles' builds filter.o $nvcc -c filter.cu $(pkg-config --cflags cuonce)
    check 'it links with the shared runtime' builds filter $nvcc filter.o $(flags cuonce) $shared_runtime
    runs_anywhere 'a launch with no hook' filter

    check 'CUDA builds with cuonce-core' builds filter_core $nvcc filter.cu $(flags cuonce-core) $shared_runtime
    core_works 'by pkg-config' filter_core
fi
if [ -n "$NVCC" ] && [ $package = extrange ]; then
    check 'a kernel that calls libextrange builds' \
        builds kernel $nvcc --default-stream per-thread kernel.cu $(flags extrange) $shared_runtime
    runs_anywhere 'that kernel' kernel
fi

if [ -f "$libdir/libcuonce.a" ]; then
    check 'C builds with pkg-config --static' with_archives $package
    runs 'that link' host_archives
    check 'C builds where two packages need the static libcuonce' with_archives cuonce $package
    [ $package = extrange ] || check 'C builds with pkg-config --static cuonce-core' with_archives cuonce-core
    check "C builds with $package-static" builds host_static $CC host.c $(flags $package-static)
    check 'that link is static' needs host_static ''
    runs 'that link' host_static
    if [ -n "$NVCC" ]; then
        check 'CUDA builds with cuonce-static' builds filter_static $nvcc filter.o $(flags cuonce-static)
        check 'that link is static' needs filter_static ''
        runs 'that link' filter_static
    fi

    check "pkg_check_modules builds with $package-static" in_project modules with_cmake module -DMODULE=$package-static
    check 'that link is static' needs module/host ''
    runs 'C by pkg_check_modules' module/host
    [ -z "$NVCC" ] || runs 'CUDA by pkg_check_modules' module/filter
fi

if [ -f "$libdir/libcuonce.so" ] && [ -n "$NVCC" ]; then
    check "pkg_check_modules builds with $package" \
        in_project modules with_cmake module -DMODULE=$package -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared
    runs_anywhere 'CUDA by pkg_check_modules, shared,' module/filter
fi

if [ "$(dirname "$libdir")" = "$(pkg-config --variable=prefix cuonce)" ]; then
    check 'pkg-config follows a prefix that is moved' move
    [ ! -f "$libdir/libextrange.so" ] || check 'there libextrange finds libcuonce' finds_its_neighbour
    libdir=$scratch/moved/${libdir##*/}
    [ -z "$NVCC" ] || check 'there CUDA links' \
        builds filter $nvcc filter.o $(PKG_CONFIG_PATH=$libdir/pkgconfig flags --define-prefix cuonce)
fi

cmake_programs_run() {
    runs "C by CMake, $1," "$1/host"
    [ -z "$NVCC" ] || runs "CUDA by CMake, $1," "$1/filter"
}

# cmake_kernel_runs FOLDER runs|runs_anywhere
cmake_kernel_runs() {
    [ -n "$NVCC" ] && [ $package = extrange ] || return 0
    check "CMake builds a kernel that calls libextrange, $1" makes "$1" kernel
    $2 'that kernel' "$1/kernel"
}

check 'CMake builds, for a project that asks for release 0.1' with_cmake shared -DWANTED=0.1
cmake_programs_run shared
if [ -n "$NVCC" ]; then
    check 'CMake builds for the shared runtime' with_cmake shared -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared
    runs_anywhere 'CUDA by CMake, on the shared runtime,' shared/filter
    check 'CMake builds with cuonce::core' makes shared filter_core
    core_works 'by CMake' shared/filter_core
fi
cmake_kernel_runs shared runs_anywhere

check 'CMake finds this version, and its components' \
    configures shared -DWANTED="$VERSION;EXACT;COMPONENTS;core;$package;OPTIONAL_COMPONENTS;other"
check 'CMake refuses an unknown component' fails_with "'other' is no component" configures shared -DWANTED='COMPONENTS;other'
[ $package = extrange ] || check 'CMake refuses a component that is not installed' \
    fails_with 'libextrange.a is not installed' configures shared -DWANTED='COMPONENTS;extrange'
for wanted in "0.1...$VERSION" '0.1...<99'; do
    check "CMake accepts the versions $wanted" configures shared -DWANTED="$wanted"
done
for wanted in 99 0.1...0.2 "0.1...<$VERSION" 98...99; do
    check "CMake refuses the versions $wanted" fails_with "version: $VERSION" configures shared -DWANTED="$wanted"
done

if [ -f "$libdir/libcuonce.a" ]; then
    check 'CMake builds a static link' with_cmake static -Dcuonce_USE_STATIC_LIBS=ON
    check 'that link is static' needs static/host ''
    cmake_programs_run static
    cmake_kernel_runs static runs
    if [ -n "$NVCC" ]; then
        check 'CMake builds it for the shared runtime' with_cmake static -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared
        check 'that link has the runtime that it chose' needs static/filter cudart
        runs_anywhere 'that link' static/filter
    fi
fi
finish
