#pragma once

#include <quadsparse/core/concepts.hpp>

namespace quadsparse::detail {

template <class Matrix>
concept non_owning = is_view<std::remove_cvref_t<Matrix>> || is_transposed<std::remove_cvref_t<Matrix>>;

/// As a forwarding reference deduces it: any matrix but a temporary owner.
template <class Matrix>
concept borrowable = any_matrix<Matrix> && (std::is_lvalue_reference_v<Matrix> || non_owning<Matrix>);

/// What stays valid after the `borrowed` that it came from has gone.
template <any_matrix Matrix>
using lent = std::conditional_t<non_owning<Matrix>, Matrix, const Matrix&>;

/// Points to a matrix that owns its arrays. A view is copied, so that it may be a temporary.
template <any_matrix Matrix>
class borrowed {
public:
    explicit borrowed(const Matrix& A) : matrix_(&A) {}
    [[nodiscard]] const Matrix& get() const noexcept { return *matrix_; }

private:
    const Matrix* matrix_;
};

template <any_matrix Matrix>
    requires non_owning<Matrix>
class borrowed<Matrix> {
public:
    explicit borrowed(const Matrix& A) : matrix_(A) {}
    [[nodiscard]] const Matrix& get() const noexcept { return matrix_; }

private:
    Matrix matrix_;
};

} // namespace quadsparse::detail
