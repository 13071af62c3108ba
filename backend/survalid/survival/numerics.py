"""Arithmetic for inner loops, where a call into libm or LAPACK would cost more than the work."""

import math

import numpy as np

from survalid.arrays import Floats
from survalid.jit import kernel, simd_kernel

_TAYLOR = tuple(1.0 / math.factorial(k) for k in range(12, -1, -1))
_LN2 = math.log(2.0)


@simd_kernel
def exp(x: float) -> float:
    """e**x to 1e-13 for |x| <= 700, and clamped beyond. Unlike libm's, it vectorises."""
    x = min(max(x, -700.0), 700.0)
    power = np.rint(x * (1.0 / _LN2))
    rest, c = x - power * _LN2, _TAYLOR
    series = ((((c[0] * rest + c[1]) * rest + c[2]) * rest + c[3]) * rest + c[4]) * rest + c[5]
    series = (((series * rest + c[6]) * rest + c[7]) * rest + c[8]) * rest + c[9]
    series = ((series * rest + c[10]) * rest + c[11]) * rest + c[12]
    scale: float = np.int64((np.int64(np.int32(power)) + 1023) << 52).view(np.float64)
    return float(series * scale)


@simd_kernel
def dot(a: Floats, b: Floats) -> float:
    """a @ b."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@simd_kernel
def cholesky(matrix: Floats, tolerance: float) -> Floats:
    """The lower root. A column whose pivot is not above `tolerance` is left as zeros."""
    m = len(matrix)
    root = np.zeros((m, m))
    for a in range(m):
        for b in range(a, m):
            rest = matrix[b, a]
            for c in range(a):
                rest -= root[a, c] * root[b, c]
            if b == a and not rest > tolerance:
                break
            root[b, a] = math.sqrt(rest) if b == a else rest / root[a, a]
    return root


@kernel
def solve_lower(root: Floats, vector: Floats) -> None:
    """Replace `vector` by root^-1 vector."""
    for a in range(len(vector)):
        for b in range(a):
            vector[a] -= root[a, b] * vector[b]
        vector[a] /= root[a, a]


@kernel
def solve_upper(root: Floats, vector: Floats) -> None:
    """Replace `vector` by root^-T vector."""
    for a in range(len(vector) - 1, -1, -1):
        for b in range(a + 1, len(vector)):
            vector[a] -= root[b, a] * vector[b]
        vector[a] /= root[a, a]
