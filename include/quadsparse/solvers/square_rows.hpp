#pragma once

// The one form in which the solvers' set-up sees a matrix, so that it is compiled once for each value type.

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/execution/partition.hpp>

namespace quadsparse::detail {

template <class Value>
concept field = number<Value> && !integer<Value>;

template <class Matrix, class Value>
concept matrix_for = matrix<Matrix> && holds<Value, value_of<Matrix>>;

template <field Value>
using rows_view = csr_view<Value, std::int32_t, std::int64_t>;
template <field Value>
using rows_draft = csr_draft<Value, std::int32_t, std::int64_t>;

/// The type in which a preconditioner may store a `Value`.
template <field Value>
using single_of = std::conditional_t<
    std::same_as<Value, double>, float,
    std::conditional_t<std::same_as<Value, std::complex<double>>, std::complex<float>, Value>>;

/// A sum that cancels to less than this share of its terms may be all rounding.
template <field Value>
inline constexpr real_of<Value> noise = 4096 * std::numeric_limits<real_of<Value>>::epsilon() /
                                        (sizeof(real_of<Value>) == sizeof(float) ? 128 : 1);

template <field Value>
QUADSPARSE_INLINE bool is_finite(Value value) {
    return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

/// Within a factor of 1.5 of the absolute value, and with no square root.
template <field Value>
QUADSPARSE_INLINE real_of<Value> rough_size(Value value) {
    if constexpr (complex_number<Value>) {
        return std::abs(value.real()) + std::abs(value.imag());
    } else {
        return std::abs(value);
    }
}

template <field Value>
QUADSPARSE_INLINE interval entries_of(const rows_view<Value>& A, std::size_t row) {
    return {as_size(A.row_offsets()[row]), as_size(A.row_offsets()[row + 1])};
}

/// The array itself if it has that type, and else a copy in `room`.
template <number To, number From>
std::span<const To> as_array_of(std::span<const From> given, [[maybe_unused]] buffer<To>& room) {
    if constexpr (std::same_as<To, From>) {
        return given;
    } else {
        room.resize(given.size());
        for (std::size_t k = 0; k < given.size(); ++k) {
            room[k] = widened<To>(given[k]);
        }
        return {room.data(), room.size()};
    }
}

/// Calls use(view) for a square matrix, with sorted rows.
template <field Value, matrix_for<Value> Matrix>
void with_square_rows(const char* caller, int threads, const Matrix& A,
                      function_ref<void(const rows_view<Value>&)> use) {
    check_square(caller, A);
    if (!std::in_range<std::int32_t>(A.rows())) {
        fail<std::overflow_error>(caller, ": A has ", A.rows(), " rows, but may have at most ", INT32_MAX);
    }
    with_sorted_rows(parallel(threads), A, [&](const auto& sorted) {
        rows_draft<Value> room;
        use({A.rows(), A.cols(), as_array_of(sorted.row_offsets(), room.offsets),
             as_array_of(sorted.col_indices(), room.columns), as_array_of(sorted.values(), room.values),
             unchecked});
    });
}

/// For two patterns with as many rows.
inline void check_same_pattern(std::span<const std::int64_t> offsets, std::span<const std::int32_t> columns,
                               std::span<const std::int64_t> new_offsets,
                               std::span<const std::int32_t> new_columns) {
    if (columns.empty() ? new_columns.empty()
                        : std::equal(offsets.begin(), offsets.end(), new_offsets.begin()) &&
                              std::equal(columns.begin(), columns.end(), new_columns.begin())) {
        return;
    }
    std::size_t row = 0;
    while (offsets[row + 1] == new_offsets[row + 1] &&
           std::equal(columns.begin() + offsets[row], columns.begin() + offsets[row + 1],
                      new_columns.begin() + offsets[row])) {
        ++row;
    }
    fail<std::invalid_argument>("update_values: the pattern differs in row ", row);
}

/// Zero where none is stored.
template <field Value>
buffer<Value> diagonal_of(int threads, const rows_view<Value>& A) {
    buffer<Value> diagonal(as_size(A.rows()));
    for_each_range(threads, diagonal.size(), work_before_row(A), [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) {
            const interval entries = entries_of(A, row);
            const std::size_t k = first_from(A.col_indices().data(), entries, row);
            diagonal[row] = k < entries.last && as_size(A.col_indices()[k]) == row ? A.values()[k] : Value{};
        }
    });
    return diagonal;
}

/// Whether a preconditioner can divide by it.
template <field Value>
bool is_pivot(Value value) {
    return is_finite(value) && rough_size(value) >= std::numeric_limits<real_of<Value>>::min();
}

template <field Value>
[[noreturn]] void refuse_pivot(const char* caller, const char* what, std::size_t row, Value value) {
    fail<std::invalid_argument>(caller, ": the ", what, " in row ", row,
                                is_finite(value) ? " is zero or missing" : " is not finite");
}

template <field Value>
void check_diagonal(const char* caller, const buffer<Value>& diagonal) {
    for (std::size_t row = 0; row < diagonal.size(); ++row) {
        if (!is_pivot(diagonal[row])) {
            refuse_pivot(caller, "diagonal entry", row, diagonal[row]);
        }
    }
}

template <field Value>
rows_draft<Value> adjoint_of(const rows_view<Value>& A) {
    return sort_by_row<std::int64_t>(quadsparse::adjoint(A));
}

template <field Value>
rows_view<Value> view_of_draft(const rows_draft<Value>& A, std::size_t cols) {
    return {A.offsets.size() - 1, cols, A.offsets, A.columns, A.values, unchecked};
}

} // namespace quadsparse::detail
