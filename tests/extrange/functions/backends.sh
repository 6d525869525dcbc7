#!/bin/sh
# The functions' tests again, on the CPU back ends that are not this processor's default.
# shellcheck source=tests/support/tap.sh
. "${srcdir:?}/tests/support/tap.sh"

programs=tests/extrange/functions

backend_in_use() {
    "$programs/values" | sed -n 's/^# back end: //p'
}

# Prints only what failed.
passes() {
    "$1" >"$scratch/log" && return
    grep -v '^ok' "$scratch/log"
    return 1
}

# The GPU has had its turn.
export CUDA_VISIBLE_DEVICES=''
unset CUONCE_REQUIRE_GPU

default=$(backend_in_use)

for EXTRANGE_BACKEND in portable avx2 avx512; do
    export EXTRANGE_BACKEND
    if [ "$EXTRANGE_BACKEND" = "$default" ]; then
        continue
    elif [ "$(backend_in_use)" != "$EXTRANGE_BACKEND" ]; then
        skip "$EXTRANGE_BACKEND" "this processor lacks it"
        continue
    fi
    check "$EXTRANGE_BACKEND: values" passes "$programs/values"
    check "$EXTRANGE_BACKEND: edges" passes "$programs/edges"
    if [ -x "$programs/sweep" ]; then
        check "$EXTRANGE_BACKEND: sweep" passes "$programs/sweep"
    else
        skip "$EXTRANGE_BACKEND: sweep" "no MPFR"
    fi
done
finish
