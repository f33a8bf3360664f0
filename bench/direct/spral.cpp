#include "direct/contender.hpp"

#if defined(BENCH_WITH_SPRAL)
#include <quadsparse/algorithms/structure/extract.hpp>

#include <spral_ssids.h>

namespace bench {
namespace {

/// SSIDS, in METIS's order. It needs OMP_CANCELLATION=true.
class spral_factor : public factorisation {
public:
    spral_factor(const problem& p, bool is_definite, bool matches)
        : upper_(quadsparse::to_triangle(p.A, quadsparse::triangle::upper)), is_definite_(is_definite) {
        spral_ssids_default_options(&options_);
        options_.print_level = -1;
        options_.use_gpu = false;
        options_.ordering = matches ? 2 : 1;
        options_.scaling = matches ? 3 : 0; // that of the ordering's matching
    }
    ~spral_factor() override { spral_ssids_free(&analysis_, &factor_); }

    void start() override {
        spral_ssids_analyse_ptr32(/*check=*/false, upper_.rows(), nullptr, upper_.row_offsets().data(),
                                  upper_.col_indices().data(), upper_.values().data(), &analysis_, &options_,
                                  &result_);
        check();
        refactor();
    }
    void refactor() override {
        spral_ssids_factor_ptr32(is_definite_, upper_.row_offsets().data(), upper_.col_indices().data(),
                                 upper_.values().data(), nullptr, analysis_, &factor_, &options_, &result_);
        check();
    }
    void solve(std::span<const double> b, std::span<double> x) override {
        std::ranges::copy(b, x.begin());
        spral_ssids_solve(0, static_cast<int>(b.size()) / upper_.rows(), x.data(), upper_.rows(), analysis_,
                          factor_, &options_, &result_);
    }

private:
    void check() const {
        if (result_.flag < 0) {
            throw std::runtime_error("SPRAL's error " + std::to_string(result_.flag));
        }
    }

    /// By columns, it is the lower triangle.
    quadsparse::csr_matrix<double> upper_;
    bool is_definite_;
    spral_ssids_options options_{};
    spral_ssids_inform result_{};
    void* analysis_ = nullptr;
    void* factor_ = nullptr;
};

} // namespace
} // namespace bench
#endif

void bench::add_spral([[maybe_unused]] matrix_class kind,
                      [[maybe_unused]] std::vector<direct_contender>& all) {
#if defined(BENCH_WITH_SPRAL)
    if (kind != matrix_class::general) {
        all.push_back(contender_of<spral_factor>("SPRAL", kind == matrix_class::definite, false));
    }
    if (kind == matrix_class::symmetric) {
        all.push_back(contender_of<spral_factor>("SPRAL, matched", false, true));
    }
#endif
}
