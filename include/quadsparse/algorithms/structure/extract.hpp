#pragma once

// Copies of some of a matrix's entries, or of all in another type. Each takes any format and returns CSR.

#include <quadsparse/convert/build_rows.hpp>
#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/default_arithmetic.hpp>
#include <quadsparse/core/exact_cast.hpp>
#include <quadsparse/execution/policy.hpp>

#include <cmath>

namespace quadsparse {
namespace detail {

/// Of `rows` rows from `first_row` on, the entries that
/// keep(row, col, value) wants, moved left by `first_col`.
template <any_matrix Matrix, class Keep>
auto filtered(int threads, const Matrix& A, std::size_t first_row, std::size_t rows, std::size_t first_col,
              const Keep& keep) {
    using Value = value_of<Matrix>;
    using Index = index_of<Matrix>;
    return with_sorted_rows(parallel(threads), A, [&](const auto& sorted) {
        const auto offsets = sorted.row_offsets().subspan(first_row);
        const auto write = [&](std::size_t row, Index* columns, Value* values) {
            std::size_t length = 0;
            for (std::size_t k = as_size(offsets[row]); k < as_size(offsets[row + 1]); ++k) {
                columns[length] = static_cast<Index>(as_size(sorted.col_indices()[k]) - first_col);
                values[length] = sorted.values()[k];
                length +=
                    keep(static_cast<Index>(first_row + row), sorted.col_indices()[k], sorted.values()[k])
                        ? 1U
                        : 0U;
            }
            return length;
        };
        return build_rows<Value, Index>(
            threads, rows, [&](std::size_t row) { return as_size(offsets[row] - offsets[0]); }, write);
    });
}

template <class Rule, class Matrix>
concept entry_predicate = std::predicate<Rule, index_of<Matrix>, index_of<Matrix>, value_of<Matrix>>;

template <class Rule, class Matrix>
concept pruning_rule = entry_predicate<Rule, Matrix> || integer<Rule> || std::floating_point<Rule>;

/// Floating types round to nearest. Returns false where anything else would change.
template <number To, number From>
bool rounded_cast(From from, To& to) {
    if constexpr (integer<To>) {
        return exact_cast(from, to);
    } else {
        using real = real_of<To>;
        static_assert(std::numeric_limits<real>::is_iec559, "what is too large must round to infinity");
        const auto fits = [](auto part) {
            return std::isfinite(static_cast<real>(part)) || !std::isfinite(part);
        };
        if constexpr (complex_number<From>) {
            if (!fits(from.real()) || !fits(from.imag()) || (!complex_number<To> && from.imag() != 0)) {
                return false;
            }
            return exact_cast(std::complex<real>(from), to);
        } else {
            return fits(from) && exact_cast(static_cast<real>(from), to);
        }
    }
}

template <number To, number Value, integer Index, integer Offset>
csr_draft<To, Index, Offset> converted(int threads, const csr_view<Value, Index, Offset>& A) {
    const std::span<const Offset> offsets = A.row_offsets();
    csr_draft<To, Index, Offset> draft{{}, buffer<Index>(A.values().size()), buffer<To>(A.values().size())};
    draft.offsets.append(offsets);
    for_each_range(threads, as_size(A.rows()), work_before_row(A), [&](std::size_t first, std::size_t last) {
        const default_arithmetic exact;
        for (std::size_t row = first; row < last; ++row) {
            for (std::size_t k = as_size(offsets[row]); k < as_size(offsets[row + 1]); ++k) {
                draft.columns[k] = A.col_indices()[k];
                if (!rounded_cast(A.values()[k], draft.values[k])) {
                    fail<std::overflow_error>("to_value_type: the new type cannot hold the value at (", row,
                                              ", ", draft.columns[k], ")");
                }
            }
        }
    });
    return draft;
}

} // namespace detail

/// A without the entries whose magnitude is `rule` or less: by default, without its stored zeros. NaN stays.
/// `rule` may instead be a function drop(row, col, value).
template <execution_policy Policy, detail::any_matrix Matrix, detail::pruning_rule<Matrix> Rule = int>
[[nodiscard]] detail::csr_for<Matrix> pruned(const Policy& policy, const Matrix& A, const Rule& rule = 0) {
    using Index = detail::index_of<Matrix>;
    const auto keep = [&]([[maybe_unused]] Index row, [[maybe_unused]] Index col,
                          detail::value_of<Matrix> value) {
        if constexpr (detail::entry_predicate<Rule, Matrix>) {
            return !rule(row, col, value);
        } else {
            using real = std::common_type_t<decltype(detail::magnitude(value)), Rule>;
            return rule == 0 ? !detail::is_zero(value)
                             : !(static_cast<real>(detail::magnitude(value)) <= static_cast<real>(rule));
        }
    };
    return {A.rows(), A.cols(), detail::filtered(policy.threads(), A, 0, detail::as_size(A.rows()), 0, keep)};
}

/// The same on one thread.
template <detail::any_matrix Matrix, detail::pruning_rule<Matrix> Rule = int>
[[nodiscard]] detail::csr_for<Matrix> pruned(const Matrix& A, const Rule& rule = 0) {
    return pruned(serial<>{}, A, rule);
}

/// The entries on one side of the diagonal, at `distance` or more from it: 1 leaves the diagonal out.
template <execution_policy Policy, detail::any_matrix Matrix, detail::integer Distance = int>
[[nodiscard]] detail::csr_for<Matrix> to_triangle(const Policy& policy, const Matrix& A, triangle side,
                                                  Distance distance = 0) {
    using Index = detail::index_of<Matrix>;
    return pruned(policy, A, [&](Index row, Index col, detail::value_of<Matrix>) {
        const std::int64_t below = static_cast<std::int64_t>(row) - static_cast<std::int64_t>(col);
        return std::cmp_less(side == triangle::lower ? below : -below, distance);
    });
}

/// The same on one thread.
template <detail::any_matrix Matrix, detail::integer Distance = int>
[[nodiscard]] detail::csr_for<Matrix> to_triangle(const Matrix& A, triangle side, Distance distance = 0) {
    return to_triangle(serial<>{}, A, side, distance);
}

/// The block of `rows` x `cols` whose first element is (first_row, first_col).
template <execution_policy Policy, detail::any_matrix Matrix, detail::integer Row, detail::integer Col,
          detail::integer Rows, detail::integer Cols>
[[nodiscard]] detail::csr_for<Matrix> to_block(const Policy& policy, const Matrix& A, Row first_row,
                                               Col first_col, Rows rows, Cols cols) {
    using detail::as_size;
    using Index = detail::index_of<Matrix>;
    const auto fits = [](auto first, auto count, auto size) {
        return detail::within(first, as_size(size) + 1) &&
               detail::within(count, as_size(size) - as_size(first) + 1);
    };
    if (!fits(first_row, rows, A.rows()) || !fits(first_col, cols, A.cols())) {
        detail::fail<std::out_of_range>("to_block: a block of ", rows, " x ", cols, " at (", first_row, ", ",
                                        first_col, ") is outside a matrix of ", A.rows(), " x ", A.cols());
    }
    const auto keep = [&](Index, Index col, detail::value_of<Matrix>) {
        return as_size(col) - as_size(first_col) < as_size(cols);
    };
    return {
        rows, cols,
        detail::filtered(policy.threads(), A, as_size(first_row), as_size(rows), as_size(first_col), keep)};
}

/// The same on one thread.
template <detail::any_matrix Matrix, detail::integer Row, detail::integer Col, detail::integer Rows,
          detail::integer Cols>
[[nodiscard]] detail::csr_for<Matrix> to_block(const Matrix& A, Row first_row, Col first_col, Rows rows,
                                               Cols cols) {
    return to_block(serial<>{}, A, first_row, first_col, rows, cols);
}

/// A with values of another type. Floating types round to nearest. Throws std::overflow_error where a value
/// is too large, or would lose a fraction or an imaginary part.
template <detail::number To, execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] csr_matrix<To, detail::index_of<Matrix>, detail::offset_of<Matrix>>
to_value_type(const Policy& policy, const Matrix& A) {
    return {A.rows(), A.cols(), detail::with_sorted_rows(A, [&](const auto& sorted) {
                return detail::converted<To>(policy.threads(), sorted);
            })};
}

/// The same on one thread.
template <detail::number To, detail::any_matrix Matrix>
[[nodiscard]] csr_matrix<To, detail::index_of<Matrix>, detail::offset_of<Matrix>>
to_value_type(const Matrix& A) {
    return to_value_type<To>(serial<>{}, A);
}

} // namespace quadsparse
