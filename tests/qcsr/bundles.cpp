#include "qcsr/large.hpp"

namespace {

/// Diagonals with 17 MiB of values. Some come and go, so the tiles of a bundle differ in length; the farthest
/// cut each band into several leaves.
test::sample large_diagonals(test::values kind) {
    test::sample s{"diagonals", 330'001, 330'001, {}};
    std::mt19937 engine(1);
    for (std::size_t row = 0; row < s.rows; ++row) {
        for (const int offset : {-70'000, -300, -41, -1, 0, 1, 17, 300, 70'000}) {
            const std::size_t col = row + static_cast<std::size_t>(offset);
            const bool in_gap = (offset == -41 && row / 8 % 5 < 2) || (offset == 17 && row / 8 % 7 == 3) ||
                                (offset == 1 && row % 203 == 0);
            if (col < s.cols && !in_gap) {
                const double value = kind == test::values::float_exact
                                         ? static_cast<double>(engine() % 100'000 + 1)
                                         : std::generate_canonical<double, 53>(engine);
                s.entries.push_back({row, col, value});
            }
        }
    }
    return s;
}

std::size_t bundled_entries(const qs::qcsr_matrix<double>& Q) {
    std::size_t entries = 0;
    for (const qs::detail::run& r : qs::detail::qcsr_access::storage(Q).runs) {
        entries += r.shape > 0 && qs::detail::run_shapes[r.shape - 1U].bundled_if_large ? r.entries : 0;
    }
    return entries;
}

} // namespace

TEST_CASE("a large matrix's diagonals are bundled, and every operation still sees the same matrix",
          "[leaves]") {
    const test::sample s = large_diagonals(test::values::distinct);
    auto A = test::csr_of(s);
    auto Q = qs::to_qcsr(A, {.updatable = true});
    REQUIRE(10 * bundled_entries(Q) > 9 * s.entries.size());
    CHECK(bundled_entries(qs::to_qcsr(qs::parallel(5), A)) == bundled_entries(Q));
    test::check_large_qcsr(s, A, Q);
}

TEST_CASE("diagonals are not bundled if they take a coding, or fit a cache", "[leaves]") {
    const auto Q = qs::to_qcsr(test::csr_of(large_diagonals(test::values::float_exact)));
    CHECK(10 * Q.statistics().of(qs::value_coding::narrow).entries > 9 * Q.nnz());
    CHECK(bundled_entries(Q) == 0);
    CHECK(bundled_entries(qs::to_qcsr(test::csr_of(test::grid(100, test::values::distinct)))) == 0);
}
