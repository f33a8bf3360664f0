// The same as ours.cpp, with Eigen and Spectra.

#include <Eigen/Sparse>
#include <Spectra/MatOp/SparseSymShiftSolve.h>
#include <Spectra/SymEigsShiftSolver.h>
#include <unsupported/Eigen/SparseExtra>

#include <iostream>

int main(int /*count*/, char** arguments) { // NOLINT(bugprone-exception-escape): a failure should end the run
    using sparse = Eigen::SparseMatrix<double>;
    sparse A;
    Eigen::loadMarket(A, arguments[1]);
    const Eigen::VectorXd b = A * Eigen::VectorXd::Ones(A.cols());
    Spectra::SparseSymShiftSolve<double> inverse(A);
    Spectra::SymEigsShiftSolver<decltype(inverse)> modes(inverse, 6, 20, 0);
    modes.init();
    modes.compute(Spectra::SortRule::LargestMagn);
    const Eigen::VectorXd factored = Eigen::SimplicialLLT<sparse>(A).solve(b);
    const Eigen::VectorXd iterated = Eigen::ConjugateGradient<sparse>(A).setTolerance(1e-8).solve(b);
    std::cout << factored[0] << ' ' << iterated[0] << ' ' << modes.eigenvalues().minCoeff() << '\n';
}
