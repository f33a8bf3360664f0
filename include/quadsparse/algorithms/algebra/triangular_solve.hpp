#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/aliasing.hpp>
#include <quadsparse/core/vector_adapter.hpp>

#include <algorithm>

namespace quadsparse {

/// Whether a triangle's diagonal is the stored one, or all ones.
enum class diagonal_kind : std::uint8_t { stored, unit };

/// As the last argument of triangular_solve: the diagonal is all ones, whatever is stored there.
inline constexpr diagonal_kind unit_diagonal = diagonal_kind::unit;

namespace detail {

/// One triangle of a matrix with sorted rows.
template <triangle Side, number Value, integer Index, integer Offset>
class triangular_system {
public:
    triangular_system(const csr_view<Value, Index, Offset>& A, diagonal_kind kind)
        : rows_(as_size(A.rows())), offsets_(A.row_offsets().data()), columns_(A.col_indices().data()),
          values_(A.values().data()), unit_(kind == diagonal_kind::unit) {}

    /// Each row subtracts what is known. It ends with the newest unknown, for which the next row must wait.
    void solve(const Value* b, Value* x) const {
        for (std::size_t step = 0; step < rows_; ++step) {
            const std::size_t row = lower ? step : rows_ - 1 - step;
            const stored_row own = row_at(row);
            const auto term = [&](std::size_t i) { return times(values_[own.entry(i)], x[own.col(i)]); };
            Value rest = b[row];
            std::size_t i = 0;
            for (; own.is_inside(i + 4); i += 4) {
                rest -= (term(i) + term(i + 1)) + (term(i + 2) + term(i + 3));
            }
            for (; own.is_inside(i); ++i) {
                rest -= term(i);
            }
            x[row] = unit_ ? rest : rest / pivot_at(own, i);
        }
    }

    /// With b in x.
    /// Each row is a column of the transpose: it fixes one unknown and removes it from the others.
    template <bool Conjugate>
    void solve_transposed(Value* x) const {
        const auto as_used = [](Value value) { return Conjugate ? conjugated(value) : value; };
        for (std::size_t step = 0; step < rows_; ++step) {
            const std::size_t row = lower ? rows_ - 1 - step : step;
            const stored_row own = row_at(row);
            const std::size_t length = own.count_inside();
            const Value known = x[row] = unit_ ? x[row] : x[row] / as_used(pivot_at(own, length));
            for (std::size_t i = 0; i < length; ++i) {
                x[own.col(i)] -= times(as_used(values_[own.entry(i)]), known);
            }
        }
    }

private:
    static constexpr bool lower = Side == triangle::lower;

    /// A row's entries, counted from the triangle's far side, so that those of the other triangle are never
    /// read.
    struct stored_row {
        std::size_t row;
        interval entries;
        const Index* columns;

        [[nodiscard]] std::size_t entry(std::size_t i) const {
            return lower ? entries.first + i : entries.last - 1 - i;
        }
        [[nodiscard]] std::size_t col(std::size_t i) const { return as_size(columns[entry(i)]); }
        [[nodiscard]] bool is_inside(std::size_t i) const {
            return i < entries.size() && (lower ? col(i) < row : col(i) > row);
        }

        [[nodiscard]] std::size_t count_inside() const {
            std::size_t count = entries.size() >= 2 && is_inside(entries.size() - 2) ? entries.size() - 1 : 0;
            while (is_inside(count)) {
                ++count;
            }
            return count;
        }
    };

    [[nodiscard]] stored_row row_at(std::size_t row) const {
        return {row, {as_size(offsets_[row]), as_size(offsets_[row + 1])}, columns_};
    }

    /// `i` is the first entry that is not inside.
    [[nodiscard]] QUADSPARSE_INLINE Value pivot_at(const stored_row& own, std::size_t i) const {
        const bool stored = i < own.entries.size() && own.col(i) == own.row;
        if (!stored || values_[own.entry(i)] == Value{}) {
            fail<std::invalid_argument>("triangular_solve: the pivot in row ", own.row,
                                        stored ? " is zero" : " is missing");
        }
        return values_[own.entry(i)];
    }

    std::size_t rows_;
    const Offset* offsets_;
    const Index* columns_;
    const Value* values_;
    bool unit_;
};

/// Calls solve(system) for that triangle of A.
template <any_matrix Matrix, class Solve>
void with_triangle(const Matrix& A, triangle side, diagonal_kind kind, const Solve& solve) {
    with_sorted_rows(
        A, [&]<number Value, integer Index, integer Offset>(const csr_view<Value, Index, Offset>& sorted) {
            side == triangle::lower
                ? solve(triangular_system<triangle::lower, Value, Index, Offset>(sorted, kind))
                : solve(triangular_system<triangle::upper, Value, Index, Offset>(sorted, kind));
        });
}

template <any_matrix Matrix, number Value>
void solve_checked(const Matrix& A, triangle side, diagonal_kind kind, std::span<const Value> b,
                   std::span<Value> x) {
    with_triangle(A, side, kind, [&](const auto& system) { system.solve(b.data(), x.data()); });
}

template <any_matrix Matrix, bool Conjugate, number Value>
void solve_checked(const transposed_view<Matrix, Conjugate>& A, triangle side, diagonal_kind kind,
                   std::span<const Value> b, std::span<Value> x) {
    if (b.data() != x.data()) {
        std::copy(b.begin(), b.end(), x.begin());
    }
    with_triangle(A.source(), side == triangle::lower ? triangle::upper : triangle::lower, kind,
                  [&](const auto& system) { system.template solve_transposed<Conjugate>(x.data()); });
}

template <any_matrix Matrix>
struct triangular_solve_job : job<algebra_unit, precompiled_for<Matrix>> {
    using Value = value_of<Matrix>;

    static void run(const Matrix& A, triangle side, diagonal_kind kind, std::span<const Value> b,
                    std::span<Value> x) {
        solve_checked(A, side, kind, b, x);
    }
};

} // namespace detail

/// Solves T x = b, where T is that triangle of A; A's other entries are ignored. x may be b.
/// A zero or missing pivot throws std::invalid_argument with its row, and leaves x unspecified.
template <detail::any_matrix Matrix, detail::input_vector<detail::value_of<Matrix>> B,
          detail::output_vector<detail::value_of<Matrix>> X>
    requires(!detail::integer<detail::value_of<Matrix>>)
void triangular_solve(const Matrix& A, triangle side, const B& b, X&& x,
                      diagonal_kind kind = diagonal_kind::stored) {
    using Value = detail::value_of<Matrix>;
    const std::span<const Value> right = detail::span_of(b);
    const std::span<Value> unknowns = detail::span_of(x);
    if (A.rows() != A.cols() || right.size() != detail::as_size(A.rows()) ||
        unknowns.size() != right.size()) {
        detail::fail<std::invalid_argument>("triangular_solve: b has ", right.size(), " elements and x has ",
                                            unknowns.size(), ", but A is ", A.rows(), " x ", A.cols());
    }
    if (right.data() != unknowns.data() && detail::overlap(right, unknowns)) {
        detail::fail<std::invalid_argument>("triangular_solve: b and x overlap, but are not the same vector");
    }
    detail::check_apart("triangular_solve", "x", unknowns, A);
    if constexpr (detail::foreign_matrix<Matrix>) {
        detail::adapter_of<Matrix>::with_view(
            A, [&](const auto& view) { triangular_solve(view, side, right, unknowns, kind); });
    } else {
        detail::function_of<detail::triangular_solve_job<Matrix>>()(A, side, kind, right, unknowns);
    }
}

/// A policy is accepted. Each row waits for earlier ones, so it runs on one thread.
template <execution_policy Policy, detail::any_matrix Matrix,
          detail::input_vector<detail::value_of<Matrix>> B, detail::output_vector<detail::value_of<Matrix>> X>
    requires(!detail::integer<detail::value_of<Matrix>>)
void triangular_solve(const Policy& /*policy*/, const Matrix& A, triangle side, const B& b, X&& x,
                      diagonal_kind kind = diagonal_kind::stored) {
    triangular_solve(A, side, b, x, kind);
}

} // namespace quadsparse
