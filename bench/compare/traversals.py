#!/usr/bin/env python3
"""Times the graph traversals in turns with SciPy's csgraph: traversals.py QUADSPARSE_BENCH_SPECTRAL FILE.mtx..."""

import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable

import scipy.io
import scipy.sparse
from scipy.sparse import csgraph

ROUNDS = 3


def ours(bench: str, path: str) -> dict[str, tuple[float, int]]:
    """Each job's seconds, and its components or the nodes with no parent."""
    output = subprocess.run([bench, "traversals", path], check=True, capture_output=True, text=True).stdout
    return {name: (float(seconds), int(result)) for name, seconds, result in map(str.split, output.splitlines())}


def scipy_jobs(a: scipy.sparse.csr_array) -> dict[str, Callable[[], int]]:
    return {
        "connected_components": lambda: csgraph.connected_components(a, connection="weak")[0],
        "strong_components": lambda: csgraph.connected_components(a, connection="strong")[0],
        "breadth_first": lambda: (csgraph.breadth_first_order(a, 0)[1] < 0).sum(),
        "shortest_paths": lambda: (csgraph.dijkstra(a, indices=0, return_predecessors=True)[1] < 0).sum(),
    }


def main(bench: str, paths: list[str]) -> None:
    ratios: dict[str, list[float]] = {}
    for path in paths:
        jobs = scipy_jobs(abs(scipy.io.mmread(path, spmatrix=False).tocsr().astype(float)))
        rounds = []
        for _ in range(ROUNDS):
            own = ours(bench, path)
            rounds.append({name: statistics.median(timeit.repeat(job, number=1, repeat=5)) / own[name][0] for name, job in jobs.items()})
        for name, job in jobs.items():
            if job() != own[name][1]:
                sys.exit(f"{path}: {name} differs from SciPy's")
            ratios.setdefault(name, []).append(statistics.median(one[name] for one in rounds))
    for name, found in ratios.items():
        print(f"{name}: {statistics.geometric_mean(found):.2f} ({min(found):.2f}) times SciPy's speed")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
