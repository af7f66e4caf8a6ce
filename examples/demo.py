"""Solves A x = b by conjugate gradient, with A sparse and then dense, beside SciPy."""

import argparse
import math
import sys
import time

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

import fusile as fl

RTOL = 1e-10
MOST_DENSE_BYTES = 2**30
WHY_NOT = {
    -11: "the matrix is not positive definite, which conjugate gradient needs",
    -12: "a NaN or an infinity came up",
}


def poisson(side):
    """The 5-point Laplacian on a square grid."""
    line = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return fl.sparse.csr_array(scipy.sparse.kronsum(line, line))


def load(path):
    """The file's matrix, if conjugate gradient can take it."""
    matrix = fl.io.mmread(path)
    if matrix.shape[0] != matrix.shape[1] or 0 in matrix.shape:
        sys.exit(f"{path}: the matrix has shape {matrix.shape}, but must be square and not empty")
    matrix = fl.sparse.csr_array(matrix, dtype=np.result_type(matrix.dtype, "float64"))
    host = matrix.to_scipy()
    if abs(host - host.T.conj()).max() > 1e-12 * abs(host).max():
        sys.exit(f"{path}: the matrix is not symmetric, which conjugate gradient needs")
    return matrix


def solve(cg, matrix, b):
    """The answer, its `info`, the iterations and the seconds taken."""
    # One solve counts the iterations, and one more compiles the kernels of the one that is timed.
    iterations = []
    cg(matrix, b, rtol=RTOL, callback=lambda x: iterations.append(None))
    cg(matrix, b, rtol=RTOL, maxiter=8)
    start = time.perf_counter()
    x, info = cg(matrix, b, rtol=RTOL)
    if info < 0:
        sys.exit(f"stopped after {len(iterations)} iterations: {WHY_NOT[info]}")
    return x, info, len(iterations), time.perf_counter() - start


def compare(label, matrix, host, b):
    """Prints a line for fusile and one for SciPy, and gives fusile's answer and `info`."""
    runs = {
        "fusile": solve(fl.sparse.linalg.cg, matrix, fl.asarray(b)),
        "SciPy": solve(scipy.sparse.linalg.cg, host, b),
    }
    for name, (x, info, iterations, seconds) in runs.items():
        residual = np.linalg.norm(b - host @ np.asarray(x)) / np.linalg.norm(b)
        outcome = "" if info == 0 else "  did not converge"
        print(f"{label:8}{name:8}{iterations:>11}{residual:>15.2e}{seconds * 1e3:>12.1f}{outcome}")
    return runs["fusile"][0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "matrix", nargs="?", help="a Matrix Market file, in place of a Poisson problem"
    )
    parser.add_argument(
        "--side", type=int, default=48, help="the side of the Poisson problem's grid"
    )
    options = parser.parse_args()
    matrix = load(options.matrix) if options.matrix else poisson(options.side)
    host = matrix.to_scipy()
    b = host @ np.random.default_rng(0).uniform(1, 2, matrix.shape[0])

    name = options.matrix or f"Poisson on a {options.side} x {options.side} grid"
    print(f"matrix: {name}, {matrix.shape[0]:,} unknowns, {matrix.nnz:,} entries")
    print(f"device: {matrix.device}\n")
    print(f"{'':16}{'iterations':>11}{'true residual':>15}{'time, ms':>12}")
    sparse = compare("sparse", matrix, host, b)
    dense_bytes = math.prod(matrix.shape) * matrix.dtype.itemsize
    if dense_bytes > MOST_DENSE_BYTES:
        print(f"\nno dense solve: the matrix would take {dense_bytes / 2**30:,.1f} GiB, over 1 GiB")
        return
    dense = compare("dense", matrix.toarray(), host.toarray(), b)

    difference = fl.abs(dense - sparse)
    print(f"\nlargest difference between dense and sparse: {float(difference.max()):.2e}")
    differing = fl.sum(difference / fl.abs(sparse) > 1e-6)
    print(f"elements that differ by over 1e-6 of their size: {int(differing)}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, MemoryError, fl.DeviceError) as error:
        sys.exit(str(error))
