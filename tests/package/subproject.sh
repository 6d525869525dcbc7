#!/bin/sh
# libcuonce as part of a CMake project, built from its source with no Autotools.
. "${srcdir:?}/tests/package/consumer.sh"
unset libdir

if [ -e "$srcdir/.git" ]; then
    source="GIT_REPOSITORY;$srcdir;GIT_TAG;$(git -C "$srcdir" rev-parse HEAD)"
else
    source="SOURCE_DIR;$srcdir"
fi

exports_its_list() {
    nm -D --defined-only "$scratch/added/cuonce/libcuonce.so.1" | awk '$2 != "A" { print $3 }' >"$scratch/exports" &&
        grep 'cuonce_ensure_from@@CUONCE_' "$scratch/exports" && ! grep -v '^cuonce_.*@@CUONCE_' "$scratch/exports"
}

# CMake reads the table of wrapped functions by itself.
has_the_flags() {
    grep -qrF -- "$("$srcdir/pkg/link-flags" | sed 's/^--wrap -Wl,/-Wl,--wrap=/')" "$scratch/fetched/CMakeFiles/filter.dir"
}

# installs FOLDER: then its build folder goes, and its prefix moves to FOLDER-prefix.
installs() {
    cmake --install "$scratch/$1" --prefix "$scratch/staged" >/dev/null && rm -rf "${scratch:?}/$1" &&
        mv "$scratch/staged" "$scratch/$1-prefix" &&
        ! grep -r -F -e "$scratch" -e "$srcdir" -e "$cuda_libdir" -e /libcudart.so "$scratch/$1-prefix/lib/cmake"
}

# user_builds FOLDER CMAKE-OPTION...
user_builds() {
    name=$1
    shift
    in_project user with_cmake "$name-user" -DCMAKE_PREFIX_PATH="$scratch/$name-prefix" "$@"
}

installs_nothing() {
    cmake --install "$scratch/none" --prefix "$scratch/none-prefix" && [ ! -e "$scratch/none-prefix" ]
}

without_cuda() (
    NVCC=
    with_cmake none -DFETCH="SOURCE_DIR;$srcdir" -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON -DCMAKE_BUILD_TYPE=Debug \
        -DCUONCE_INSTALL=OFF && prints '42 CUONCE_NO_DEVICE' "$scratch/none/host"
)

check 'FetchContent builds, for a library with install(EXPORT)' with_cmake fetched -DFETCH="$source" -DEXPORT=ON \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_DEBUG_POSTFIX=d
check 'that link is static' needs fetched/filter ''
check 'it has the same flags as an installed libcuonce gives' has_the_flags
runs 'C by FetchContent' fetched/host
runs 'CUDA by FetchContent' fetched/filter
check "the static library installs, and names none of its builder's folders" installs fetched
check "the static library's user builds" user_builds fetched -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared
runs_anywhere "the static library's user" fetched-user/filter

# shellcheck disable=SC2016 # the loader expands it
check 'FetchContent builds shared libraries' with_cmake shared -DFETCH="$source" -DEXPORT=ON \
    -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared \
    -DCMAKE_INSTALL_RPATH='$ORIGIN;'"$cuda_libdir"
check "the shared library installs, and names none of its builder's folders" installs shared
check "the shared library's user builds" user_builds shared
runs_anywhere "the shared library's user" shared-user/filter

check 'add_subdirectory builds a shared library' with_cmake added -DSUBDIRECTORY="$srcdir" \
    -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_TYPE=Debug
check 'it has the soname and the symbol versions of an installed one' exports_its_list
runs 'CUDA by add_subdirectory' added/filter
check 'add_subdirectory builds with cuonce::core' makes added filter_core
runs 'CUDA with cuonce::core' added/filter_core hook

check 'with no toolkit, the host side works' without_cuda
check 'with CUONCE_INSTALL off, nothing is installed' installs_nothing
finish
