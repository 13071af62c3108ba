"""The kernels' disk cache, which leans on numba's internals."""

import os
import subprocess
import sys

INNER = """
from survalid.jit import kernel

@kernel
def factor():
    return {}
"""
OUTER = """
import numpy as np
from inner import factor
from survalid.jit import kernel

@kernel
def scaled(n):
    return np.full(n, factor())

print(scaled(3).sum(), "cached" if scaled.stats.cache_hits else "compiled")
"""


def test_a_cached_kernel_is_reused_until_one_that_it_calls_changes(tmp_path):
    def run(factor):
        (tmp_path / "inner.py").write_text(INNER.format(factor))
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-B", tmp_path / "outer.py"], env=env)

    (tmp_path / "outer.py").write_text(OUTER)
    assert run(2).split() == [b"6", b"compiled"]
    assert run(2).split() == [b"6", b"cached"]
    assert run(5).split() == [b"15", b"compiled"]
