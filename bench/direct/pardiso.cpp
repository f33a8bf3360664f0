#include "direct/contender.hpp"

#if defined(BENCH_WITH_MKL)
#include <quadsparse/algorithms/structure/extract.hpp>

#include <mkl_pardiso.h>
#include <mkl_service.h>

namespace bench {
namespace {

class pardiso_factor : public factorisation {
public:
    pardiso_factor(const problem& p, MKL_INT ordering)
        : upper_(quadsparse::to_triangle(p.A, quadsparse::triangle::upper)) {
        pardisoinit(handle_.data(), &positive_definite, settings_.data());
        settings_[1] = ordering;
        settings_[7] = 0;  // no refinement
        settings_[34] = 1; // indices from 0
    }
    ~pardiso_factor() override { static_cast<void>(call(-1)); }

    void start() override { check(call(12)); }
    void refactor() override { check(call(22)); }
    void solve(std::span<const double> b, std::span<double> x) override {
        check(call(33, static_cast<MKL_INT>(b.size()) / upper_.rows(), const_cast<double*>(b.data()),
                   x.data()));
    }

private:
    static constexpr MKL_INT positive_definite = 2;

    static void check(MKL_INT error) {
        if (error != 0) {
            throw std::runtime_error("PARDISO's error " + std::to_string(error));
        }
    }

    MKL_INT call(MKL_INT phase, MKL_INT vectors = 1, double* b = nullptr, double* x = nullptr) {
        const MKL_INT one = 1;
        const MKL_INT silent = 0;
        const MKL_INT rows = upper_.rows();
        MKL_INT error = 0;
        pardiso(static_cast<void*>(handle_.data()), &one, &one, &positive_definite, &phase, &rows,
                upper_.values().data(), upper_.row_offsets().data(), upper_.col_indices().data(), nullptr,
                &vectors, settings_.data(), &silent, b, x, &error);
        return error;
    }

    quadsparse::csr_matrix<double> upper_;
    std::array<void*, 64> handle_{};
    std::array<MKL_INT, 64> settings_{};
};

} // namespace
} // namespace bench
#endif

void bench::add_pardiso([[maybe_unused]] std::vector<direct_contender>& all) {
#if defined(BENCH_WITH_MKL)
    mkl_set_num_threads(1);
    all.push_back(contender_of<pardiso_factor>("PARDISO, minimum degree", 0));
    all.push_back(contender_of<pardiso_factor>("PARDISO, METIS", 2));
#endif
}
