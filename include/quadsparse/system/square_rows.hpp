#pragma once

// From a caller's matrix to a prepared_matrix.

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/system/prepared_matrix.hpp>

namespace quadsparse::detail {

template <class Matrix, class Value>
concept matrix_for = any_matrix<Matrix> && holds<Value, value_of<Matrix>>;

/// Arrays of other types are copied, into any `kept_room`.
template <field Value, any_matrix Matrix>
void with_rows(const char* caller, int threads, const Matrix& A,
               function_ref<void(const prepared_matrix<Value>&)> use,
               rows_draft<Value>* kept_room = nullptr) {
    if (!std::in_range<std::int32_t>(A.rows()) || !std::in_range<std::int32_t>(A.cols())) {
        fail<std::overflow_error>(caller, ": A has ", A.rows(), " rows and ", A.cols(),
                                  " columns, but may have at most ", INT32_MAX);
    }
    with_sorted_rows(parallel(threads), A, [&](const auto& sorted) {
        rows_draft<Value> own_room;
        rows_draft<Value>& room = kept_room != nullptr ? *kept_room : own_room;
        use({threads,
             {A.rows(), A.cols(), as_array_of(sorted.row_offsets(), room.offsets),
              as_array_of(sorted.col_indices(), room.columns), as_array_of(sorted.values(), room.values),
              unchecked}});
    });
}

template <field Value, matrix_for<Value> Matrix>
void with_square_rows(const char* caller, int threads, const Matrix& A,
                      function_ref<void(const prepared_matrix<Value>&)> use) {
    check_square(caller, A);
    with_rows<Value>(caller, threads, A, use);
}

} // namespace quadsparse::detail
