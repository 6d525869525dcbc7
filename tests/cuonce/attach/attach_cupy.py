"""Attaches a module that CuPy compiled. Its argument is the path of plugins/for_python."""

import ctypes
import sys

import cupy

SOURCE = r"""
__constant__ float coefficients[3];

extern "C" __global__ void evaluate(float *out)
{
    const float x = threadIdx.x;
    out[threadIdx.x] = coefficients[0] + x * (coefficients[1] + x * coefficients[2]);
}
"""

library = ctypes.CDLL(sys.argv[1])
library.cuonce_error_message.restype = ctypes.c_char_p
settings = ctypes.addressof(ctypes.c_char.in_dll(library, "settings"))


def call(name, *addresses):
    status = getattr(library, name)(*map(ctypes.c_void_p, addresses))
    if status != 0:
        sys.exit(f"{name} gave {status}: {library.cuonce_error_message().decode()}")


def check(kernel, stream, own, a, b, c):
    with stream:
        out = cupy.empty(4, dtype=cupy.float32)
        call("begin_scope", stream.ptr, own)
        kernel((1,), (4,), (out,))
        call("end_scope")
        stream.synchronize()
        seen = out.get().tolist()
    expected = [a + x * (b + x * c) for x in range(4)]
    if seen != expected:
        sys.exit(f"the kernel gave {seen}, not {expected}")


def main():
    on_host = (ctypes.c_float * 3)(4, 5, 6)
    on_device = cupy.asarray([7, 8, 9], dtype=cupy.float32)
    cupy.cuda.Device().synchronize()

    # RawModule.module compiles and loads the code; its `ptr` is the CUmodule.
    raw = cupy.RawModule(code=SOURCE)
    module = raw.module
    kernel = raw.get_function("evaluate")
    call("cuonce_attach_module", settings, module.ptr)

    for stream in (cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True)):
        check(kernel, stream, None, 1, 2, 3)
        check(kernel, stream, ctypes.addressof(on_host), 4, 5, 6)
        check(kernel, stream, on_device.data.ptr, 7, 8, 9)
    call("set_coefficients", ctypes.addressof(on_host))
    check(kernel, stream, None, 4, 5, 6)

    # Once detached, the module keeps what it had.
    call("cuonce_detach", settings, module.ptr)
    check(kernel, stream, on_device.data.ptr, 4, 5, 6)


main()
