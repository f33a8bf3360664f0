#include "operations/task.hpp"

#include <Eigen/Sparse>

#include <memory>

namespace bench {
namespace {

using sparse = Eigen::SparseMatrix<double, Eigen::RowMajor, int>;

std::shared_ptr<const sparse> copy_of(const csr_arrays<double>& A) {
    return std::make_shared<sparse>(Eigen::Map<const sparse>(A.rows, A.cols, A.nnz(), A.offsets.data(),
                                                             A.columns.data(), A.values.data()));
}

csr_arrays<double> arrays_in(const sparse& A) {
    const auto entries = static_cast<std::size_t>(A.nonZeros());
    return {static_cast<int>(A.rows()),
            static_cast<int>(A.cols()),
            {A.outerIndexPtr(), static_cast<std::size_t>(A.rows()) + 1},
            {A.innerIndexPtr(), entries},
            {A.valuePtr(), entries}};
}

/// Both triangles of a row-major matrix: the form that Eigen's manual calls fastest, and the one it threads.
void iterate(const operation_task& t, const sparse& A) {
    Eigen::ConjugateGradient<sparse, Eigen::Lower | Eigen::Upper> solver(A);
    solver.setTolerance(0);
    for (Eigen::Index left = solver_steps; left > 0; left -= solver.iterations() + 1) {
        const Eigen::VectorXd x =
            solver.setMaxIterations(left).solve(Eigen::Map<const Eigen::VectorXd>(t.b.data(), A.rows()));
        if (left == solver_steps) {
            std::copy_n(x.data(), x.size(), t.x.data());
        }
    }
}

prepared prepare(const operation_task& t) {
    const auto A = copy_of(t.A);
    switch (t.kind) {
    case operation::assemble: {
        const auto triplets = std::make_shared<std::vector<Eigen::Triplet<double>>>();
        for (std::size_t k = 0; k < t.entry_values.size(); ++k) {
            triplets->emplace_back(t.entry_rows[k], t.entry_cols[k], t.entry_values[k]);
        }
        const auto make = [triplets, rows = t.A.rows, cols = t.A.cols] {
            sparse result(rows, cols);
            result.setFromTriplets(triplets->begin(), triplets->end());
            return result;
        };
        return making(t, make, arrays_in);
    }
    case operation::transpose:
        return making(t, [A] { return sparse(A->transpose()); }, arrays_in);
    case operation::add:
        return making(t, [A, B = copy_of(t.B)] { return sparse(*A + *B); }, arrays_in);
    case operation::square:
        return making(t, [A] { return sparse(*A * *A); }, arrays_in);
    case operation::solve:
        return solving(t, [A, t] {
            Eigen::Map<Eigen::VectorXd>(t.x.data(), A->rows()) = A->triangularView<Eigen::Lower>().solve(
                Eigen::Map<const Eigen::VectorXd>(t.b.data(), A->rows()));
        });
    default:
        return solving(t, [A, t] { iterate(t, *A); });
    }
}

const operation_registration registration([](const operation_task& t, contest& game) {
    if (t.kind == operation::triangles) {
        return;
    }
    game.add("Eigen", role::peer, [&] {
        prepared ready = prepare(t);
        ready.enter = [threads = t.threads] { Eigen::setNbThreads(threads); };
        return ready;
    });
});

} // namespace
} // namespace bench
