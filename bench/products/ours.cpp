// Compiled once for each value type, BENCH_VALUE, and again for each instruction set, BENCH_ARCH.
// BENCH_ALL_PRODUCTS adds the transposed product and several vectors, which take long to compile.

#include "products/reference.hpp"
#include "products/task.hpp"

#include <quadsparse/algorithms/multiply.hpp>
#include <quadsparse/convert/to_qcsr.hpp>

#include <memory>

namespace bench {
namespace {

namespace qs = quadsparse;
using Value = BENCH_VALUE;
using task = product_task<Value>;

#if defined(QUADSPARSE_DISPATCH)
using simd_arch = qs::runtime_arch;
#else
using simd_arch = qs::serial<>::arch_type;
#endif

/// Beyond this, the paper's small leaves take minutes and gigabytes to show what they show on small matrices.
constexpr int max_entries_for_small_leaves = 4'000'000;

std::size_t size(int count) {
    return static_cast<std::size_t>(count);
}

template <class Policy, class Matrix>
void multiply_vector(const task& t, Policy policy, const Matrix& A, std::size_t vector = 0) {
    qs::multiply(policy, A, std::span(t.x + vector * size(t.x_rows()), size(t.x_rows())),
                 std::span(t.y + vector * size(t.y_rows()), size(t.y_rows())));
}

template <class Policy, class Matrix>
void multiply(const task& t, Policy policy, const Matrix& A) {
#if defined(BENCH_ALL_PRODUCTS)
    if (t.kind.vectors > 1) {
        const qs::dense_order order = t.kind.row_major ? qs::row_major : qs::col_major;
        const qs::dense_view X(t.x, t.x_rows(), t.kind.vectors, order);
        const qs::dense_view Y(t.y, t.y_rows(), t.kind.vectors, order);
        return t.kind.transposed ? qs::multiply(policy, qs::transposed(A), X, Y)
                                 : qs::multiply(policy, A, X, Y);
    }
    if (t.kind.transposed) {
        return multiply_vector(t, policy, qs::transposed(A));
    }
#endif
    multiply_vector(t, policy, A);
}

qs::csr_view<Value> view_of(const task& t) {
    return {t.A.rows, t.A.cols, t.A.offsets, t.A.columns, t.A.values, qs::unchecked};
}

template <class Policy>
void add_csr(contest& game, const std::string& name, const task& t, Policy policy) {
    game.add(name, role::ours,
             [&] { return prepared{[t, policy, A = view_of(t)] { multiply(t, policy, A); }, t.A.bytes()}; });
}

/// run(Q) is the product.
template <std::invocable<const qs::qcsr_matrix<Value>&> Run>
void add_qcsr(contest& game, const std::string& name, role kind, const task& t, qs::qcsr_options options,
              Run run) {
    game.add(name, kind, [&] {
        const auto Q = std::make_shared<qs::qcsr_matrix<Value>>(
            qs::to_qcsr(qs::parallel(t.threads), view_of(t), options));
        return prepared{[Q, run] { run(*Q); }, Q->bytes(),
                        2 * Q->statistics().of(qs::value_coding::plain).entries < Q->nnz()};
    });
}

/// The same operands as separate vectors, one CSR product each. Only column-major ones are those vectors.
[[maybe_unused]] void add_separate_products(contest& game, const task& t) {
    game.add("8 separate CSR products", role::ours, [&] {
        const auto run = [t, A = view_of(t)] {
            for (std::size_t vector = 0; vector < size(t.kind.vectors); ++vector) {
                multiply_vector(t, qs::parallel(t.threads), A, vector);
            }
        };
        task by_columns = t;
        by_columns.kind.row_major = false;
        return prepared{
            .run = run, .check = [run, by_columns] {
                run();
                return reference_product(by_columns)
                    .matches({by_columns.y, size(by_columns.y_rows()) * size(by_columns.kind.vectors)});
            }};
    });
}

void add_contenders(const any_task& any, contest& game) {
    const task* const found = std::get_if<task>(&any);
    if (found == nullptr) {
        return;
    }
    const task t = *found;
    const bool forward = !t.kind.transposed && t.kind.vectors == 1;
    const bool small_leaves = forward && t.A.nnz() <= max_entries_for_small_leaves;
    const qs::qcsr_options paper{.leaf_size = 16, .encoding = qs::leaf_encoding::csr};
    const qs::parallel<simd_arch> simd(t.threads);
    const auto run = [t, simd](const qs::qcsr_matrix<Value>& Q) { multiply(t, simd, Q); };
#if defined(BENCH_ARCH)
    const std::string arch = " [" BENCH_ARCH "]";
    const role tuned = role::ours;
    if (!forward) {
        return;
    }
#else
    const std::string arch;
    const role tuned = role::headline;
    const qs::parallel<qs::scalar_arch> scalar(t.threads);
    add_csr(game, plain_csr, t, qs::serial<qs::scalar_arch>{});
    if (t.threads > 1) {
        add_csr(game, "OpenMP CSR", t, scalar);
    }
    if (t.kind.vectors == 8) {
        add_separate_products(game, t);
    }
    if (small_leaves) {
        add_qcsr(game, "paper QCSR", role::ours, t, paper,
                 [t, scalar](const qs::qcsr_matrix<Value>& Q) { multiply_vector(t, scalar, Q); });
    }
#endif
    add_csr(game, simd_csr + arch, t, qs::serial<simd_arch>{});
    if (t.threads > 1) {
        add_csr(game, threaded_simd_csr + arch, t, simd);
    }
    if (small_leaves) {
        add_qcsr(game, "paper QCSR, SIMD" + arch, role::ours, t, paper, run);
    }
    add_qcsr(game, "tuned QCSR" + arch, tuned, t, {}, run);
}

const provider_registration registration("quadsparse", add_contenders);

} // namespace
} // namespace bench
