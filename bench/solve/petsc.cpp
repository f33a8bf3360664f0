#include "solve/contender.hpp"

#include <quadsparse/algorithms/structure/access.hpp>

#include <petscksp.h>

#include <memory>

namespace bench {
namespace {

void require(PetscErrorCode code) {
    if (code != 0) {
        throw std::runtime_error("PETSc failed with code " + std::to_string(code));
    }
}

/// Each rank's rows of the problem.
struct petsc_problem {
    Mat A = nullptr;
    Vec b = nullptr;
    Vec x = nullptr;

    explicit petsc_problem(const problem& p) {
        const PetscInt block = p.coordinates.empty() ? 1 : 3;
        PetscInt first = 0;
        PetscInt last = 0;
        require(VecCreate(PETSC_COMM_WORLD, &b));
        require(VecSetSizes(b, PETSC_DECIDE, p.A.rows()));
        require(VecSetBlockSize(b, block));
        require(VecSetType(b, VECSTANDARD));
        require(VecDuplicate(b, &x));
        require(VecGetOwnershipRange(b, &first, &last));
        const std::span<const int> all = p.A.row_offsets().subspan(
            static_cast<std::size_t>(first), static_cast<std::size_t>(last - first) + 1);
        std::vector<PetscInt> offsets(all.size());
        std::ranges::transform(all, offsets.begin(), [&](int offset) { return offset - all[0]; });
        const std::vector<PetscInt> columns(p.A.col_indices().begin() + all.front(),
                                            p.A.col_indices().begin() + all.back());
        require(MatCreate(PETSC_COMM_WORLD, &A));
        require(MatSetSizes(A, last - first, last - first, p.A.rows(), p.A.rows()));
        require(MatSetBlockSize(A, block));
        require(MatSetType(A, MATAIJ));
        require(
            MatSeqAIJSetPreallocationCSR(A, offsets.data(), columns.data(), p.A.values().data() + all[0]));
        require(
            MatMPIAIJSetPreallocationCSR(A, offsets.data(), columns.data(), p.A.values().data() + all[0]));
        require(MatSetOption(A, MAT_SYMMETRIC, p.symmetric ? PETSC_TRUE : PETSC_FALSE));
        fill(b, p.b);
        if (block > 1) {
            MatNullSpace motions = nullptr;
            fill(x, p.coordinates);
            require(MatNullSpaceCreateRigidBody(x, &motions));
            require(MatSetNearNullSpace(A, motions));
            require(MatNullSpaceDestroy(&motions));
        }
    }
    petsc_problem(const petsc_problem&) = delete;
    petsc_problem& operator=(const petsc_problem&) = delete;
    ~petsc_problem() {
        MatDestroy(&A);
        VecDestroy(&b);
        VecDestroy(&x);
    }

    static void fill(Vec v, const std::vector<double>& values) {
        PetscInt first = 0;
        PetscInt last = 0;
        PetscScalar* own = nullptr;
        require(VecGetOwnershipRange(v, &first, &last));
        require(VecGetArray(v, &own));
        std::copy(values.begin() + first, values.begin() + last, own);
        require(VecRestoreArray(v, &own));
    }

    [[nodiscard]] std::vector<double> gathered_x() const {
        VecScatter scatter = nullptr;
        Vec whole = nullptr;
        PetscInt size = 0;
        const PetscScalar* values = nullptr;
        require(VecScatterCreateToZero(x, &scatter, &whole));
        require(VecScatterBegin(scatter, x, whole, INSERT_VALUES, SCATTER_FORWARD));
        require(VecScatterEnd(scatter, x, whole, INSERT_VALUES, SCATTER_FORWARD));
        require(VecGetLocalSize(whole, &size));
        require(VecGetArrayRead(whole, &values));
        std::vector<double> copy(values, values + size);
        require(VecRestoreArrayRead(whole, &values));
        require(VecScatterDestroy(&scatter));
        require(VecDestroy(&whole));
        return copy;
    }
};

attempt solve_with(const petsc_problem& p, const std::string& options, const effort& asked) {
    KSP ksp = nullptr;
    PetscInt steps = 0;
    require(PetscOptionsClear(nullptr));
    require(PetscOptionsInsertString(nullptr, ("-ksp_norm_type unpreconditioned " + options).c_str()));
    require(VecSet(p.x, 0));
    require(KSPCreate(PETSC_COMM_WORLD, &ksp));
    require(KSPSetOperators(ksp, p.A, p.A));
    require(KSPSetTolerances(ksp, asked.tolerance, 0, 1e12, max_steps));
    require(KSPSetFromOptions(ksp));
    MPI_Barrier(PETSC_COMM_WORLD);
    const stopwatch clock;
    std::function<bool()> is_late = [&] {
        int late = clock.seconds() > asked.seconds ? 1 : 0;
        MPI_Bcast(&late, 1, MPI_INT, 0, PETSC_COMM_WORLD);
        return late != 0;
    };
    const auto give_up = [](KSP solver, PetscInt step, PetscReal, void* test) -> PetscErrorCode {
        return step % 16 == 15 && (*static_cast<std::function<bool()>*>(test))()
                   ? KSPSetTolerances(solver, tolerance, 0, 1e12, step)
                   : PetscErrorCode{};
    };
    require(KSPMonitorSet(ksp, give_up, &is_late, nullptr));
    require(KSPSolve(ksp, p.b, p.x));
    MPI_Barrier(PETSC_COMM_WORLD);
    const double seconds = clock.seconds();
    require(KSPGetIterationNumber(ksp, &steps));
    require(KSPDestroy(&ksp));
    return {seconds, static_cast<int>(steps), p.gathered_x()};
}

} // namespace

void add_petsc(const problem& p, matrix_class kind, std::vector<contender>& all) {
    int ranks = 1;
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
    const auto data = std::make_shared<const petsc_problem>(p);
    const auto add = [&](const std::string& name, const std::string& options) {
        all.push_back({"PETSc " + name, team::iterative_peer,
                       [=](const effort& asked) { return solve_with(*data, options, asked); }, true});
    };
    // Eisenstat's trick crashes where a diagonal entry is missing.
    const bool has_diagonal = std::ranges::count(quadsparse::diagonal(p.A), 0.0) == 0;
    const std::string factors = ranks == 1 ? "-pc_type " : "-pc_type bjacobi -sub_pc_type ";
    const std::string eisenstat = "-pc_type eisenstat -ksp_norm_type preconditioned -ksp_pc_side left";
    const auto add_method = [&](const std::string& name, const std::string& method, bool is_symmetric) {
        add(name + "Jacobi", method + "-pc_type jacobi");
        if (!has_diagonal) {
            return;
        }
        add(name + "Eisenstat", method + eisenstat);
        add(name + (is_symmetric ? "ICC" : "ILU"), method + factors + (is_symmetric ? "icc" : "ilu"));
#if defined(PETSC_HAVE_HYPRE)
        add(name + "hypre",
            method +
                "-pc_type hypre -pc_hypre_boomeramg_coarsen_type HMIS -pc_hypre_boomeramg_interp_type ext+i "
                "-pc_hypre_boomeramg_P_max 4 -pc_hypre_boomeramg_agg_nl 1");
#endif
        add(name + "SOR", method + "-pc_type sor");
        add(name + (is_symmetric ? "ICC(1)" : "ILU(1)"),
            method + factors + (is_symmetric ? "icc" : "ilu") +
                (ranks == 1 ? " -pc_factor_levels 1" : " -sub_pc_factor_levels 1"));
        add(name + "GAMG", method + "-pc_type gamg");
    };
    if (p.symmetric) {
        add_method("CG, ", "-ksp_type cg ", true);
    }
    if (kind == matrix_class::symmetric) {
        add("MINRES, Jacobi",
            "-ksp_type minres -ksp_norm_type preconditioned -pc_type jacobi -pc_jacobi_abs");
    }
    if (p.symmetric && has_diagonal) {
        add("MINRES, SOR", "-ksp_type minres -ksp_norm_type preconditioned -pc_type sor");
        add("MINRES, Eisenstat", "-ksp_type minres " + eisenstat);
    }
    if (kind != matrix_class::definite) {
        add_method("BiCGSTAB, ", "-ksp_type bcgs -ksp_pc_side right ", false);
    }
    if (kind != matrix_class::definite && has_diagonal) {
        add("GMRES, ILU", "-ksp_type gmres -ksp_pc_side right " + factors + "ilu");
    }
}

} // namespace bench
