// Runs under mpirun, where every rank runs every case.

#include "interop/petsc_fixture.hpp"

TEST_CASE("conjugate gradients reach the same residual as on the AIJ matrix") {
    for (const bool one_rank_idle : {false, true}) {
        const wrapped_grid grid(0, one_rank_idle);
        const auto [steps, residual] = grid.solve(grid.fast);
        const auto [own_steps, own_residual] = grid.solve(grid.A);
        CHECK(steps == own_steps);
        CHECK(residual < 1e-3);
        CHECK(std::abs(residual - own_residual) < 1e-6 * own_residual);
    }
}

TEST_CASE("products follow new values and a new pattern") {
    for (const bool one_rank_idle : {false, true}) {
        const wrapped_grid grid(0.5, one_rank_idle);
        grid.check_products();
        PETSC(MatScale(grid.A, 0.5));
        grid.check_products();
        PETSC(MatShift(grid.A, 3));
        grid.check_products();
        PETSC(MatDiagonalScale(grid.A, grid.x, nullptr));
        grid.check_products();
        PETSC(MatSetOption(grid.A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
        for (const PetscInt col : {1, 5, grid_side * grid_side * grid_side - 1}) {
            PETSC(MatSetValue(grid.A, 0, col, 1.5, ADD_VALUES));
            reassemble(grid.A);
            grid.check_products();
        }
        const PetscInt row = 7;
        PETSC(MatZeroRows(grid.A, 1, &row, 1, nullptr, nullptr));
        grid.check_products();
        PETSC(MatSetValue(grid.A, 0, 9, 1.5, ADD_VALUES));
        reassemble(grid.A);
        grid.check_products();

        Mat copy = nullptr;
        PETSC(MatDuplicate(grid.A, MAT_COPY_VALUES, &copy));
        for (const MatStructure structure :
             {SAME_NONZERO_PATTERN, SUBSET_NONZERO_PATTERN, DIFFERENT_NONZERO_PATTERN}) {
            PETSC(MatAXPY(grid.A, 0.25, copy, structure));
            grid.check_products();
        }
        PETSC(MatCopy(copy, grid.A, SAME_NONZERO_PATTERN));
        grid.check_products();
        PETSC(MatDestroy(&copy));
        PETSC(MatDuplicate(grid.fast, MAT_COPY_VALUES, &copy));
        PETSC(MatDestroy(&copy));
        grid.check_products();
    }
}

TEST_CASE("Jacobi takes the new diagonal once the shell is assembled again") {
    const wrapped_grid grid(0, false);
    PC jacobi = nullptr;
    PETSC(PCCreate(PETSC_COMM_WORLD, &jacobi));
    PETSC(PCSetType(jacobi, PCJACOBI));
    PETSC(PCSetOperators(jacobi, grid.fast, grid.fast));
    for (int change = 0; change < 2; ++change) {
        PETSC(MatShift(grid.A, 5));
        reassemble(grid.fast);
        PETSC(PCApply(jacobi, grid.x, grid.y));
        PETSC(MatGetDiagonal(grid.A, grid.expected));
        PETSC(VecPointwiseDivide(grid.expected, grid.x, grid.expected));
        CHECK(grid.difference() < 1e-14);
    }
    PETSC(PCDestroy(&jacobi));
}

TEST_CASE("faults come back as PETSc's codes") {
    const wrapped_grid grid(0, false);
    Mat dense = nullptr;
    Mat unused = nullptr;
    PETSC(MatCreateDense(PETSC_COMM_WORLD, 1, 1, PETSC_DETERMINE, PETSC_DETERMINE, nullptr, &dense));
    PETSC(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
    CHECK(quadsparse::petsc_wrap(dense, &unused) == PETSC_ERR_SUP);
    CHECK(quadsparse::petsc_wrap(nullptr, &unused) == PETSC_ERR_ARG_NULL);
    PETSC(MatSetValue(grid.A, 0, 0, 1, ADD_VALUES));
    CHECK(quadsparse::petsc_wrap(grid.A, &unused) == PETSC_ERR_ARG_WRONGSTATE);
    CHECK(MatMult(grid.fast, grid.x, grid.y) == PETSC_ERR_ARG_WRONGSTATE);
    CHECK(quadsparse::detail::as_petsc_error([] { throw std::bad_alloc(); }) == PETSC_ERR_MEM);
    CHECK(unused == nullptr);
    PETSC(PetscPopErrorHandler());
    PETSC(MatDestroy(&dense));
}

TEST_CASE("a change of the shell alone stays its own, and is never mixed with another of the AIJ matrix") {
    wrapped_grid grid(0.5, false);
    Mat own = nullptr;
    Mat twin = nullptr;
    PETSC(MatDuplicate(grid.A, MAT_COPY_VALUES, &own));
    PETSC(MatDuplicate(grid.fast, MAT_COPY_VALUES, &twin));
    const PetscInt row = 7;
    for (const auto& [changed, term] : {std::pair(grid.fast, twin), {own, grid.A}}) {
        PETSC(MatScale(changed, -2));
        PETSC(MatShift(changed, 3));
        PETSC(MatDiagonalScale(changed, grid.x, nullptr));
        PETSC(MatAXPY(changed, 0.5, term, DIFFERENT_NONZERO_PATTERN));
        PETSC(MatZeroRows(changed, 1, &row, 1, nullptr, nullptr));
    }
    std::swap(grid.A, own);
    grid.check_products();
    PETSC(MatCopy(grid.fast, twin, SAME_NONZERO_PATTERN));
    std::swap(grid.fast, twin);
    grid.check_products();
    std::swap(grid.fast, twin);
    std::swap(grid.A, own);

    PETSC(MatShift(grid.A, 1));
    PETSC(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
    CHECK(MatMult(grid.fast, grid.x, grid.y) == PETSC_ERR_ARG_WRONGSTATE);
    PETSC(PetscPopErrorHandler());
    reassemble(grid.fast);
    grid.check_products();
    PETSC(MatDestroy(&own));
    PETSC(MatDestroy(&twin));
}

TEST_CASE("block sizes, symmetry flags and null spaces follow the AIJ matrix") {
    const wrapped_grid grid(0, false);
    MatNullSpace constants = nullptr;
    PETSC(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, &constants));
    Mat blocked = nullptr;
    Mat fast = nullptr;
    PETSC(MatCreateAIJ(PETSC_COMM_WORLD, 3, 3, PETSC_DETERMINE, PETSC_DETERMINE, 1, nullptr, 0, nullptr,
                       &blocked));
    PETSC(MatSetBlockSize(blocked, 3));
    reassemble(blocked);
    PETSC(quadsparse::petsc_wrap(blocked, &fast));
    PetscInt block_size = 0;
    PETSC(MatGetBlockSize(fast, &block_size));
    CHECK(block_size == 3);
    PETSC(MatDestroy(&fast));
    PETSC(MatDestroy(&blocked));

    for (const bool attached : {true, false}) {
        PETSC(MatSetNearNullSpace(grid.A, attached ? constants : nullptr));
        PETSC(MatSetOption(grid.A, MAT_SYMMETRIC, attached ? PETSC_TRUE : PETSC_FALSE));
        grid.check_products();
        MatNullSpace near = nullptr;
        PetscBool known = PETSC_FALSE;
        PetscBool symmetric = PETSC_FALSE;
        PETSC(MatGetNearNullSpace(grid.fast, &near));
        PETSC(MatIsSymmetricKnown(grid.fast, &known, &symmetric));
        CHECK((near == constants) == attached);
        CHECK((known && (symmetric == PETSC_TRUE) == attached));
    }
    PETSC(MatNullSpaceDestroy(&constants));
}

TEST_CASE("a duplicate of the shell is a matrix of its own") {
    wrapped_grid grid(0.5, false);
    Mat before = nullptr;
    Mat copy = nullptr;
    Mat empty = nullptr;
    PETSC(MatDuplicate(grid.A, MAT_COPY_VALUES, &before));
    PETSC(MatDuplicate(grid.fast, MAT_COPY_VALUES, &copy));
    PETSC(MatDuplicate(grid.fast, MAT_DO_NOT_COPY_VALUES, &empty));
    PETSC(MatScale(grid.A, 3));
    PETSC(MatMult(copy, grid.x, grid.y));
    PETSC(MatMult(before, grid.x, grid.expected));
    CHECK(grid.difference() < 1e-12);

    PETSC(MatMult(empty, grid.x, grid.y));
    PETSC(VecSet(grid.expected, 0));
    CHECK(grid.difference() == 0);

    PETSC(MatAXPY(copy, 2, before, DIFFERENT_NONZERO_PATTERN));
    reassemble(copy);
    std::swap(grid.fast, copy);
    grid.check_products();
    for (Mat* matrix : {&before, &copy, &empty}) {
        PETSC(MatDestroy(matrix));
    }
}

TEST_CASE("an AIJ matrix can be added to the shell") {
    const wrapped_grid grid(0.5, false);
    const wrapped_grid term(-0.25, false);
    PETSC(MatAXPY(grid.fast, 2, term.A, DIFFERENT_NONZERO_PATTERN));
    PETSC(MatMult(term.A, grid.x, grid.expected));
    PETSC(VecScale(grid.expected, 2));
    PETSC(MatMultAdd(grid.A, grid.x, grid.expected, grid.expected));
    PETSC(MatMult(grid.fast, grid.x, grid.y));
    CHECK(grid.difference() < 1e-12);
}

TEST_CASE("a solver may test the shell's null space") {
    start_petsc();
    PETSC(PetscOptionsSetValue(nullptr, "-ksp_test_null_space", nullptr));
    const wrapped_grid grid(0, false);
    KSP solver = nullptr;
    PETSC(KSPCreate(PETSC_COMM_WORLD, &solver));
    PETSC(KSPSetOperators(solver, grid.fast, grid.A));
    PETSC(KSPSetFromOptions(solver));
    CHECK(KSPSolve(solver, grid.x, grid.y) == 0);
    PETSC(KSPDestroy(&solver));
    PETSC(PetscOptionsClearValue(nullptr, "-ksp_test_null_space"));
}
