#pragma once

#include "direct/dense_reference.hpp"
#include "support/threads.hpp"

#include <quadsparse/spectral/spectral.hpp>

#if defined(TEST_SUBSET)
#define SPECTRAL_TYPES double
#else
#define SPECTRAL_TYPES double, std::complex<float>
#endif

namespace test {

using wide_vector = std::vector<std::complex<double>>;

/// What an answer of this type is held to.
template <class Value>
constexpr double spectral_error = sizeof(std::real(Value{})) == sizeof(float) ? 1e-3 : 1e-7;

/// A x or A^H x, with A's values rounded to x's type.
template <class Value>
wide_vector image_of(const sample& s, std::span<const Value> x, bool adjoint = false) {
    wide_vector y(adjoint ? s.cols : s.rows);
    for (const entry& e : s.entries) {
        const auto value = static_cast<std::complex<double>>(value_as<Value>(e.value));
        y[adjoint ? e.col : e.row] += (adjoint ? std::conj(value) : value) *
                                      static_cast<std::complex<double>>(x[adjoint ? e.row : e.col]);
    }
    return y;
}

/// |a - factor b|
template <class Vector>
double distance_of(const wide_vector& a, double factor, const Vector& b) {
    double squares = 0;
    for (std::size_t k = 0; k < a.size(); ++k) {
        squares += std::norm(a[k] - factor * static_cast<std::complex<double>>(b[k]));
    }
    return std::sqrt(squares);
}

inline std::vector<exact> exactly(const std::vector<double>& values) {
    return {values.begin(), values.end()};
}

inline sample diagonal_sample(const std::vector<double>& values) {
    sample s{"diagonal", values.size(), values.size(), {}};
    for (std::size_t k = 0; k < values.size(); ++k) {
        s.entries.push_back({k, k, values[k]});
    }
    return s;
}

/// The largest entry of V^H M V - I.
template <class Value>
double orthogonality_error(qs::dense_view<const Value> V, const sample& M) {
    double worst = 0;
    for (std::size_t j = 0; j < V.cols(); ++j) {
        const wide_vector image = image_of<Value>(M, {&V(0, j), V.rows()});
        for (std::size_t i = 0; i <= j; ++i) {
            std::complex<double> sum = i == j ? -1 : 0;
            for (std::size_t row = 0; row < V.rows(); ++row) {
                sum += std::conj(static_cast<std::complex<double>>(V(row, i))) * image[row];
            }
            worst = std::abs(sum) <= worst ? worst : std::abs(sum);
        }
    }
    return worst;
}

inline sample identity_sample(std::size_t rows) {
    return diagonal_sample(std::vector<double>(rows, 1));
}

/// Of a Hermitian sample in this type, rising. Its real form [Re -Im; Im Re] has each twice.
template <class Value>
std::vector<double> hermitian_eigenvalues(const sample& s) {
    constexpr std::size_t copies = std::floating_point<Value> ? 1 : 2;
    sample real{"real form", copies * s.rows, copies * s.rows, {}};
    for (const entry& e : s.entries) {
        const auto value = static_cast<std::complex<double>>(value_as<Value>(e.value));
        for (std::size_t k = 0; k < copies * copies; ++k) {
            real.entries.push_back({e.row + k / 2 * s.rows, e.col + k % 2 * s.rows,
                                    k == 1   ? -value.imag()
                                    : k == 2 ? value.imag()
                                             : value.real()});
        }
    }
    std::vector<double> all = dense_eigenvalues(real);
    std::ranges::sort(all);
    std::vector<double> once(s.rows);
    for (std::size_t k = 0; k < s.rows; ++k) {
        once[k] = all[copies * k];
    }
    return once;
}

template <class Value>
qs::matrix_free<Value> operator_of(const qs::csr_matrix<Value>& A) {
    return {A.rows(), A.cols(), [&A](std::span<const Value> x, std::span<Value> y) { qs::multiply(A, x, y); },
            [&A](std::span<const Value> x, std::span<Value> y) { qs::multiply(qs::adjoint(A), x, y); }};
}

} // namespace test
