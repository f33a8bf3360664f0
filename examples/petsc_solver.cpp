#include "petsc_grid.hpp"

#include <quadsparse/interop/petsc.hpp>

#include <petscksp.h>

#include <string_view>

namespace {

constexpr const char* usage =
    R"(usage: mpirun -n RANKS petsc_solver [-side N] [PETSc's options, such as -ksp_monitor]

Solves diffusion on a cube of N^3 cells (default 30) with PETSc's conjugate gradients on quadsparse's product.
)";

PetscErrorCode solve(bool* converged) {
    PetscInt side = 30;
    PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-side", &side, nullptr));
    Mat A = nullptr;
    Mat fast = nullptr;
    PetscCall(assemble_diffusion(side, 0, PETSC_DECIDE, &A));
    PetscCall(quadsparse::petsc_wrap(A, &fast));

    // Products use the first matrix. The preconditioner is built from the second.
    KSP solver = nullptr;
    PC preconditioner = nullptr;
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &solver));
    PetscCall(KSPSetOperators(solver, fast, A));
    PetscCall(KSPSetType(solver, KSPCG));
    PetscCall(KSPGetPC(solver, &preconditioner));
    PetscCall(PCSetType(preconditioner, PCJACOBI));
    PetscCall(KSPSetFromOptions(solver));

    Vec x = nullptr;
    Vec b = nullptr;
    PetscCall(MatCreateVecs(A, &x, &b));
    PetscCall(VecSet(b, 1));
    PetscCall(KSPSolve(solver, b, x));

    KSPConvergedReason reason{};
    PetscInt steps = 0;
    PetscCall(KSPGetConvergedReason(solver, &reason));
    PetscCall(KSPGetIterationNumber(solver, &steps));
    *converged = reason > 0;
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s after %" PetscInt_FMT " steps\n",
                          *converged ? "converged" : "gave up", steps));

    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&b));
    PetscCall(KSPDestroy(&solver));
    PetscCall(MatDestroy(&fast));
    return MatDestroy(&A);
}

} // namespace

int main(int argc, char** argv) {
    if (argc == 2 && std::string_view(argv[1]) == "--help") {
        std::fputs(usage, stdout);
        return 0;
    }
    bool converged = false;
    PetscCall(PetscInitialize(&argc, &argv, nullptr, usage));
    PetscCall(solve(&converged));
    PetscCall(PetscFinalize());
    return converged ? 0 : 1;
}
