// PETSc's solvers must give the same answer with the shell as with the AIJ matrix alone.

#include "interop/petsc_fixture.hpp"

#include <petscts.h>

namespace {

/// Solves for grid.x as the right-hand side, with these options.
PetscErrorCode solve_with(const wrapped_grid& grid, Mat product, const char* options, Vec solution) {
    KSP solver = nullptr;
    KSPConvergedReason reason{};
    PETSC(PetscOptionsInsertString(nullptr, options));
    PETSC(KSPCreate(PETSC_COMM_WORLD, &solver));
    PETSC(KSPSetOperators(solver, product, grid.A));
    PETSC(KSPSetFromOptions(solver));
    PETSC(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
    const PetscErrorCode code = KSPSolve(solver, grid.x, solution);
    PETSC(PetscPopErrorHandler());
    PETSC(KSPGetConvergedReason(solver, &reason));
    CHECK((code != 0 || reason > 0));
    PETSC(KSPDestroy(&solver));
    PETSC(PetscOptionsClear(nullptr));
    return code;
}

/// du/dt = -(1 + rate t) K u.
struct cooling {
    Mat K;
    double rate;

    static PetscErrorCode slope(TS /*stepper*/, PetscReal time, Vec u, Vec result, void* context) {
        const cooling& self = *static_cast<cooling*>(context);
        PetscCall(MatMult(self.K, u, result));
        return VecScale(result, -1 - self.rate * time);
    }

    static PetscErrorCode jacobian(TS /*stepper*/, PetscReal time, Vec /*u*/, Mat product, Mat A,
                                   void* context) {
        const cooling& self = *static_cast<cooling*>(context);
        PetscCall(MatCopy(self.K, A, SAME_NONZERO_PATTERN));
        PetscCall(MatScale(A, -1 - self.rate * time));
        PetscCall(MatAssemblyBegin(product, MAT_FINAL_ASSEMBLY));
        return MatAssemblyEnd(product, MAT_FINAL_ASSEMBLY);
    }

    void integrate(const wrapped_grid& grid, Mat product, Vec u) {
        TS stepper = nullptr;
        PETSC(VecCopy(grid.x, u));
        PETSC(jacobian(nullptr, 0, u, product, grid.A, this));
        PETSC(PetscOptionsInsertString(nullptr,
                                       "-ts_type beuler -ts_max_steps 4 -ksp_rtol 1e-10 -snes_type ksponly"));
        PETSC(TSCreate(PETSC_COMM_WORLD, &stepper));
        PETSC(TSSetTimeStep(stepper, 0.05));
        PETSC(TSSetExactFinalTime(stepper, TS_EXACTFINALTIME_STEPOVER));
        PETSC(TSSetRHSFunction(stepper, nullptr, slope, this));
        PETSC(TSSetRHSJacobian(stepper, product, grid.A, rate == 0 ? TSComputeRHSJacobianConstant : jacobian,
                               this));
        PETSC(TSSetFromOptions(stepper));
        PETSC(TSSolve(stepper, u));
        PETSC(TSDestroy(&stepper));
        PETSC(PetscOptionsClear(nullptr));
    }
};

} // namespace

TEST_CASE("a singular system is solved with its null space, whenever that was attached") {
    for (const bool before_wrapping : {true, false}) {
        wrapped_grid grid(0, false);
        // Rows that sum to zero: nothing flows over the boundary.
        PETSC(MatGetRowSum(grid.A, grid.y));
        PETSC(VecScale(grid.y, -1));
        PETSC(MatDiagonalSet(grid.A, grid.y, ADD_VALUES));
        MatNullSpace constants = nullptr;
        PETSC(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, &constants));
        PETSC(MatSetNullSpace(grid.A, constants));
        PETSC(MatSetTransposeNullSpace(grid.A, constants));
        PETSC(MatNullSpaceDestroy(&constants));
        if (before_wrapping) {
            PETSC(MatDestroy(&grid.fast));
            PETSC(quadsparse::petsc_wrap(grid.A, &grid.fast));
        }
        const char* const options = "-ksp_type cg -pc_type gamg -mg_coarse_pc_type svd -ksp_rtol 1e-10";
        PETSC(solve_with(grid, grid.fast, options, grid.y));
        PETSC(solve_with(grid, grid.A, options, grid.expected));
        CHECK(grid.difference() < 1e-7);
    }
}

TEST_CASE("scaling by the diagonal gives the AIJ matrix's answer or an error code") {
    const wrapped_grid grid(0, false);
    const char* const options = "-ksp_diagonal_scale -ksp_diagonal_scale_fix -ksp_rtol 1e-10";
    PETSC(solve_with(grid, grid.A, options, grid.expected));
    reassemble(grid.fast);
    const PetscErrorCode code = solve_with(grid, grid.fast, options, grid.y);
    CHECK((code == 0 ? grid.difference() < 1e-7 : code == PETSC_ERR_ARG_WRONGSTATE));
}

TEST_CASE("a preconditioner that needs both operators to be one gives an error code") {
    const wrapped_grid grid(0, false);
    CHECK(solve_with(grid, grid.fast, "-pc_type eisenstat", grid.y) != 0);
}

TEST_CASE("time steps shift and scale both operators, and give the AIJ matrix's answer") {
    for (const double rate : {0.0, 4.0}) {
        const wrapped_grid grid(0.5, false);
        cooling problem{nullptr, rate};
        PETSC(MatDuplicate(grid.A, MAT_COPY_VALUES, &problem.K));
        problem.integrate(grid, grid.fast, grid.y);
        problem.integrate(grid, grid.A, grid.expected);
        CHECK(grid.difference() < 1e-7);
        PETSC(VecCopy(grid.x, grid.y));
        CHECK(grid.difference() > 1);
        PETSC(MatDestroy(&problem.K));
    }
}
