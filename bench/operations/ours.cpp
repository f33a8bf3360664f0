#include "harness/memory.hpp"
#include "matrices/sources.hpp"
#include "operations/task.hpp"

#include <quadsparse/algorithms/algebra/masked_product.hpp>
#include <quadsparse/algorithms/algebra/sparse_product.hpp>
#include <quadsparse/algorithms/algebra/triangular_solve.hpp>
#include <quadsparse/algorithms/structure/access.hpp>
#include <quadsparse/convert/to_qcsr.hpp>
#include <quadsparse/solvers/conjugate_gradients.hpp>
#include <quadsparse/solvers/triangular_plan.hpp>

#include <memory>

namespace bench {
namespace {

namespace qs = quadsparse;
using csr = qs::csr_matrix<double>;

std::shared_ptr<const csr> copy_of(const csr_arrays<double>& A) {
    return std::make_shared<csr>(qs::to_csr(qs::csr_view(A.rows, A.cols, A.offsets, A.columns, A.values)));
}

void iterate(const operation_task& t, const csr& A) {
    const qs::parallel policy(t.threads);
    const auto Q = qs::to_qcsr(policy, A);
    const qs::jacobi M(policy, A);
    std::vector<double> spare(t.x.size());
    for (int left = solver_steps; left > 0;) {
        const std::span<double> x = left == solver_steps ? t.x : spare;
        std::ranges::fill(x, 0);
        left -= std::max(
            1, qs::conjugate_gradients(policy, Q, t.b, x, M, {.tolerance = 0, .max_steps = left}).steps);
    }
}

prepared prepare(const operation_task& t) {
    const qs::parallel policy(t.threads);
    const auto A = copy_of(t.A);
    switch (t.kind) {
    case operation::assemble: {
        const auto coo = std::make_shared<qs::coo_matrix<double>>(
            t.A.rows, t.A.cols, std::vector(t.entry_rows.begin(), t.entry_rows.end()),
            std::vector(t.entry_cols.begin(), t.entry_cols.end()),
            std::vector(t.entry_values.begin(), t.entry_values.end()));
        return making(t, [coo] { return qs::to_csr(*coo); }, arrays_of<double>);
    }
    case operation::transpose:
        return making(t, [A] { return qs::to_csr(qs::transposed(*A)); }, arrays_of<double>);
    case operation::add:
        return making(
            t, [A, policy, B = copy_of(t.B)] { return qs::add(policy, 1, *A, 1, *B); }, arrays_of<double>);
    case operation::square:
        return making(t, [A, policy] { return qs::multiply(policy, *A, *A); }, arrays_of<double>);
    case operation::triangles: {
        const auto count = [A, t, policy] {
            const csr closed = qs::masked_multiply(policy, *A, *A, *A);
            t.x[0] = std::reduce(closed.values().begin(), closed.values().end());
        };
        prepared ready = solving(t, count);
        ready.bytes = peak_memory_of(count);
        return ready;
    }
    case operation::solve:
        return solving(t, [t, T = std::make_shared<qs::triangular_plan<double>>(
                                  policy, *A, qs::triangle::lower)] { T->solve(t.b, t.x); });
    default:
        return solving(t, [A, t] { iterate(t, *A); });
    }
}

const operation_registration registration([](const operation_task& t, contest& game) {
    game.add("quadsparse", role::headline, [&] { return prepare(t); });
    if (t.kind == operation::solve) {
        game.add("triangular_solve", role::ours, [&] {
            return solving(
                t, [t, A = copy_of(t.A)] { qs::triangular_solve(*A, qs::triangle::lower, t.b, t.x); });
        });
    }
});

} // namespace
} // namespace bench
