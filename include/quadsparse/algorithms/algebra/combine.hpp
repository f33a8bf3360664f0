#pragma once

// Sums and multiples in the storage of a matrix that exists.

#include <quadsparse/algorithms/algebra/add.hpp>

namespace quadsparse::detail {

template <class T>
inline constexpr bool is_csr_matrix = false;
template <number Value, integer Index, integer Offset>
inline constexpr bool is_csr_matrix<csr_matrix<Value, Index, Offset>> = true;

/// As a forwarding reference deduces it, this is a temporary.
template <class T>
concept csr_owner = is_csr_matrix<T>;

enum class scaling : std::uint8_t { times, over };

template <number Value>
struct scaling_job : job<algebra_unit, precompiled_for<Value>> {
    static void run(std::span<Value> values, scaling kind, Value factor) {
        if constexpr (complex_number<Value>) {
            if (factor.imag() == 0) {
                // Each part alone, so that an infinite one makes no NaN of the other.
                return scale(std::span(reinterpret_cast<real_of<Value>*>(values.data()), 2 * values.size()),
                             kind, factor.real());
            }
        }
        scale(values, kind, factor);
    }

private:
    template <number Element>
    static void scale(std::span<Element> values, scaling kind, Element factor) {
        for (Element& value : values) {
            value = kind == scaling::times ? times(factor, value) : static_cast<Element>(value / factor);
        }
    }
};

template <csr_owner Csr, number Scalar>
void scale_values(Csr& C, scaling kind, Scalar factor) {
    using Value = value_of<Csr>;
    function_of<scaling_job<Value>>()(C.values(), kind, as_factor<Value>(factor));
}

/// Sets the `values` of C to alpha C + beta B, if C's pattern holds B's. Returns whether it has.
template <csr_like Own, csr_like Other>
struct sum_in_place_job : pair_job<Own, Other> {
    using Value = value_of<Own>;

    static bool run(const Own& C, std::span<Value> values, Value alpha, const Other& B, Value beta) {
        if (std::ranges::equal(C.row_offsets(), B.row_offsets()) &&
            std::ranges::equal(C.col_indices(), B.col_indices()) &&
            (B.values().data() == values.data() || !overlap(B.values(), values))) {
            for (std::size_t k = 0; k < values.size(); ++k) {
                values[k] = plus(scaled(alpha, values[k]), scaled(beta, B.values()[k]));
            }
            return true;
        }
        if (overlap(B.values(), values) || !holds_pattern(C, B)) {
            return false;
        }
        for (std::size_t row = 0; row < as_size(C.rows()); ++row) {
            row_cursor<Value, index_of<Own>> in_b(beta, B, row);
            for (std::size_t k = as_size(C.row_offsets()[row]); k < as_size(C.row_offsets()[row + 1]); ++k) {
                const Value own = scaled(alpha, values[k]);
                values[k] = in_b.is_at(C.col_indices()[k]) ? plus(own, in_b.take()) : own;
            }
        }
        return true;
    }

private:
    static bool holds_pattern(const Own& C, const Other& B) {
        bool holds_all = B.nnz() <= C.nnz();
        for (std::size_t row = 0; holds_all && row < as_size(C.rows()); ++row) {
            holds_all = std::ranges::includes(C.row(row).columns, B.row(row).columns);
        }
        return holds_all;
    }
};

/// C = alpha C + beta B, for two of one shape. It allocates only where the pattern must widen.
template <csr_owner Csr, alike_matrices<Csr> Other>
void accumulate(Csr& C, value_of<Csr> alpha, const Other& B, value_of<Csr> beta) {
    using Own = decltype(C.view());
    with_sorted_rows(B, [&]<class View>(const View& sorted) {
        if (!function_of<sum_in_place_job<Own, View>>()(C.view(), C.values(), alpha, sorted, beta)) {
            C = Csr(C.rows(), C.cols(), function_of<sum_job<Own, View>>()(1, C.view(), sorted, alpha, beta));
        }
    });
}

/// A + sign B, in the larger temporary that has the type of the result.
template <class Left, class Right>
auto signed_sum(Left&& A, int sign, Right&& B) {
    using Result = csr_for_pair<std::remove_cvref_t<Left>, std::remove_cvref_t<Right>>;
    using Value = value_of<Left>;
    const auto beta = widened<Value>(sign);
    check_same_shape(A, "B", B);
    if constexpr (std::same_as<Left, Result> && std::same_as<Right, Result>) {
        return A.nnz() >= B.nnz() ? signed_sum(std::forward<Left>(A), sign, B)
                                  : signed_sum(A, sign, std::forward<Right>(B));
    } else if constexpr (std::same_as<Left, Result>) {
        detail::accumulate(A, Value{1}, B, beta);
        return std::forward<Left>(A);
    } else if constexpr (std::same_as<Right, Result>) {
        detail::accumulate(B, beta, A, Value{1});
        return std::forward<Right>(B);
    } else {
        return quadsparse::add(Value{1}, A, beta, B);
    }
}

} // namespace quadsparse::detail
