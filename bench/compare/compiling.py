#!/usr/bin/env python3
"""Prints the CPU seconds that g++ -O2 -march=native takes for a file with one of our calls, and for the same with Eigen."""

import pathlib
import resource
import shlex
import statistics
import subprocess

ROUNDS = 3
INCLUDE = pathlib.Path(__file__).resolve().parents[2] / "include"

OURS = """#include <quadsparse/{}.hpp>
namespace qs = quadsparse;
void f(const qs::csr_matrix<double>& A, std::vector<double>& x, std::vector<double>& y, qs::dense_view<double> X, qs::dense_view<double> Y) {{ {}; }}"""
EIGEN = """#include <Eigen/Sparse>
using matrix = Eigen::SparseMatrix<double>;
void f(const matrix& A, Eigen::VectorXd& x, Eigen::VectorXd& y, Eigen::MatrixXd& X, Eigen::MatrixXd& Y) {{ {}; }}"""
LU = "x = Eigen::SparseLU<matrix>(A).solve(y)"
SOLVERS = LU + "; y = Eigen::SimplicialLDLT<matrix>(A).solve(x); x = Eigen::BiCGSTAB<matrix, Eigen::IncompleteLUT<double>>(A).solve(y)"

# What is called, our header and our code, and Eigen's code.
FILES = [
    ("`to_qcsr` and a product with one vector", "quadsparse", "qs::multiply(qs::to_qcsr(A), x, y)", "y = A * x"),
    ("`to_qcsr` and a product with a dense view", "quadsparse", "qs::multiply(qs::to_qcsr(A), X, Y)", "Y = A * X"),
    ("`qs::lu`", "solvers/solvers", "qs::lu(A).solve(y, x)", LU),
    ("`qs::solve`; for Eigen, LU, LDLT and BiCGSTAB with ILUT", "solvers/solvers", "x[0] = qs::solve(A, y, x).residual", SOLVERS),
    ("`qs::eigenpairs`", "spectral/spectral", "x = qs::eigenpairs(A, 6).values", ""),
]


def seconds_for(source: str, flags: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run(["g++", "-std=c++20", "-O2", "-march=native", *flags, "-xc++", "-c", "-", "-o/dev/null"], input=source, text=True, check=True)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def main() -> None:
    eigen = shlex.split(subprocess.run(["pkg-config", "--cflags", "eigen3"], check=True, capture_output=True, text=True).stdout)
    print("| calls | ours | with Eigen |\n| --- | ---: | ---: |")
    for name, header, ours, theirs in FILES:
        sources = [OURS.format(header, ours)] + ([EIGEN.format(theirs)] if theirs else [])
        rounds = [[seconds_for(source, [f"-I{INCLUDE}", *eigen]) for source in sources] for _ in range(ROUNDS)]
        medians = [f"{statistics.median(own):.1f}" for own in zip(*rounds)] + [""]
        print(f"| {name} | {medians[0]} | {medians[1]} |", flush=True)


if __name__ == "__main__":
    main()
