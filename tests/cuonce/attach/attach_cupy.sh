#!/bin/sh
# A module of CuPy's is attached through ctypes. PYTHON names the interpreter that has CuPy.
. "${srcdir:?}/tests/support/tap.sh"

name="a module of CuPy's reads a C library's constants, sets and puts"
python=${PYTHON:-python3}
if "$python" -c 'import cupy' 2>/dev/null; then
    check_on_gpu "$name" env CUPY_CACHE_DIR="${scratch:?}" "$python" \
        "$srcdir/tests/cuonce/attach/attach_cupy.py" "$PWD/tests/cuonce/plugins/.libs/for_python.so"
else
    skip "$name" "$python has no CuPy"
fi
finish
