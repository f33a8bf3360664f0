// With the same preconditioner, our methods must take PETSc's steps.

#include "interop/petsc_fixture.hpp"
#include "support/systems.hpp"

#include <quadsparse/solvers/solvers.hpp>

namespace {

int petsc_steps(const test::sample& s, std::vector<double> b, const std::string& options) {
    const auto size = static_cast<PetscInt>(s.rows);
    Mat A = nullptr;
    Vec right = nullptr;
    Vec x = nullptr;
    KSP solver = nullptr;
    PetscInt steps = 0;
    start_petsc();
    PETSC(MatCreateSeqAIJ(PETSC_COMM_SELF, size, size, 18, nullptr, &A));
    for (const test::entry& e : s.entries) {
        MatSetValue(A, static_cast<PetscInt>(e.row), static_cast<PetscInt>(e.col), e.value.real(),
                    INSERT_VALUES);
    }
    reassemble(A);
    PETSC(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, size, b.data(), &right));
    PETSC(VecDuplicate(right, &x));
    PETSC(PetscOptionsInsertString(nullptr,
                                   ("-ksp_rtol 1e-8 -ksp_norm_type unpreconditioned " + options).c_str()));
    PETSC(KSPCreate(PETSC_COMM_SELF, &solver));
    PETSC(KSPSetOperators(solver, A, A));
    PETSC(KSPSetFromOptions(solver));
    PETSC(KSPSolve(solver, right, x));
    PETSC(KSPGetIterationNumber(solver, &steps));
    PETSC(PetscOptionsClear(nullptr));
    KSPDestroy(&solver);
    VecDestroy(&x);
    VecDestroy(&right);
    MatDestroy(&A);
    return static_cast<int>(steps);
}

template <class Preconditioner, class Method>
void check_steps(const Method& method, const test::sample& s, const std::string& options) {
    const auto A = test::csr_of(s);
    const std::vector<double> b = test::random_values(s.rows);
    std::vector<double> x(s.rows);
    const int ours = method(A, b, x, Preconditioner(A)).steps;
    const int theirs = petsc_steps(s, b, options);
    INFO(options << ": " << ours << " against " << theirs);
    CHECK(std::abs(ours - theirs) <= 1 + theirs / 20);
}

} // namespace

TEST_CASE("our methods take as many steps as PETSc's", "[petsc]") {
    const test::sample definite = test::diffusion(14, 3, {.across = 5});
    check_steps<qs::jacobi<double>>(qs::conjugate_gradients, definite, "-ksp_type cg -pc_type jacobi");
    check_steps<qs::gauss_seidel<double>>(qs::conjugate_gradients, definite, "-ksp_type cg -pc_type sor");
    check_steps<qs::incomplete_cholesky<double>>(qs::conjugate_gradients, definite,
                                                 "-ksp_type cg -pc_type icc");
    const test::sample windy = test::diffusion(40, 2, {.flow = 0.3});
    check_steps<qs::incomplete_lu<double>>(qs::bicgstab, windy,
                                           "-ksp_type bcgs -ksp_pc_side right -pc_type ilu");
    check_steps<qs::incomplete_lu<double>>(qs::gmres, windy,
                                           "-ksp_type gmres -ksp_pc_side right -pc_type ilu");
}
