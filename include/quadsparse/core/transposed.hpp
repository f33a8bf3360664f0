#pragma once

#include <quadsparse/core/borrowed.hpp>
#include <quadsparse/core/lookup.hpp>
#include <quadsparse/core/mistake.hpp>
#include <quadsparse/core/precompiled.hpp>

#include <cstdint>

namespace quadsparse {
namespace detail {

template <any_matrix Matrix, bool Conjugate>
class transposed_view : operations::found_by_argument {
public:
    using value_type = value_of<Matrix>;
    using index_type = index_of<Matrix>;

    explicit transposed_view(const Matrix& source) : source_(source) {}

    [[nodiscard]] index_type rows() const noexcept { return static_cast<index_type>(source().cols()); }
    [[nodiscard]] index_type cols() const noexcept { return static_cast<index_type>(source().rows()); }
    [[nodiscard]] std::int64_t nnz() const noexcept(matrix<Matrix>) { return nnz_of(source()); }
    [[nodiscard]] const Matrix& source() const noexcept { return source_.get(); }

private:
    borrowed<Matrix> source_;
};

template <any_matrix Matrix, bool Conjugate>
inline constexpr bool is_matrix<transposed_view<Matrix, Conjugate>> = true;
template <any_matrix Matrix, bool Conjugate>
inline constexpr bool is_transposed<transposed_view<Matrix, Conjugate>> = true;

template <any_matrix Matrix>
inline constexpr bool is_listed<transposed_view<Matrix, false>> = is_listed<Matrix>;

template <class Matrix>
concept transposable = borrowable<Matrix> && !is_transposed<std::remove_cvref_t<Matrix>>;

// clang-format off
QUADSPARSE_MISTAKE(view_of_temporary, "This is a view, which would outlive a temporary: store the matrix in a variable first.");
// clang-format on

} // namespace detail

/// The transpose of A, with no copy. A must outlive the result.
template <detail::transposable Matrix>
[[nodiscard]] auto transposed(Matrix&& A) {
    return detail::transposed_view<std::remove_cvref_t<Matrix>, false>(A);
}

/// The conjugate transpose of A, with no copy. A must outlive the result.
template <detail::transposable Matrix>
[[nodiscard]] auto adjoint(Matrix&& A) {
    return detail::transposed_view<std::remove_cvref_t<Matrix>,
                                   detail::complex_number<detail::value_of<Matrix>>>(A);
}

/// Transposing twice gives the matrix back.
template <detail::any_matrix Matrix>
[[nodiscard]] detail::lent<Matrix> transposed(const detail::transposed_view<Matrix, false>& A) {
    return A.source();
}

/// Taking the adjoint twice gives the matrix back.
template <detail::any_matrix Matrix>
[[nodiscard]] detail::lent<Matrix>
adjoint(const detail::transposed_view<Matrix, detail::complex_number<detail::value_of<Matrix>>>& A) {
    return A.source();
}

/// @cond
detail::view_of_temporary transposed(detail::some_matrix);
detail::view_of_temporary adjoint(detail::some_matrix);
/// @endcond

} // namespace quadsparse
