#include "spectral/ours.hpp"

#if defined(BENCH_WITH_SLEPC)
#include "solve/contender.hpp"

#include <slepceps.h>

namespace bench {
namespace {

void require(PetscErrorCode code) {
    if (code != 0) {
        throw std::runtime_error("SLEPc failed with code " + std::to_string(code));
    }
}

/// Any product, as PETSc takes it.
Mat shell_of(int rows, const product& multiply) {
    const auto apply = [](Mat A, Vec x, Vec y) -> PetscErrorCode {
        product* own = nullptr;
        const double* in = nullptr;
        double* out = nullptr;
        require(MatShellGetContext(A, static_cast<void*>(&own)));
        require(VecGetArrayRead(x, &in));
        require(VecGetArrayWrite(y, &out));
        (*own)(in, out);
        require(VecRestoreArrayRead(x, &in));
        return VecRestoreArrayWrite(y, &out);
    };
    Mat A = nullptr;
    require(MatCreateShell(PETSC_COMM_SELF, rows, rows, rows, rows, const_cast<product*>(&multiply), &A));
    require(MatShellSetOperation(A, MATOP_MULT, reinterpret_cast<void (*)()>(+apply)));
    return A;
}

/// By Krylov-Schur, its default.
spectral_answer slepc_largest(int rows, const product& multiply, int count, int basis, double asked) {
    Mat A = shell_of(rows, multiply);
    EPS search = nullptr;
    PetscInt converged = 0;
    require(EPSCreate(PETSC_COMM_SELF, &search));
    require(EPSSetOperators(search, A, nullptr));
    require(EPSSetProblemType(search, EPS_HEP));
    require(EPSSetWhichEigenpairs(search, EPS_LARGEST_REAL));
    require(EPSSetDimensions(search, count, std::min(basis, rows), PETSC_DEFAULT));
    require(EPSSetTolerances(search, asked, max_steps));
    require(EPSSolve(search));
    require(EPSGetConverged(search, &converged));
    spectral_answer found;
    found.values.resize(static_cast<std::size_t>(std::min(count, converged)));
    found.vectors.resize(found.values.size() * static_cast<std::size_t>(rows));
    for (std::size_t j = 0; j < found.values.size(); ++j) {
        Vec x = nullptr;
        require(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, rows,
                                      &found.vectors[j * static_cast<std::size_t>(rows)], &x));
        require(EPSGetEigenpair(search, static_cast<PetscInt>(j), &found.values[j], nullptr, x, nullptr));
        require(VecDestroy(&x));
    }
    require(EPSDestroy(&search));
    require(MatDestroy(&A));
    return found;
}

} // namespace
} // namespace bench
#endif

void bench::add_slepc([[maybe_unused]] std::vector<eigen_peer>& all) {
#if defined(BENCH_WITH_SLEPC)
    require(SlepcInitializeNoArguments());
    require(std::atexit([] { SlepcFinalize(); }));
    all.push_back({"SLEPc", slepc_largest});
#endif
}
