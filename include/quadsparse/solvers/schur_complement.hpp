#pragma once

#include <quadsparse/execution/policy.hpp>
#include <quadsparse/factor/factor_error.hpp>
#include <quadsparse/factor/schur/complement_rows.hpp>
#include <quadsparse/system/exact_arithmetic.hpp>
#include <quadsparse/system/whole_rows.hpp>

namespace quadsparse {

namespace detail {

template <architecture Arch, field Value>
struct schur_job : job<factor_unit, precompiled_for<Arch, Value>> {
    static csr_matrix<Value> run(const prepared_matrix<Value>& given, node_list kept) {
        raise_factor_error("schur_complement", given.check_finite());
        const row_partition partition(given.size(), std::move(kept));
        return owned_square(complement(given.wide(), partition), "schur_complement: the number of entries");
    }

private:
    using wide = double_of<Value>;

    /// By Cholesky's method where the interior is definite, and otherwise by fronts.
    static rows_draft<Value> complement(const prepared_matrix<wide>& A, const row_partition& partition) {
        complement_rows<wide> rows(A, partition);
        if (partition.interior.empty()) {
            return rows.template summed<Value>(A.threads);
        }
        const factor_means<wide> with{A.threads, factor_kernels_for<Arch, wide>()};
        const monitor watch{"schur_complement", available_memory(), /*is_all_memory=*/true};
        if (std::ranges::all_of(A.diagonal(), [](wide entry) { return std::real(entry) > 0; }) &&
            A.is_hermitian()) {
            cholesky_engine<wide> F(A);
            F.ordered = std::make_shared<ordered_graph>(
                A.size(), A.row_offsets().data(), A.col_indices().data(), node_list(), watch.ordering_pulse(),
                by_node<node_index>(), partition.is_kept);
            F.analyse({A, with, {}, watch});
            if (F.factor({A, with, {}, watch}).ok()) {
                rows.add(F.stored);
                return rows.template summed<Value>(A.threads);
            }
        }
        const rows_draft<wide> block = partition.interior_of(A);
        prepared_matrix<wide> interior(A.threads, view_of_draft(block, partition.interior.size()));
        interior.data_epsilon = A.data_epsilon;
        interior_factor<wide> F(A, partition, interior);
        raise_factor_error("schur_complement", F.factor({interior, with, {}, watch}));
        rows.add(F);
        return rows.template summed<Value>(A.threads);
    }
};

template <index_array Rows>
node_list checked_kept_rows(const Rows& kept, std::size_t rows) {
    node_list listed;
    buffer<bool> is_listed(rows, false);
    for (const auto row : kept) {
        if (!within(row, rows)) {
            fail<std::invalid_argument>("schur_complement: there is no row ", row, " in a matrix of ", rows,
                                        " rows");
        }
        if (std::exchange(is_listed[as_size(row)], true)) {
            fail<std::invalid_argument>("schur_complement: row ", row, " is kept twice");
        }
        listed.push_back(static_cast<node_index>(row));
    }
    return listed;
}

} // namespace detail

/// A(kept, kept) - A(kept, rest) A(rest, rest)^-1 A(rest, kept), in the order of `kept`, for a square matrix.
/// One triangle alone needs a `symmetry`, which is `general` for a triangular matrix. Throws factor_error if
/// A(rest, rest) is singular or A is not finite, and std::invalid_argument for a row that is out of range or
/// repeated.
template <execution_policy Policy, detail::any_matrix Matrix, detail::index_array Rows = detail::index_list,
          class Value = detail::as_field<detail::value_of<Matrix>>>
[[nodiscard]] csr_matrix<Value> schur_complement(const Policy& policy, const Matrix& A, const Rows& kept,
                                                 std::optional<matrix_symmetry> symmetry = {}) {
    detail::require_exact_arithmetic<Value>();
    csr_matrix<Value> S;
    detail::with_whole_rows<Value>(
        "schur_complement", policy.threads(), A, symmetry, [&](const detail::prepared_matrix<Value>& rows) {
            S = detail::function_of<detail::schur_job<typename Policy::arch_type, Value>>()(
                rows, detail::checked_kept_rows(kept, rows.size()));
        });
    return S;
}

/// The same on one thread.
template <detail::any_matrix Matrix, detail::index_array Rows = detail::index_list>
[[nodiscard]] auto schur_complement(const Matrix& A, const Rows& kept,
                                    std::optional<matrix_symmetry> symmetry = {}) {
    return quadsparse::schur_complement(serial<>{}, A, kept, symmetry);
}

} // namespace quadsparse
