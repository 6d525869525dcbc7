#!/bin/sh
# A user's kernel that calls a series function fits blocks of 512 threads, with no __launch_bounds__.
# shellcheck source=tests/support/tap.sh
. "${srcdir:?}/tests/support/tap.sh"

cat >"$scratch/kernels.cu" <<'END'
#include <extrange/device.h>
extern "C" __global__ void kummer(er_t *out, double a, double b, const double *x)
{
    out[threadIdx.x] = er_hyp1f1(a, b, x[threadIdx.x]);
}
extern "C" __global__ void gauss(er_t *out, double a, double b, double c, const double *x)
{
    out[threadIdx.x] = er_hyp2f1(a, b, c, x[threadIdx.x]);
}
END

fits() {
    [ -f "$scratch/usage" ] || "$NVCC" -std=c++17 -arch=sm_90 -I"$srcdir/include" -cubin --resource-usage \
        "$scratch/kernels.cu" -o "$scratch/kernels.cubin" 2>"$scratch/usage" || return
    registers=$(sed -n "/entry function '$1'/,/Used/s/.*Used \([0-9]*\) registers.*/\1/p" "$scratch/usage")
    echo "$registers registers"
    [ "$registers" -le 128 ]
}

for kernel in kummer gauss; do
    name="a kernel with $kernel's series takes at most 128 registers"
    if "${NVCC:?}" --version | grep -q 'release 13\.0,'; then
        check "$name" fits $kernel
    else
        skip "$name" 'the count is known for nvcc 13.0 alone'
    fi
done
finish
