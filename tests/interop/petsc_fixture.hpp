#pragma once

#include "petsc_grid.hpp"
#include "support/catch.hpp"

#include <quadsparse/interop/petsc.hpp>

#include <petscksp.h>

#include <cstdlib>

#define PETSC(...) REQUIRE((__VA_ARGS__) == 0)

inline constexpr PetscInt grid_side = 12;

inline void start_petsc() {
    if (PetscInitializeCalled == PETSC_FALSE) {
        PETSC(PetscInitializeNoArguments());
        std::atexit([] { static_cast<void>(PetscFinalize()); });
    }
}

/// Of several ranks, the last may be left with no rows.
inline PetscInt local_rows(bool one_rank_idle) {
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
    const int busy = one_rank_idle ? std::max(ranks - 1, 1) : ranks;
    return rank < busy ? grid_side * grid_side * grid_side / busy : 0;
}

inline void reassemble(Mat A) {
    PETSC(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
    PETSC(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
}

struct wrapped_grid {
    Mat A = nullptr;
    Mat fast = nullptr;
    Vec x = nullptr;
    Vec y = nullptr;
    Vec expected = nullptr;

    wrapped_grid(double drift, bool one_rank_idle) {
        start_petsc();
        PETSC(assemble_diffusion(grid_side, drift, local_rows(one_rank_idle), &A));
        PETSC(quadsparse::petsc_wrap(A, &fast));
        PETSC(MatCreateVecs(fast, &x, &y));
        PETSC(VecDuplicate(y, &expected));
        PETSC(VecSetRandom(x, nullptr));
    }
    wrapped_grid(const wrapped_grid&) = delete;
    wrapped_grid& operator=(const wrapped_grid&) = delete;
    ~wrapped_grid() {
        MatDestroy(&A);
        MatDestroy(&fast);
        VecDestroy(&x);
        VecDestroy(&y);
        VecDestroy(&expected);
    }

    /// The norm of y - expected.
    [[nodiscard]] double difference() const {
        double norm = 0;
        PETSC(VecAXPY(y, -1, expected));
        PETSC(VecNorm(y, NORM_2, &norm));
        return norm;
    }

    void check_products() const {
        for (const auto product : {MatMult, MatMultTranspose}) {
            PETSC(VecSet(y, std::numeric_limits<double>::infinity()));
            PETSC(product(fast, x, y));
            PETSC(product(A, x, expected));
            CHECK(difference() < 1e-12);
        }
    }

    /// Jacobi-preconditioned conjugate gradients. Returns the steps and the residual, by PETSc's own product.
    [[nodiscard]] std::pair<PetscInt, double> solve(Mat M) const {
        KSP solver = nullptr;
        PC preconditioner = nullptr;
        PetscInt steps = 0;
        PETSC(KSPCreate(PETSC_COMM_WORLD, &solver));
        PETSC(KSPSetOperators(solver, M, M));
        PETSC(KSPSetType(solver, KSPCG));
        PETSC(KSPGetPC(solver, &preconditioner));
        PETSC(PCSetType(preconditioner, PCJACOBI));
        PETSC(VecSet(expected, 1));
        PETSC(KSPSolve(solver, expected, x));
        PETSC(KSPGetIterationNumber(solver, &steps));
        PETSC(KSPDestroy(&solver));
        PETSC(MatMult(A, x, y));
        return {steps, difference()};
    }
};
