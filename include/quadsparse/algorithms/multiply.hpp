#pragma once

#include <quadsparse/algorithms/products.hpp>
#include <quadsparse/core/aliasing.hpp>
#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/core/transposed.hpp>
#include <quadsparse/core/vector_adapter.hpp>
#include <quadsparse/execution/policy.hpp>

#include <span>

namespace quadsparse {
namespace detail {

/// A validated product with one panel of `Width` vectors.
template <architecture Arch, std::size_t Width, bool Conjugate = false, flow Flow = flow::forward,
          matrix Matrix, number Value>
void multiply_panel(int threads, Value alpha, const Matrix& A, const Value* x, std::size_t x_stride,
                    Value beta, Value* y, std::size_t y_stride) {
    using Operands = operands<Value, baseline_of<Arch>, Width, Conjugate>;
    const Operands op{alpha, beta, x, y, x_stride, y_stride};
    if (alpha == Value{} || A.nnz() == 0) {
        op.scale(0, as_size(Flow == flow::forward ? A.rows() : A.cols()));
    } else if constexpr (std::same_as<Arch, runtime_arch>) {
        product<Flow>(threads, dispatched<Operands>{op}, A);
    } else {
        product<Flow>(threads, op, A);
    }
}

template <architecture Arch, std::size_t Width, matrix Matrix, bool Conjugate, number Value>
void multiply_panel(int threads, Value alpha, const transposed_view<Matrix, Conjugate>& A, const Value* x,
                    std::size_t x_stride, Value beta, Value* y, std::size_t y_stride) {
    multiply_panel<Arch, Width, Conjugate, flow::transposed>(threads, alpha, A.source(), x, x_stride, beta, y,
                                                             y_stride);
}

/// Some columns of a dense view as a kernel wants them: `Width` side by side. They are used in place where
/// they already lie so, and otherwise copied, with zeros for the columns that are missing.
template <class Element, std::size_t Width>
class panel {
public:
    panel(int threads, dense_view<Element> view, std::size_t first_col, bool read)
        : threads_(threads), view_(view), first_col_(first_col),
          cols_(std::min(Width, view.cols() - first_col)) {
        const bool by_rows = view.order() == row_major;
        in_place_ =
            view.rows() > 0 && (Width == 1 ? !by_rows || view.stride() == 1 : by_rows && cols_ == Width);
        copy_.resize(in_place_ ? 0 : view.rows() * Width);
        if (read) {
            for_each_copied_row([this](std::size_t row, value_type* line) {
                for (std::size_t j = 0; j < Width; ++j) {
                    line[j] = j < cols_ ? view_(row, first_col_ + j) : value_type{};
                }
            });
        }
    }

    [[nodiscard]] Element* data() { return in_place_ ? &view_(0, first_col_) : copy_.data(); }
    [[nodiscard]] std::size_t stride() const { return in_place_ && Width > 1 ? view_.stride() : Width; }

    void write_back() {
        for_each_copied_row([this](std::size_t row, const value_type* line) {
            for (std::size_t j = 0; j < cols_; ++j) {
                view_(row, first_col_ + j) = line[j];
            }
        });
    }

private:
    using value_type = std::remove_const_t<Element>;

    template <std::invocable<std::size_t, value_type*> Visit>
    void for_each_copied_row(const Visit& visit) {
        const auto work_before = [](std::size_t row) { return row * Width; };
        for_each_range(threads_, copy_.size() / Width, work_before, [&](std::size_t first, std::size_t last) {
            for (std::size_t row = first; row < last; ++row) {
                visit(row, &copy_[row * Width]);
            }
        });
    }

    int threads_;
    dense_view<Element> view_;
    std::size_t first_col_;
    std::size_t cols_;
    bool in_place_ = false;
    buffer<value_type> copy_;
};

/// Multiplies up to `Width` columns from `first_col` on, and returns the next column.
template <architecture Arch, std::size_t Width, matrix Matrix, number Value>
std::size_t multiply_columns(int threads, Value alpha, const Matrix& A, dense_view<const Value> X, Value beta,
                             dense_view<Value> Y, std::size_t first_col) {
    panel<const Value, Width> x(threads, X, first_col, true);
    panel<Value, Width> y(threads, Y, first_col, beta != Value{});
    multiply_panel<Arch, Width>(threads, alpha, A, x.data(), x.stride(), beta, y.data(), y.stride());
    y.write_back();
    return first_col + Width;
}

template <architecture Arch, matrix Matrix, number Value>
void multiply_checked(int threads, Value alpha, const Matrix& A, dense_view<const Value> X, Value beta,
                      dense_view<Value> Y) {
    if (X.rows() != as_size(A.cols()) || Y.rows() != as_size(A.rows()) || X.cols() != Y.cols()) {
        fail<std::invalid_argument>("multiply: X is ", X.rows(), " x ", X.cols(), " and Y is ", Y.rows(),
                                    " x ", Y.cols(), ", but A is ", A.rows(), " x ", A.cols());
    }
    if (overlap(X, Y)) {
        fail<std::invalid_argument>("multiply: X and Y overlap");
    }
    check_apart("multiply", "Y", Y, A);
    for (std::size_t col = 0; col < X.cols();) {
        const std::size_t left = X.cols() - col;
        col = left > 4   ? multiply_columns<Arch, 8>(threads, alpha, A, X, beta, Y, col)
              : left > 1 ? multiply_columns<Arch, 4>(threads, alpha, A, X, beta, Y, col)
                         : multiply_columns<Arch, 1>(threads, alpha, A, X, beta, Y, col);
    }
}

template <architecture Arch, matrix Matrix, number Value>
void multiply_checked(int threads, Value alpha, const Matrix& A, std::span<const Value> x, Value beta,
                      std::span<Value> y) {
    if (x.size() != as_size(A.cols())) {
        fail<std::invalid_argument>("multiply: x has ", x.size(), " elements, but A is ", A.rows(), " x ",
                                    A.cols());
    }
    if (y.size() != as_size(A.rows())) {
        fail<std::invalid_argument>("multiply: y has ", y.size(), " elements, but A is ", A.rows(), " x ",
                                    A.cols());
    }
    if (overlap(x, y)) {
        fail<std::invalid_argument>("multiply: x and y overlap");
    }
    check_apart("multiply", "y", y, A);
    multiply_panel<Arch, 1>(threads, alpha, A, x.data(), 1, beta, y.data(), 1);
}

template <class X, class Y, class Value>
concept dense_view_pair =
    std::convertible_to<X, dense_view<const Value>> && std::convertible_to<Y, dense_view<Value>>;

/// Two vectors or two dense views, of the matrix's value type.
template <class X, class Y, class Value>
concept dense_pair = (input_vector<X, Value> && output_vector<Y, Value>) || dense_view_pair<X, Y, Value>;

} // namespace detail

/// Computes y = alpha * A * x + beta * y, for two vectors or two dense views.
/// With beta == 0, y may hold anything; with alpha == 0, so may x.
/// Throws std::invalid_argument if a size is wrong, or y overlaps x or A.
template <detail::execution_policy Policy, detail::matrix Matrix,
          detail::factor_for<detail::value_of<Matrix>> Alpha,
          detail::factor_for<detail::value_of<Matrix>> Beta, class X, class Y>
    requires detail::dense_pair<X, Y, detail::value_of<Matrix>>
void multiply(const Policy& policy, Alpha alpha, const Matrix& A, const X& x, Beta beta, Y&& y) {
    using Value = detail::value_of<Matrix>;
    using Arch = typename Policy::arch_type;
    static_assert(detail::is_linked<Arch>, "qs::runtime_arch needs quadsparse_add_dispatch(TARGET) in CMake");
    if constexpr (std::same_as<Arch, runtime_arch>) {
        static_cast<void>(Arch::name());
    }
    const auto a = detail::as_factor<Value>(alpha);
    const auto b = detail::as_factor<Value>(beta);
    if constexpr (detail::dense_view_pair<X, Y, Value>) {
        detail::multiply_checked<Arch>(policy.threads(), a, A, dense_view<const Value>(x), b,
                                       dense_view<Value>(y));
    } else {
        detail::multiply_checked<Arch>(policy.threads(), a, A, std::span<const Value>(detail::span_of(x)), b,
                                       std::span<Value>(detail::span_of(y)));
    }
}

/// The same on one thread.
template <detail::matrix Matrix, detail::factor_for<detail::value_of<Matrix>> Alpha,
          detail::factor_for<detail::value_of<Matrix>> Beta, class X, class Y>
    requires detail::dense_pair<X, Y, detail::value_of<Matrix>>
void multiply(Alpha alpha, const Matrix& A, const X& x, Beta beta, Y&& y) {
    multiply(serial<>{}, alpha, A, x, beta, y);
}

/// Computes y = A * x.
template <detail::execution_policy Policy, detail::matrix Matrix, class X, class Y>
    requires detail::dense_pair<X, Y, detail::value_of<Matrix>>
void multiply(const Policy& policy, const Matrix& A, const X& x, Y&& y) {
    multiply(policy, 1, A, x, 0, y);
}

/// The same on one thread.
template <detail::matrix Matrix, class X, class Y>
    requires detail::dense_pair<X, Y, detail::value_of<Matrix>>
void multiply(const Matrix& A, const X& x, Y&& y) {
    multiply(serial<>{}, 1, A, x, 0, y);
}

} // namespace quadsparse
