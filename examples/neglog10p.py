"""libextrange from Python, through ctypes: whole columns of p-values, with no loop.

    >>> neglog10p(numpy.array([30, 10605]), df=9)      # or a cupy.array, which stays on the GPU
    array([   3.35781081, 2290.87616547])
    >>> p = read(["0.05", "NA", "1 x 10^-434"])
    >>> write(p[argsort(p)])
    array([b'1e-434', b'5e-02', b'nan'], dtype='|S64')

As a program it sorts p-values, one a line, from the smallest up. Missing ones come last, as nan.

    $ python3 neglog10p.py <column.txt >sorted.txt

For a private prefix, add its lib folder to LD_LIBRARY_PATH.
"""

import ctypes
import sys
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from typing import Any, NoReturn

import numpy

extrange = ctypes.CDLL("libextrange.so.1")
extrange.cuonce_error_message.restype = c_char_p  # libcuonce's, which libextrange loads

FORMAT_SIZE = 64  # ER_FORMAT_SIZE
LONGEST_LINE = 256  # every line takes the room of the longest


class Column:
    """An array of er_t, which NumPy cannot compute with.

    No dtype is safe. With two fields NumPy makes a 1 into 2, and with 16 plain bytes it still sorts
    them, as text. So the bytes are hidden here, and only libextrange reads them.
    """

    def __init__(self, words: Any) -> None:
        self._words = words

    @staticmethod
    def zeros(n: int, xp: Any = numpy) -> "Column":
        return Column(xp.zeros((n, 2), "u8"))

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, rows: Any) -> "Column":
        """A copy of the rows that an index, a slice, a mask or an array of indices picks."""
        return Column(self._words[rows, :].reshape(-1, 2).copy())

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError('NumPy cannot read an er_t: use argsort, write or call("to_double", ...)')

    __eq__ = __array__


def address(array: Any) -> c_void_p:
    array = array._words if isinstance(array, Column) else array
    if not array.flags.c_contiguous:
        raise ValueError("C takes no strides: use ascontiguousarray")
    return c_void_p(array.ctypes.data if isinstance(array, numpy.ndarray) else array.data.ptr)


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(extrange.cuonce_error_message().decode(errors="replace"))


def on_gpu(array: Any) -> bool:
    array = array._words if isinstance(array, Column) else array
    return type(array).__module__.startswith("cupy")


def host_address(column: Column) -> c_void_p:
    if not isinstance(column, Column) or on_gpu(column):
        raise TypeError("this call takes a Column in the host's memory")
    return address(column)


def call(name: str, out: Any, *inputs: Any) -> None:
    """Calls er_array_NAME for NumPy, or er_cuda_NAME for CuPy, in CuPy's current stream.

    An argument is a Column where C has er_t, and a vector of float64 where it has double.
    """
    arguments = [*map(address, (out, *inputs)), c_size_t(len(inputs[0]))]
    if on_gpu(out):
        import cupy

        stream = c_void_p(cupy.cuda.get_current_stream().ptr)
        check(extrange["er_cuda_" + name](*arguments, stream))
    else:
        check(extrange["er_array_" + name](*arguments))


def read(texts: Any) -> Column:
    """Reads a sequence of str or bytes. A missing field is NaN, and a malformed one an error."""
    fields = numpy.asarray(texts)
    if fields.dtype.kind != "S":
        fields = numpy.char.encode(fields.astype("U"), "utf-8").astype("S")
    fields = numpy.ascontiguousarray(fields)
    column = Column.zeros(fields.size)
    sizes = c_size_t(fields.itemsize), c_size_t(fields.size)
    check(extrange.er_array_read(address(column), None, address(fields), *sizes))
    return column


def argsort(column: Column) -> Any:
    """The indices that sort a column. NaN comes last."""
    order = numpy.empty(len(column), numpy.uintp)
    check(extrange.er_array_argsort(address(order), host_address(column), c_size_t(len(column))))
    return order


def write(column: Column, digits: int = 0) -> Any:
    """An array of bytes. With 0 digits, each is the shortest that reads back as the same number."""
    fields = numpy.empty(len(column), f"S{FORMAT_SIZE}")
    arguments = c_size_t(FORMAT_SIZE), host_address(column), c_int(digits), c_size_t(len(column))
    check(extrange.er_array_format(address(fields), *arguments))
    return fields


def neglog10p(statistics: Any, df: float) -> Any:
    """-log10 p of chi-square statistics: a CuPy array for a CuPy array, and else a NumPy array."""
    if on_gpu(statistics):
        import cupy as xp
    else:
        xp = numpy
    table = xp.ascontiguousarray(statistics, dtype="f8")
    x = table.ravel()
    dfs, tail = xp.full_like(x, df), Column.zeros(x.size, xp)
    log10p, lower = xp.empty_like(x), xp.empty_like(x)
    call("chisq_tail", tail, x, dfs)
    call("log10", log10p, tail)
    # The logarithm of a p near 1 gets its digits from the other tail.
    call("gamma_p", tail, dfs / 2, x / 2)
    call("to_double", lower, tail)
    near_one = xp.log1p(-xp.minimum(lower, 0.5)) / numpy.log(10)
    result = 0 - xp.where(lower < 0.5, near_one, log10p)  # not -0, where p is 1
    return result.reshape(table.shape)


def main() -> None:
    lines = sys.stdin.buffer.read().rstrip().splitlines()
    if not lines:
        sys.exit("the input holds no p-values")
    if max(map(len, lines)) > LONGEST_LINE:
        sys.exit(f"a line has over {LONGEST_LINE} bytes, which is too long to be one number")
    try:
        p = read(numpy.char.rstrip(lines, b",;\t "))  # a spreadsheet may add empty columns
    except RuntimeError as error:
        sys.exit(f"{error} (the first line is field 0)")
    sys.stdout.buffer.write(b"\n".join(write(p[argsort(p)]).tolist()) + b"\n")


if __name__ == "__main__":
    main()
