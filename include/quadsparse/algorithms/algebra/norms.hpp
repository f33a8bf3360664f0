#pragma once

#include <quadsparse/algorithms/algebra/reduce.hpp>

#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

namespace quadsparse {

/// Which norm norms() takes of each row or column.
enum class vector_norm : std::uint8_t { one, two, infinity };

/// The largest column sum, the largest row sum, the root of all squares, and the largest entry.
enum class matrix_norm : std::uint8_t { one, infinity, frobenius, max };

namespace detail {

template <any_matrix Matrix>
using norm_of = decltype(magnitude(value_of<Matrix>{}));

/// Unlike std::max, it never drops a NaN.
struct larger {
    template <std::floating_point Real>
    Real operator()(Real a, Real b) const {
        return b > a || std::isnan(b) ? b : a;
    }
};

/// Unlike std::hypot, it keeps a NaN beside an infinity.
struct hypotenuse {
    template <std::floating_point Real>
    Real operator()(Real a, Real b) const {
        return magnitude(std::complex(a, b));
    }
};

/// Sums are in double at least: a long row would exhaust the digits of a float.
template <any_matrix Matrix>
using wide_norm_of = std::common_type_t<norm_of<Matrix>, double>;

template <any_matrix Matrix>
struct norms_job : job<algebra_unit, precompiled_for<Matrix>> {
    static std::vector<wide_norm_of<Matrix>> run(int threads, const Matrix& A, axis along, vector_norm kind) {
        const parallel policy(threads);
        using Real = wide_norm_of<Matrix>;
        const auto size = [](value_of<Matrix> value) { return static_cast<Real>(magnitude(value)); };
        if (kind != vector_norm::two) {
            return kind == vector_norm::one
                       ? quadsparse::reduce(policy, A, along, Real{}, std::plus<>{}, size)
                       : quadsparse::reduce(policy, A, along, Real{}, larger{}, size);
        }
        // A square that underflows counts as the smallest number, so that it shows in the sum.
        using limits = std::numeric_limits<Real>;
        std::vector<Real> roots =
            quadsparse::reduce(policy, A, along, Real{}, std::plus<>{}, [=](value_of<Matrix> value) {
                const Real a = size(value);
                return a == 0 ? a : std::max<>(a * a, (limits::min)());
            });
        for (Real& sum : roots) {
            if (std::isinf(sum) ||
                (sum > 0 && sum < (limits::min)() / limits::epsilon() / limits::epsilon())) {
                return quadsparse::reduce(policy, A, along, Real{}, hypotenuse{}, size);
            }
            sum = std::sqrt(sum);
        }
        return roots;
    }
};

} // namespace detail

/// The norm of each row or column; NaN for one that holds a NaN. That of an integer matrix is a double.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] std::vector<detail::norm_of<Matrix>> norms(const Policy& policy, const Matrix& A, axis along,
                                                         vector_norm kind) {
    std::vector<detail::wide_norm_of<Matrix>> wide =
        detail::function_of<detail::norms_job<Matrix>>()(policy.threads(), A, along, kind);
    if constexpr (std::same_as<detail::norm_of<Matrix>, float>) {
        std::vector<float> rounded(wide.size());
        std::transform(wide.begin(), wide.end(), rounded.begin(),
                       [](double part) { return static_cast<float>(part); });
        return rounded;
    } else {
        return wide;
    }
}

/// The same on one thread.
template <detail::any_matrix Matrix>
[[nodiscard]] std::vector<detail::norm_of<Matrix>> norms(const Matrix& A, axis along, vector_norm kind) {
    return norms(serial<>{}, A, along, kind);
}

/// One norm of the whole matrix.
template <execution_policy Policy, detail::any_matrix Matrix>
[[nodiscard]] detail::norm_of<Matrix> norm(const Policy& policy, const Matrix& A, matrix_norm kind) {
    using Real = detail::wide_norm_of<Matrix>;
    const vector_norm inner = kind == matrix_norm::frobenius ? vector_norm::two
                              : kind == matrix_norm::max     ? vector_norm::infinity
                                                             : vector_norm::one;
    const std::vector<Real> parts = detail::function_of<detail::norms_job<Matrix>>()(
        policy.threads(), A, kind == matrix_norm::one ? per_col : per_row, inner);
    const Real largest = std::accumulate(parts.begin(), parts.end(), Real{}, detail::larger{});
    if (kind != matrix_norm::frobenius || largest == 0 || !std::isfinite(largest)) {
        return static_cast<detail::norm_of<Matrix>>(largest);
    }
    Real squares = 0;
    for (const Real part : parts) {
        squares += (part / largest) * (part / largest);
    }
    return static_cast<detail::norm_of<Matrix>>(largest * std::sqrt(squares));
}

/// The same on one thread.
template <detail::any_matrix Matrix>
[[nodiscard]] detail::norm_of<Matrix> norm(const Matrix& A, matrix_norm kind) {
    return quadsparse::norm(serial<>{}, A, kind);
}

} // namespace quadsparse
