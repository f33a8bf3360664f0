#include "qcsr/large.hpp"

namespace {

/// Rows of up to eight entries over 8.4 MB of x. One column in 16 is hot, and those hold `hot_percent` of the
/// entries.
test::sample skewed_graph(unsigned hot_percent, test::values kind) {
    test::sample s{"skewed", 140'000, 1'050'000, {}};
    std::mt19937 engine(1);
    for (std::size_t row = 0; row < s.rows; ++row) {
        const std::size_t stretch = s.cols / 8;
        for (std::size_t first = 0; first < s.cols && row % 50 != 0; first += stretch) {
            const std::size_t drawn = engine() % (stretch - 16);
            const double value =
                kind == test::values::constant ? 0.5 : std::generate_canonical<double, 53>(engine);
            s.entries.push_back(
                {row, first + (engine() % 100 < hot_percent ? drawn / 16 * 16 + 3 : drawn), value});
        }
    }
    return s;
}

std::size_t gathered_entries(const qs::qcsr_matrix<double>& Q) {
    std::size_t entries = 0;
    for (const qs::detail::run& r : qs::detail::qcsr_access::storage(Q).runs) {
        entries += r.gathered ? r.entries : 0;
    }
    return entries;
}

} // namespace

TEST_CASE("a large graph's hot columns are gathered, and every operation still sees the same matrix",
          "[leaves]") {
    const test::sample s = skewed_graph(85, test::values::distinct);
    auto A = test::csr_of(s);
    auto Q = qs::to_qcsr(A, {.updatable = true});
    REQUIRE(4 * gathered_entries(Q) > 3 * s.entries.size());
    CHECK(gathered_entries(qs::to_qcsr(qs::parallel(5), A)) == gathered_entries(Q));
    test::check_large_qcsr(s, A, Q);
}

TEST_CASE("hot columns take a coding too, and columns of even use are not gathered", "[leaves]") {
    const test::sample s = skewed_graph(100, test::values::constant);
    const auto Q = qs::to_qcsr(test::csr_of(s));
    REQUIRE(4 * gathered_entries(Q) > 3 * s.entries.size());
    CHECK(Q.statistics().of(qs::value_coding::constant).entries == Q.nnz());
    test::reference<double>(s, test::operation::forward)
        .check([&](int threads, double alpha, auto x, double beta, auto y) {
            test::multiply_on<qs::serial<>::arch_type>(threads, alpha, Q, x, beta, y);
        });
    CHECK(gathered_entries(qs::to_qcsr(test::csr_of(skewed_graph(0, test::values::constant)))) == 0);
}
