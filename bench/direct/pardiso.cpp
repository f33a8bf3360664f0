#include "direct/contender.hpp"
#include "harness/stopwatch.hpp"

#if defined(BENCH_WITH_MKL)
#include <quadsparse/quadsparse.hpp>

#include <mkl_pardiso.h>
#include <mkl_service.h>

namespace bench {
namespace {

/// PARDISO wants every diagonal entry of a symmetric matrix stored.
quadsparse::csr_matrix<double> upper_with_diagonal(const quadsparse::csr_matrix<double>& A) {
    auto upper = quadsparse::to_coo(quadsparse::to_triangle(A, quadsparse::triangle::upper));
    for (int row = 0; row < A.rows(); ++row) {
        upper.add(row, row, 0.0);
    }
    return quadsparse::to_csr(upper);
}

class pardiso_factor : public factorisation {
public:
    pardiso_factor(const problem& p, matrix_class kind, MKL_INT ordering, bool matches)
        : A_(kind == matrix_class::general ? p.A : upper_with_diagonal(p.A)),
          type_(kind == matrix_class::definite    ? 2
                : kind == matrix_class::symmetric ? -2
                                                  : 11) {
        pardisoinit(static_cast<void*>(handle_.data()), &type_, settings_.data());
        settings_[10] = settings_[12] = matches ? 1 : 0; // scaling and matching
        settings_[1] = ordering;
        settings_[7] = 0;  // refinement only after it has perturbed a pivot
        settings_[34] = 1; // indices from 0
    }
    ~pardiso_factor() override { static_cast<void>(call(-1)); }

    void start() override { check(call(12)); }
    void refactor() override { check(call(22)); }
    void solve(std::span<const double> b, std::span<double> x) override {
        check(call(33, static_cast<MKL_INT>(b.size()) / A_.rows(), const_cast<double*>(b.data()), x.data()));
    }

    /// Returns the complement by rows.
    std::vector<double> schur_complement(const std::vector<int>& kept) {
        std::vector<MKL_INT> marks(static_cast<std::size_t>(A_.rows()));
        std::ranges::for_each(kept, [&](int row) { marks[static_cast<std::size_t>(row)] = 1; });
        std::vector<double> S(kept.size() * kept.size());
        settings_[35] = 1;
        check(call(12, 1, nullptr, S.data(), marks.data()));
        return S;
    }

private:
    static void check(MKL_INT error) {
        if (error != 0) {
            throw std::runtime_error("PARDISO's error " + std::to_string(error));
        }
    }

    MKL_INT call(MKL_INT phase, MKL_INT vectors = 1, double* b = nullptr, double* x = nullptr,
                 MKL_INT* marks = nullptr) {
        const MKL_INT one = 1;
        const MKL_INT silent = 0;
        const MKL_INT rows = A_.rows();
        MKL_INT error = 0;
        pardiso(static_cast<void*>(handle_.data()), &one, &one, &type_, &phase, &rows, A_.values().data(),
                A_.row_offsets().data(), A_.col_indices().data(), marks, &vectors, settings_.data(), &silent,
                b, x, &error);
        return error;
    }

    quadsparse::csr_matrix<double> A_;
    MKL_INT type_;
    std::array<void*, 64> handle_{};
    std::array<MKL_INT, 64> settings_{};
};

} // namespace
} // namespace bench
#endif

void bench::add_pardiso([[maybe_unused]] matrix_class kind,
                        [[maybe_unused]] std::vector<direct_contender>& all) {
#if defined(BENCH_WITH_MKL)
    mkl_set_num_threads(1);
    if (kind != matrix_class::general) {
        all.push_back(contender_of<pardiso_factor>("PARDISO, minimum degree", kind, 0, false));
        all.push_back(contender_of<pardiso_factor>("PARDISO, METIS", kind, 2, false));
    }
    if (kind != matrix_class::definite) {
        all.push_back(contender_of<pardiso_factor>("PARDISO, matched, degree", kind, 0, true));
        all.push_back(contender_of<pardiso_factor>("PARDISO, matched, METIS", kind, 2, true));
    }
#endif
}

void bench::add_pardiso([[maybe_unused]] matrix_class kind,
                        [[maybe_unused]] std::vector<schur_contender>& all) {
#if defined(BENCH_WITH_MKL)
    mkl_set_num_threads(1);
    for (const MKL_INT ordering : {0, 2}) {
        all.push_back({ordering == 0 ? "PARDISO, minimum degree" : "PARDISO, METIS",
                       [=](const problem& p, const std::vector<int>& kept, std::vector<double>& sums) {
                           pardiso_factor F(p, kind, ordering, /*matches=*/false);
                           const stopwatch clock;
                           const std::vector<double> S = F.schur_complement(kept);
                           const double seconds = clock.seconds();
                           sums = dense_row_sums(S, kept.size(), /*is_lower=*/false);
                           return seconds;
                       }});
    }
#endif
}
