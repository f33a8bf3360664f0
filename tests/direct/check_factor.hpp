#pragma once

#include "direct/dense_reference.hpp"

#include <quadsparse/solvers/cholesky.hpp>
#include <quadsparse/solvers/ldl.hpp>
#include <quadsparse/solvers/lu.hpp>

namespace test {

template <class Value>
constexpr double stable =
    300 * static_cast<double>(std::numeric_limits<decltype(std::abs(Value{}))>::epsilon());

/// Checks one vector, a block and the determinant.
template <class Factor, class Value = typename Factor::value_type>
void check_factor(const Factor& F, const sample& s) {
    const std::vector<Value> b = random_values<Value>(s.rows);
    CHECK(backward_error(s, b, solution(F, b)) < stable<Value>);
    std::vector<Value> X = random_values<Value>(s.rows * 35, 2);
    std::ranges::copy(b, &X[s.rows * 33]);
    const qs::dense_view columns(X.data(), s.rows, 35, qs::col_major);
    F.solve(columns, columns);
    CHECK(backward_error(s, b, {&X[s.rows * 33], &X[s.rows * 34]}) < stable<Value>);
    if (s.rows < 50) {
        const exact found =
            as_exact(F.determinant_sign()) * std::exp(static_cast<long double>(F.log_determinant()));
        CHECK(std::abs(found / dense_determinant(dense_rows_of<Value>(s)) - 1.0L) <
              std::sqrt(static_cast<long double>(stable<Value>)));
    }
}

bool has_fronts(const auto& F) {
    return qs::detail::factor_access::engine(F).has_fronts();
}

} // namespace test

#if defined(TEST_SUBSET)
#define VALUE_TYPES double
#else
#define VALUE_TYPES double, float, std::complex<double>, std::complex<float>
#endif
