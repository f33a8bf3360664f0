// Programs that are linked with -ffast-math run with the processor set to treat subnormal numbers as zero.

#include "support/catch.hpp"
#include "support/forms.hpp"

#include <quadsparse/quadsparse.hpp>

#include <cstring>
#include <sstream>

#if defined(__SSE2__)
#include <xmmintrin.h>

namespace {

class flushing_subnormals {
public:
    flushing_subnormals() { _mm_setcsr(before_ | flush_to_zero | denormals_are_zero); }
    flushing_subnormals(const flushing_subnormals&) = delete;
    flushing_subnormals& operator=(const flushing_subnormals&) = delete;
    ~flushing_subnormals() { _mm_setcsr(before_); }

    [[nodiscard]] static bool in_force() {
        const volatile double tiny = 1e-310;
        return tiny == 0;
    }

private:
    static constexpr unsigned flush_to_zero = 0x8000;
    static constexpr unsigned denormals_are_zero = 0x40;
    unsigned before_ = _mm_getcsr();
};

template <class Value>
bool has_bits(const qs::csr_matrix<Value>& A, const std::vector<Value>& values) {
    return A.values().size() == values.size() &&
           std::memcmp(A.values().data(), values.data(), A.values().size_bytes()) == 0;
}

} // namespace

TEST_CASE("subnormal values keep their bits where the processor flushes them", "[convert]") {
    const std::vector<double> tiny{1e-310, 1, -2e-310};
    const qs::csr_matrix<double> A(2, 2, {0, 2, 3}, {0, 1, 0}, tiny);
    const qs::csr_matrix<double> lopsided(2, 2, {0, 1, 2}, {1, 0}, {1e-310, 2e-310});
    const qs::csr_matrix<float> narrow(1, 1, {0, 1}, {0}, {0x1p-140F});
    const flushing_subnormals setting;
    REQUIRE(setting.in_force());

    for (const qs::qcsr_options& options : test::all_options()) {
        CHECK(has_bits(qs::to_csr(qs::to_qcsr(A, options)), tiny));
    }
    CHECK(has_bits(qs::pruned(A), tiny));
    CHECK(has_bits(qs::from_dense(qs::dense_view(tiny.data(), 3, 1, qs::row_major)), tiny));
    CHECK(has_bits(qs::to_value_type<double>(narrow), {0x1p-140}));
    CHECK((lopsided != qs::transposed(lopsided)));

    std::stringstream text;
    CHECK_ERROR(std::invalid_argument, "not symmetric",
                qs::write_matrix_market(text, lopsided, {.symmetry = qs::matrix_symmetry::symmetric}));
    qs::write_matrix_market(text, A);
    CHECK(has_bits(qs::to_csr(qs::read_matrix_market(text)), tiny));

    std::stringstream binary;
    qs::write_quadtree_file(binary, A);
    CHECK_ERROR(qs::parse_error, "cannot hold entry 0", qs::read_quadtree_file<float>(binary));
    CHECK(setting.in_force());
}
#endif
