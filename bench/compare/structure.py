#!/usr/bin/env python3
"""Times select, stacking and multiply_elements in turns with SciPy: structure.py QUADSPARSE_BENCH FILE.mtx..."""

import json
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable

import numpy
import scipy.io
import scipy.sparse

ROUNDS = 3


def our_seconds(bench: str, path: str) -> dict[str, float]:
    flags = ["--jobs=structure", "--threads=1", "--rounds=3", "--benchmark_min_time=0.001", "--benchmark_format=json"]
    output = subprocess.run([bench, path, *flags], check=True, capture_output=True).stdout
    counters = json.loads(output)["benchmarks"][0].items()
    return {name.removesuffix(" (seconds)"): value for name, value in counters if name.endswith(" (seconds)")}


def scipy_jobs(a: scipy.sparse.csr_array) -> dict[str, Callable[[], object]]:
    b = a.T.tocsr()
    rows = (numpy.arange(a.shape[0] // 2) * 7919 % a.shape[0]).astype(numpy.int32)
    return {
        "select": lambda: a[rows],
        "stack_rows": lambda: scipy.sparse.vstack([a, b], format="csr"),
        "stack_cols": lambda: scipy.sparse.hstack([a, b], format="csr"),
        "multiply_elements": lambda: a.multiply(b),
    }


def main(bench: str, paths: list[str]) -> None:
    ratios: dict[str, list[float]] = {}
    for path in paths:
        a = scipy.io.mmread(path, spmatrix=False).tocsr().astype(float)
        if a.shape[0] != a.shape[1]:
            continue
        jobs = scipy_jobs(a)
        rounds = []
        for _ in range(ROUNDS):
            ours = our_seconds(bench, path)
            rounds.append({name: statistics.median(timeit.repeat(job, number=1, repeat=5)) / ours[name] for name, job in jobs.items()})
        for name in jobs:
            ratios.setdefault(name, []).append(statistics.median(own[name] for own in rounds))
    for name, own in ratios.items():
        print(f"{name}: {statistics.geometric_mean(own):.2f} ({min(own):.2f}) times SciPy's speed")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
