# shellcheck shell=sh
# The Python example, with the build tree's shared library. The values come from mpmath.
# shellcheck source=tests/support/tap.sh
. "${srcdir:?}/tests/support/tap.sh"

in_python() {
    LD_LIBRARY_PATH="$PWD/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" PYTHONPATH="$srcdir/examples" \
        "$python" -B "$@"
}

# with_module NAME: runs the checks with NumPy or CuPy as xp.
with_module() {
    in_python - "$1" <<'PROGRAM'
import contextlib, importlib, sys
import neglog10p as example

xp = importlib.import_module(sys.argv[1])
right = xp.array([0, 3.3578108137791136, 2290.8761654710324])
table = xp.array([[0, 1], [30, 1], [10605, 1]])
with xp.cuda.Stream() if xp.__name__ == "cupy" else contextlib.nullcontext():
    for column in table.astype("f8")[:, 0], table[:, 0], table[:, 0].astype("f4"):
        result = example.neglog10p(column, 9)
        assert isinstance(result, xp.ndarray)
        xp.testing.assert_allclose(result, right, rtol=1e-12)
assert xp.isnan(example.neglog10p(xp.array([xp.nan]), 9)).all()
assert example.neglog10p(xp.array([]), 9).size == 0
xp.testing.assert_allclose(example.neglog10p(xp.array([0.001]), 9), 1.1590839699107758e-17, rtol=1e-12)

p = example.Column.zeros(2, xp)
try:
    example.call("log10", p, p)
    sys.exit("an overlap was not refused")
except RuntimeError as error:
    assert "overlaps" in str(error), error
PROGRAM
}

columns() {
    in_python - <<'PROGRAM'
import doctest, sys
import numpy
import neglog10p as example

assert doctest.testmod(example).failed == 0
p = example.read(numpy.array(["3", "1\u00d710\u2212434", None, "", 0.5], object))
assert example.write(p, 2).tolist() == [b"3.0e+00", b"1.0e-434", b"nan", b"nan", b"5.0e-01"]
assert example.write(p[0]).tolist() == [b"3e+00"] and len(p[::2]) == 3
assert example.write(example.read([])).size == 0
for misuse in numpy.sort, numpy.ones_like, numpy.sum, numpy.float64, sorted, lambda x: x == x:
    try:
        misuse(p)
        sys.exit(f"{misuse} took a column")
    except TypeError:
        pass
PROGRAM
}

# sorted STATUS INPUT: feeds INPUT, with its escapes, and shows the output and any message.
sorted() {
    printf '%b' "$2" | in_python "$srcdir/examples/neglog10p.py" 2>&1
    [ $? = "$1" ]
}

# Line i of the result is 1e-(1000100 - i).
sorts_a_million() {
    awk 'BEGIN { for (i = 0; i < 1000000; i++) print "1x10-" 100 + i * 7919 % 1000000 }' |
        in_python "$srcdir/examples/neglog10p.py" |
        awk '$0 != "1e-" 1000100 - NR { wrong = 1 } END { exit wrong || NR != 1000000 }'
}

has() {
    "$python" -c "import $1" 2>/dev/null
}

# The system's packages are for the system's Python, which need not be first on the PATH.
python=python3
has numpy || python=/usr/bin/python3

if [ ! -f .libs/libextrange.so ]; then
    skip "the Python example" "there is no shared library"
elif grep -q -a -E '__(a|t|ub)san_' .libs/libextrange.so; then
    skip "the Python example" "Python cannot load a library that needs a sanitizer"
elif ! has numpy; then
    skip "the Python example" "NumPy is not installed"
else
    check "NumPy columns of any type and stride, NaN, no rows, and an error" with_module numpy
    check "columns are read, picked and written, and NumPy cannot compute with them" columns
    check "the program sorts a spreadsheet's column" prints "1e-434
5e-08
nan
nan" sorted 0 '\0357\0273\0277"5E-08";\r\nNA\r\n\r\n1 x 10^-434'
    check "a bad line stops it, and is named" prints \
        'er_array_read: field 1: "p" is not a number (the first line is field 0)' sorted 1 '1\np\n'
    check "it sorts a million p-values" sorts_a_million
    if has cupy; then
        check_on_gpu "the same in CuPy" with_module cupy
    else
        skip "the same in CuPy" "CuPy is not installed"
    fi
fi
finish
