#pragma once

#include "direct/factors.hpp"

namespace test {

using dense_rows = std::vector<std::vector<exact>>;

template <class Value>
dense_rows dense_rows_of(const sample& s) {
    dense_rows rows(s.rows, std::vector<exact>(s.rows));
    for (const entry& e : s.entries) {
        rows[e.row][e.col] += as_exact(value_as<Value>(e.value));
    }
    return rows;
}

/// By Gaussian elimination with row exchanges.
inline exact dense_determinant(dense_rows rows) {
    exact product = 1;
    for (std::size_t step = 0; step < rows.size() && product != exact{}; ++step) {
        for (std::size_t i = step + 1; i < rows.size(); ++i) {
            if (std::norm(rows[i][step]) > std::norm(rows[step][step])) {
                std::swap(rows[i], rows[step]);
                product = -product;
            }
        }
        product *= rows[step][step];
        for (std::size_t i = step + 1; i < rows.size() && product != exact{}; ++i) {
            const exact factor = rows[i][step] / rows[step][step];
            for (std::size_t j = step; j < rows.size(); ++j) {
                rows[i][j] -= factor * rows[step][j];
            }
        }
    }
    return product;
}

/// Of the real part of a symmetric sample, by Jacobi's rotations.
inline std::vector<double> dense_eigenvalues(const sample& s) {
    const std::size_t n = s.rows;
    std::vector<double> a(n * n);
    for (const entry& e : s.entries) {
        a[e.row * n + e.col] += e.value.real();
    }
    for (std::size_t k = 0; k < 12 * n * n; ++k) {
        const std::size_t p = k / n % n;
        const std::size_t q = k % n;
        if (p < q && a[p * n + q] != 0) {
            const double angle = std::atan(2 * a[p * n + q] / (a[p * n + p] - a[q * n + q])) / 2;
            const double c = std::cos(angle);
            const double t = std::sin(angle);
            for (const auto& [along, across] : {std::pair{n, std::size_t{1}}, std::pair{std::size_t{1}, n}}) {
                for (std::size_t i = 0; i < n; ++i) {
                    double& x = a[i * along + p * across];
                    double& y = a[i * along + q * across];
                    const double old = std::exchange(x, c * x + t * y);
                    y = c * y - t * old;
                }
            }
        }
    }
    std::vector<double> eigenvalues(n);
    for (std::size_t i = 0; i < n; ++i) {
        eigenvalues[i] = a[i * n + i];
    }
    return eigenvalues;
}

/// The largest |b - A x| / (|A's row| max |x| + |b|).
template <class Value>
double backward_error(const sample& s, const std::vector<Value>& b, const std::vector<Value>& x) {
    std::vector<exact> left(b.size());
    std::vector<long double> terms(b.size());
    long double largest = 0;
    for (std::size_t row = 0; row < b.size(); ++row) {
        terms[row] = std::abs(left[row] = as_exact(b[row]));
        largest = std::max(largest, std::abs(as_exact(x[row])));
    }
    for (const entry& e : s.entries) {
        left[e.row] -= as_exact(value_as<Value>(e.value)) * as_exact(x[e.col]);
        terms[e.row] += std::abs(as_exact(value_as<Value>(e.value))) * largest;
    }
    long double worst = 0;
    for (std::size_t row = 0; row < b.size(); ++row) {
        const long double own = left[row] == exact{} ? 0 : std::abs(left[row]) / terms[row];
        worst = own <= worst ? worst : std::isnan(own) ? HUGE_VALL : own;
    }
    return static_cast<double>(worst);
}

} // namespace test
