#pragma once

#include <quadsparse/core/aliasing.hpp>
#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/dense_view.hpp>

namespace quadsparse::detail {

template <class Element>
void check_fits(const char* caller, const char* name, std::span<Element> v, std::size_t length,
                std::size_t rows, std::size_t cols) {
    if (v.size() != length) {
        fail<std::invalid_argument>(caller, ": ", name, " has ", v.size(), " elements, but A is ", rows,
                                    " x ", cols);
    }
}

/// `output` is the name of y in messages.
template <any_matrix Matrix, number Value>
void check_operands(const char* caller, const char* output, const Matrix& A, std::span<const Value> x,
                    std::span<Value> y) {
    check_fits(caller, "x", x, as_size(A.cols()), as_size(A.rows()), as_size(A.cols()));
    check_fits(caller, output, y, as_size(A.rows()), as_size(A.rows()), as_size(A.cols()));
    if (overlap(x, y)) {
        fail<std::invalid_argument>(caller, ": x and ", output, " overlap");
    }
    check_apart(caller, output, y, A);
}

template <any_matrix Matrix, number Value>
void check_operands(const char* caller, const char* output, const Matrix& A, dense_view<const Value> X,
                    dense_view<Value> Y) {
    const std::array<char, 2> capital{static_cast<char>(*output - 'a' + 'A')};
    if (X.rows() != as_size(A.cols()) || Y.rows() != as_size(A.rows()) || X.cols() != Y.cols()) {
        fail<std::invalid_argument>(caller, ": X is ", X.rows(), " x ", X.cols(), " and ", capital.data(),
                                    " is ", Y.rows(), " x ", Y.cols(), ", but A is ", A.rows(), " x ",
                                    A.cols());
    }
    if (overlap(X, Y)) {
        fail<std::invalid_argument>(caller, ": X and ", capital.data(), " overlap");
    }
    check_apart(caller, capital.data(), Y, A);
}

} // namespace quadsparse::detail
