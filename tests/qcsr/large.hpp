#pragma once

#include "support/products.hpp"

#include <quadsparse/algorithms/structure/access.hpp>

namespace test {

/// For a layout that only a large matrix gets: Q is updatable, and both A and Q hold the sample. It changes
/// their values.
inline void check_large_qcsr(const sample& s, qs::csr_matrix<double>& A, qs::qcsr_matrix<double>& Q) {
    using arch = qs::serial<>::arch_type;
    CHECK(holds(qs::to_csr(Q), s));

    const thread_watch watch;
    reference<double>(s, operation::forward)
        .check([&](int threads, double alpha, auto x, double beta, auto y) {
            multiply_on<arch>(threads, alpha, Q, x, beta, y);
        });
    reference<double>(s, operation::transposed)
        .check([&](int threads, double alpha, auto x, double beta, auto y) {
            multiply_on<arch>(threads, alpha, qs::transposed(Q), x, beta, y);
        });
    reference<double>(s, operation::forward, 2)
        .check([&](int threads, double alpha, auto x, double beta, auto y) {
            multiply_on<arch>(threads, alpha, Q, as_columns<2>(x), beta, as_columns<2>(y));
        });
    CHECK(watch.reached(2));

    std::ranges::reverse(A.values());
    Q.update_values(A);
    CHECK((qs::to_csr(Q) == A));
}

} // namespace test
