#pragma once

// Dense algebra in long double, as a reference.

#include "direct/factors.hpp"

namespace test {

using dense_rows = std::vector<std::vector<exact>>;

template <class Value>
dense_rows dense_of(const qs::csr_matrix<Value>& A) {
    dense_rows rows(static_cast<std::size_t>(A.rows()),
                    std::vector<exact>(static_cast<std::size_t>(A.cols())));
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const auto [cols, values] = A.row(row);
        CHECK(std::ranges::adjacent_find(cols, std::greater_equal<>{}) == cols.end());
        for (std::size_t k = 0; k < cols.size(); ++k) {
            rows[row][static_cast<std::size_t>(cols[k])] = as_exact(values[k]);
        }
    }
    return rows;
}

inline dense_rows in_order(const dense_rows& A, const std::vector<int>& order) {
    dense_rows result(order.size());
    for (std::size_t k = 0; k < order.size(); ++k) {
        for (const int col : order) {
            result[k].push_back(A[static_cast<std::size_t>(order[k])][static_cast<std::size_t>(col)]);
        }
    }
    return result;
}

/// The largest difference, over the largest entry of `expected`.
inline double dense_difference(const dense_rows& found, const dense_rows& expected) {
    REQUIRE(found.size() == expected.size());
    long double error = 0;
    long double largest = 0;
    for (std::size_t row = 0; row < found.size(); ++row) {
        for (std::size_t col = 0; col < found[row].size(); ++col) {
            const long double own = std::norm(found[row][col] - expected[row][col]);
            error = own <= error ? error : std::isnan(own) ? HUGE_VALL : own;
            largest = std::max(largest, std::norm(expected[row][col]));
        }
    }
    return error == 0 ? 0 : static_cast<double>(std::sqrt(error / largest));
}

template <class Value>
constexpr double epsilon = static_cast<double>(std::numeric_limits<decltype(std::abs(Value{}))>::epsilon());

} // namespace test

#if defined(TEST_SUBSET)
#define FACTOR_TYPES double
#else
#define FACTOR_TYPES double, float, std::complex<double>, std::complex<float>
#endif
