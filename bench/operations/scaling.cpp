// What would limit many cores, counted on a machine that has few.

#include "harness/jobs.hpp"

#include <quadsparse/convert/to_qcsr.hpp>

#include <cstdio>

namespace bench {
namespace {

namespace qs = quadsparse;

/// The work of a product over that of the thread with the most.
double bound_for(const qs::qcsr_matrix<double>& Q, int threads) {
    using namespace qs::detail;
    const auto& storage = qcsr_access::storage(Q);
    const auto work_before = storage.work_before_band();
    const std::size_t bands = storage.bands.size();
    const std::size_t parts = parts_for(threads, bands, work_before);
    std::size_t longest = 1;
    for (std::size_t part = 0; part < parts; ++part) {
        longest = std::max(longest, work_before(part_start(part + 1, parts, bands, work_before)) -
                                        work_before(part_start(part, parts, bands, work_before)));
    }
    return static_cast<double>(work_before(bands)) / static_cast<double>(longest);
}

void print_bounds(const any_matrix& matrix, int /*threads*/, contest& /*peers*/, outcome& result) {
    if (const auto* const A = std::get_if<qs::csr_matrix<double>>(&matrix)) {
        const auto Q = qs::to_qcsr(*A, {.symmetry = qs::symmetric_storage::both_triangles});
        std::printf("%s: bound on 16 threads %.1f, on 64 %.1f\n", result.matrix.c_str(), bound_for(Q, 16),
                    bound_for(Q, 64));
    }
}

const job_registration registration{{"scaling", "bounds on the speed-up of many cores", print_bounds}};

} // namespace
} // namespace bench
