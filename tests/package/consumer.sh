# shellcheck shell=sh
# For the scripts that build tests/package/consumer outside the tree, in $scratch.
# shellcheck disable=SC2034,SC2086,SC2154 # the scripts use these variables, flags are lists of words, and tap.sh sets scratch
. "${srcdir:?}/tests/support/tap.sh"

cp -R "$srcdir/tests/package/consumer/." "$scratch"

# The driver's own folder may be on the path. The toolkit's may not.
LD_LIBRARY_PATH=$(echo "${LD_LIBRARY_PATH-}" | tr : '\n' | while read -r folder; do
    ls "$folder"/libcudart.so* >/dev/null 2>&1 || printf %s: "$folder"
done)

# The symbol that is missing without the launch hook's flags.
marker=cuonce_needs_its_linker_flags__link_as_pkg_config_says_or_define_CUONCE_NO_LAUNCH_HOOK

# The stand-in for $NVCC's runtime is in this folder.
: "${standin:=$PWD/tests/standin}"

if [ -n "$NVCC" ]; then
    nvcc="$NVCC $CUDA_GENCODE $NVCCFLAGS"
    "$NVCC" --dryrun -x cu /dev/null >"$scratch/settings" 2>&1
    cuda_libs=$(sed -n 's/^#\$ LIBRARIES=//p' "$scratch/settings" | xargs)
    cuda_libdir=${cuda_libs##*-L}
    shared_runtime="-cudart shared -Xlinker -rpath=$cuda_libdir"
fi

# expect PROGRAM: sets what it prints. Its name starts with that of its source.
expect() {
    without=fails_with message=CUONCE_NO_DEVICE on_gpu='90 50 100' on_standin=
    case ${1##*/} in
    host*) on_gpu='42 CUONCE_OK' without='prints' message='42 CUONCE_NO_DEVICE' ;;
    kernel*) on_gpu=$(printf '6922.830137\nuploaded') on_standin=uploaded ;;
    late_mirror) on_gpu=2.5 ;;
    readme) message="group 'filter'" ;;
    esac
}

# runs NAME PROGRAM [ARGUMENT]: PROGRAM is in $scratch. Even with no GPU, a CUDA program starts only if
# its launches reach the hook.
runs() {
    expect "$2"
    check "$1 runs with no GPU" $without "$message" env CUDA_VISIBLE_DEVICES= "$scratch/$2" ${3-}
    [ -z "$NVCC" ] || check_on_gpu "$1 runs on the GPU" prints "$on_gpu" "$scratch/$2" ${3-}
}

on_standin() {
    env -u CUDA_VISIBLE_DEVICES LD_LIBRARY_PATH="$standin" "$@"
}

# As runs, for a program that has the shared runtime, which the stand-in can replace.
runs_anywhere() {
    runs "$@"
    check "$1 runs on the stand-in" prints "${on_standin:-$on_gpu}" on_standin "$scratch/$2" ${3-}
}

# flags PKG-CONFIG-ARGUMENT...: what pkg-config gives, and a run path.
flags() {
    echo "$(pkg-config --cflags --libs "$@") -Xlinker -rpath=$(pkg-config --variable=libdir "$@" | cut -d' ' -f1)"
}

# builds PROGRAM COMMAND...: in $scratch.
builds() (
    program=$1 && shift && cd "$scratch" && "$@" -o "$program"
)

# configures FOLDER CMAKE-OPTION...: the project in $project, or else the main one. CMake folds its
# messages, so they are unfolded here.
configures() {
    folder=$scratch/$1
    shift
    cmake -S "$scratch/${project-}" -B "$folder" ${libdir:+-Dcuonce_DIR="$libdir/cmake/cuonce"} \
        ${NVCC:+-DCMAKE_CUDA_COMPILER="$NVCC" -DCMAKE_CUDA_FLAGS="$NVCCFLAGS" -DCMAKE_CUDA_ARCHITECTURES="${CUDA_GENCODE##*_}"} \
        -DCMAKE_BUILD_RPATH="${cuda_libdir-}" "$@" >"$scratch/cmake.log" 2>&1 || { tr -s ' \n' ' ' <"$scratch/cmake.log" && echo && false; }
}

# with_cmake FOLDER CMAKE-OPTION...
with_cmake() {
    configures "$@" && makes "$1" all
}

# makes FOLDER TARGET
makes() {
    cmake --build "$scratch/$1" --target "$2" >"$scratch/cmake.log"
}

# in_project PROJECT COMMAND...
in_project() (
    project=$1 && shift && "$@"
)

# needs PROGRAM LIBRARIES: which of these and of the CUDA runtime are shared libraries to it.
needs() {
    readelf -d "$scratch/$1" >"$scratch/needs" &&
        found=$(sed -En 's/.*NEEDED.*\[lib(cuonce|extrange|cudart)\..*/\1/p' "$scratch/needs" | sort | xargs) &&
        [ "$found" = "$2" ] && return
    echo "$1 needs '$found'"
    false
}

# Writes to $scratch each block of docs/installing.md whose first line is a comment with a file's name.
take_manual_files() {
    awk -v scratch="$scratch" '
        /^```/ { file = ""; opened = NR; next }
        NR == opened + 1 && /^(#|\/\/) [A-Za-z\/]+\.[a-z]+$/ {
            file = scratch "/" $2
            system("mkdir -p \"$(dirname \"" file "\")\"")
        }
        file { print >file }' "$srcdir/docs/installing.md"
}
