#!/usr/bin/env python3
"""Builds the user's project in bench/edits, and prints what its edits and its runs cost. It needs Ninja, Eigen and Spectra."""

import math
import pathlib
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Callable

ROUNDS = 3
SIDE = 200
PROJECT = pathlib.Path(__file__).resolve().parents[1] / "edits"
PROGRAMS = {"ours": "ours", "eigen": "Eigen and Spectra", "eigen_with_header": "those with a precompiled header"}


def run(*command: object) -> tuple[float, str]:
    """Returns the CPU seconds, and what was printed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    printed = subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, printed


def write_grid(path: pathlib.Path) -> None:
    entries = [f"{i} {i} 4" for i in range(1, SIDE * SIDE + 1)]
    for i in range(SIDE * SIDE):
        for j in [i - 1] * (i % SIDE > 0) + [i - SIDE] * (i >= SIDE):
            entries += [f"{i + 1} {j + 1} -1", f"{j + 1} {i + 1} -1"]
    path.write_text("\n".join(["%%MatrixMarket matrix coordinate real general", f"{SIDE * SIDE} {SIDE * SIDE} {len(entries)}", *entries, ""]))


def rebuild(folder: pathlib.Path, program: str) -> float:
    """To remove the object file has the effect of an edit, and leaves the source alone."""
    for made in (folder / "CMakeFiles" / f"{program}.dir").glob("*.cpp.o"):
        made.unlink()
    return run("ninja", "-C", folder, program)[0]


def checked_run(program: pathlib.Path, grid: pathlib.Path) -> float:
    seconds, printed = run(program, grid)
    expected = [1, 1, 4 - 4 * math.cos(math.pi / (SIDE + 1))]
    if not all(math.isclose(float(word), value, rel_tol=1e-4) for word, value in zip(printed.split(), expected, strict=True)):
        raise RuntimeError(f"{program} printed {printed}")
    return seconds


def print_rows(folders: dict[str, pathlib.Path], name: str, rounds: int, measure: Callable[[pathlib.Path, str], float]) -> None:
    """All build types and programs take turns."""
    times = [{(kind, program): measure(folder, program) for kind, folder in folders.items() for program in PROGRAMS} for _ in range(rounds)]
    for kind in folders:
        medians = [f"{statistics.median(own[kind, program] for own in times):.2f}" for program in PROGRAMS]
        print(f"| {name}, {kind} |", " | ".join(medians), "|", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folders = {kind: pathlib.Path(scratch, kind) for kind in ("Release", "Debug")}
        for kind, folder in folders.items():
            run("cmake", "-S", PROJECT, "-B", folder, "-G", "Ninja", f"-DCMAKE_BUILD_TYPE={kind}", "-DCMAKE_CXX_FLAGS=-march=native")
        grid = pathlib.Path(scratch, "grid.mtx")
        write_grid(grid)
        print("| CPU seconds for |", " | ".join(PROGRAMS.values()), "|\n| --- | ---: | ---: | ---: |")
        print_rows(folders, "the first build", 1, rebuild)
        print_rows(folders, "an edit", ROUNDS, rebuild)
        print_rows(folders, "a run", ROUNDS, lambda folder, program: checked_run(folder / program, grid))

        rebuild(folders["Release"], "short_forms")
        print("\n| rows | `A * x` | `qs::solve(A, b)` |\n| ---: | ---: | ---: |")
        for rows, product, solve in map(str.split, run(folders["Release"] / "short_forms")[1].splitlines()):
            print(f"| {int(rows):,} | {float(product):.2f} | {float(solve):.2f} |")


if __name__ == "__main__":
    main()
