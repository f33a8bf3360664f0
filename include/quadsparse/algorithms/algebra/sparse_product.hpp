#pragma once

#include <quadsparse/algorithms/algebra/add.hpp>
#include <quadsparse/algorithms/algebra/column_table.hpp>
#include <quadsparse/execution/partition.hpp>
#include <quadsparse/formats/sparse_accumulator.hpp>

#include <algorithm>
#include <numeric>

namespace quadsparse {
namespace detail {

template <csr_like Left, csr_like Right>
std::size_t terms_in_row(const Left& A, const Right& B, std::size_t row) {
    std::size_t terms = 0;
    for (const index_of<Left> inner : A.row(row).columns) {
        terms += as_size(B.row_offsets()[as_size(inner) + 1] - B.row_offsets()[as_size(inner)]);
    }
    return terms;
}

/// One thread's rows of A * B, by Gustavson's method. Each row is summed in slots: one for every column of B
/// if the thread has the work to pay for so many, and otherwise those of a column_table.
template <csr_like Left, csr_like Right>
class row_multiplier {
public:
    using Value = value_of<Left>;
    using Index = index_of<Left>;

    row_multiplier(const Left& A, const Right& B, std::size_t work)
        : A_(A), B_(B), dense_(as_size(B.cols()) <= std::max<>(columns_per_work * work, always_dense)) {}

    /// Sets lengths[row] for the rows [first, last).
    void count(std::size_t first, std::size_t last, std::size_t* lengths) {
        // For each column, the last row that had it.
        buffer<Index> last_rows(dense_ ? as_size(B_.cols()) : 0, no_row);
        for (std::size_t row = first; row < last; ++row) {
            std::size_t length = 0;
            if (row > first && repeats_pattern(row)) {
                length = lengths[row - 1];
            } else if (dense_) {
                for_each_column(row, [&, seen = last_rows.data(), mark = static_cast<Index>(row)](Index col) {
                    length += std::exchange(seen[col], mark) != mark ? 1U : 0U;
                });
            } else {
                table_.start(terms_in_row(A_, B_, row));
                for_each_column(row, [&](Index col) { length += table_.insert(col).second ? 1U : 0U; });
            }
            lengths[row] = length;
        }
    }

    /// Which loop sums a row depends on that row alone, so that the threads cannot change the rounding.
    void fill(std::size_t first, std::size_t last, csr_draft<Value, Index, std::size_t>& C) {
        provide_slots(dense_ ? as_size(B_.cols()) : 0);
        for (std::size_t row = first; row < last; ++row) {
            const std::span<Index> columns(C.columns.data() + C.offsets[row],
                                           C.offsets[row + 1] - C.offsets[row]);
            Value* const values = C.values.data() + C.offsets[row];
            const bool repeats = row > 0 && repeats_pattern(row);
            if (!dense_) {
                find_in_table(row, columns);
            }
            // A thread's first row has none before it to copy the columns from. If it repeats, it is summed
            // again below.
            if (!repeats || row == first) {
                typename accumulator::cursor at = sum_terms</*Notes=*/true>(row);
                if (dense_) {
                    at.list_new();
                    at.sort_into(columns.data());
                }
                take_sums(columns, values);
            } else {
                std::copy_n(columns.data() - columns.size(), columns.size(), columns.data());
            }
            if (repeats) {
                sum_terms</*Notes=*/false>(row);
                take_sums(columns, values);
            }
        }
    }

private:
    using wide_index =
        std::conditional_t<std::in_range<std::int32_t>(largest_of<Index>), std::int32_t, std::int64_t>;
    using accumulator = sparse_accumulator<Value, wide_index>;

    /// No row has this number, since the number of rows fits the type.
    static constexpr Index no_row = largest_of<Index>;
    /// Adding to -0.0 changes no value, not even a zero's sign.
    static constexpr auto empty = static_cast<Value>(-Value{});
    /// A table has under four slots for each unit of work, so fewer than B has columns: `Index` can number
    /// them.
    static constexpr std::size_t columns_per_work = 4;
    static constexpr std::size_t always_dense = std::size_t{1} << 14;

    /// Calls visit(j) for each term a(row, k) b(k, j), in the order of k.
    template <callable<Index> Visit>
    QUADSPARSE_INLINE void for_each_column(std::size_t row, const Visit& visit) const {
        const Index* const columns = B_.col_indices().data();
        for (std::size_t k = as_size(A_.row_offsets()[row]); k < as_size(A_.row_offsets()[row + 1]); ++k) {
            const std::size_t inner = as_size(A_.col_indices()[k]);
            for (std::size_t j = as_size(B_.row_offsets()[inner]), end = as_size(B_.row_offsets()[inner + 1]);
                 j < end; ++j) {
                visit(columns[j]);
            }
        }
    }

    void provide_slots(std::size_t count) {
        if (count > slots_.start().columns) {
            slots_ = accumulator({0, count}, 1, 0, empty);
        }
    }

    /// Adds the terms of a row to their slots. With `Notes`, it also notes which it has used.
    template <bool Notes>
    QUADSPARSE_NOINLINE typename accumulator::cursor sum_terms(std::size_t row) {
        typename accumulator::cursor at = slots_.start();
        const Index* next_slots = term_slots_.data();
        for (std::size_t k = as_size(A_.row_offsets()[row]); k < as_size(A_.row_offsets()[row + 1]); ++k) {
            const std::size_t inner = as_size(A_.col_indices()[k]);
            const std::size_t first = as_size(B_.row_offsets()[inner]);
            const std::size_t length = as_size(B_.row_offsets()[inner + 1]) - first;
            const Index* const slots =
                dense_ ? B_.col_indices().data() + first : std::exchange(next_slots, next_slots + length);
            const Value a = A_.values()[k];
            const Value* const b = B_.values().data() + first;
            for (std::size_t j = 0; j < length; ++j) {
                Value& sum = at.sums[Notes ? at.touch(static_cast<wide_index>(slots[j])) : as_size(slots[j])];
                sum = plus(sum, times(a, b[j]));
            }
            at.make_room();
        }
        return at;
    }

    QUADSPARSE_INLINE void take_sums(std::span<const Index> columns, Value* values) {
        const typename accumulator::cursor at = slots_.start();
        for (std::size_t k = 0; k < columns.size(); ++k) {
            const std::size_t slot = dense_ ? as_size(columns[k]) : table_.insert(columns[k]).first;
            values[k] = std::exchange(at.sums[at.release(static_cast<wide_index>(slot))], empty);
        }
    }

    /// Also lists the slot of each term.
    void find_in_table(std::size_t row, std::span<Index> columns) {
        provide_slots(table_.start(columns.size()));
        term_slots_.clear();
        Index* next = columns.data();
        for_each_column(row, [&](Index col) {
            const auto [slot, is_new] = table_.insert(col);
            term_slots_.push_back(static_cast<Index>(slot));
            if (is_new) {
                *next++ = col;
            }
        });
        std::sort(columns.begin(), columns.end());
    }

    /// Whether A has the same columns in this row as in the one before, so that the result has too.
    [[nodiscard]] bool repeats_pattern(std::size_t row) const {
        return std::ranges::equal(A_.row(row - 1).columns, A_.row(row).columns);
    }

    Left A_;
    Right B_;
    bool dense_;
    accumulator slots_{{0, 0}, 1};
    column_table<Index> table_;
    buffer<Index> term_slots_;
};

template <csr_like Left, csr_like Right>
struct sparse_product_job : pair_job<Left, Right> {
    /// Counts the result first, so that one too large is refused before it is allocated.
    static typename sparse_product_job::draft_type run(int threads, const Left& A, const Right& B,
                                                       entry_limit limit) {
        const std::size_t rows = as_size(A.rows());
        buffer<std::size_t> terms_before(rows + 1, 0);
        for (std::size_t row = 0; row < rows; ++row) {
            terms_before[row + 1] = terms_before[row] + 2 + terms_in_row(A, B, row);
        }
        const auto work_before = [&](std::size_t row) { return terms_before[row]; };
        typename sparse_product_job::draft_type C{{rows + 1, 0}, {}, {}};
        for_each_range(threads, rows, work_before, [&](std::size_t first, std::size_t last) {
            row_multiplier(A, B, terms_before[last] - terms_before[first]).count(first, last, &C.offsets[1]);
        });
        std::partial_sum(C.offsets.begin(), C.offsets.end(), C.offsets.begin());
        limit(C.offsets.back(), "multiply: the number of entries for the result's offsets");
        C.columns.resize(C.offsets.back());
        C.values.resize(C.offsets.back());
        for_each_range(threads, rows, work_before, [&](std::size_t first, std::size_t last) {
            row_multiplier(A, B, C.offsets[last] - C.offsets[first]).fill(first, last, C);
        });
        return C;
    }
};

} // namespace detail

namespace operations {

/// The sparse product A * B, with sorted rows. Entries that cancel stay, as stored zeros.
/// Throws std::overflow_error if the result outgrows the wider of the operands' offset types.
template <execution_policy Policy, detail::any_matrix Left, detail::alike_matrices<Left> Right>
[[nodiscard]] detail::csr_for_pair<Left, Right> multiply(const Policy& policy, const Left& A,
                                                         const Right& B) {
    using Offset = typename detail::csr_for_pair<Left, Right>::offset_type;
    if (A.cols() != B.rows()) {
        detail::fail<std::invalid_argument>("multiply: A is ", A.rows(), " x ", A.cols(), ", but B is ",
                                            B.rows(), " x ", B.cols());
    }
    return {
        A.rows(), B.cols(),
        detail::run_on_sorted_pair<detail::sparse_product_job>(policy, A, B, &detail::check_entries<Offset>)};
}

/// The same on one thread.
template <detail::any_matrix Left, detail::alike_matrices<Left> Right>
[[nodiscard]] detail::csr_for_pair<Left, Right> multiply(const Left& A, const Right& B) {
    return multiply(serial<>{}, A, B);
}

} // namespace operations
} // namespace quadsparse
