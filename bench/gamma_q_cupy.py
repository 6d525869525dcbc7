"""Prints how many values a second CuPy's gammaincc gives, measured as gamma_q.c measures ours."""

import statistics
import sys

try:
    import cupy
    import numpy
    from cupyx.scipy.special import gammaincc
except ImportError:
    sys.exit(1)

COUNT = 1 << 24
REPEATS = 15


def main() -> None:
    random = numpy.random.default_rng(1)
    a = cupy.asarray(random.uniform(0.5, 50, COUNT))
    x = cupy.asarray(random.uniform(0, 200, COUNT))
    out = gammaincc(a, x)  # compiles the kernel
    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    seconds: list[float] = []
    for _ in range(REPEATS):
        start.record()
        gammaincc(a, x, out=out)
        stop.record()
        stop.synchronize()
        seconds.append(1e-3 * cupy.cuda.get_elapsed_time(start, stop))
    print(COUNT / statistics.median(seconds))


if __name__ == "__main__":
    main()
