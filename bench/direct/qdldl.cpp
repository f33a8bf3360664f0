#include "direct/contender.hpp"

#if defined(BENCH_WITH_QDLDL)
#include <quadsparse/quadsparse.hpp>

#include <amd.h>
#include <qdldl/qdldl.h>

namespace bench {
namespace {

/// In AMD's order, as OSQP uses it. New values are already in that order.
class qdldl_factor : public factorisation {
public:
    explicit qdldl_factor(const problem& p) : A_(p.A), rows_(p.b.size()) {}

    void start() override {
        order_.resize(rows_);
        amd_order(A_.rows(), A_.row_offsets().data(), A_.col_indices().data(), order_.data(), nullptr,
                  nullptr);
        const auto lower =
            quadsparse::to_triangle(quadsparse::permuted(A_, order_), quadsparse::triangle::lower);
        offsets_.assign(lower.row_offsets().begin(), lower.row_offsets().end());
        indices_.assign(lower.col_indices().begin(), lower.col_indices().end());
        values_.assign(lower.values().begin(), lower.values().end());
        for (std::vector<QDLDL_int>* const own : {&counts_, &tree_, &factor_offsets_}) {
            own->resize(rows_ + 1);
        }
        for (std::vector<double>* const own : {&pivots_, &inverses_, &work_}) {
            own->resize(rows_);
        }
        index_work_.resize(3 * rows_);
        marks_.resize(rows_);
        const QDLDL_int entries = QDLDL_etree(A_.rows(), offsets_.data(), indices_.data(), index_work_.data(),
                                              counts_.data(), tree_.data());
        if (entries < 0) {
            throw std::runtime_error("a column is empty");
        }
        factor_indices_.resize(static_cast<std::size_t>(entries));
        factor_.resize(factor_indices_.size());
        refactor();
    }

    void refactor() override {
        if (QDLDL_factor(A_.rows(), offsets_.data(), indices_.data(), values_.data(), factor_offsets_.data(),
                         factor_indices_.data(), factor_.data(), pivots_.data(), inverses_.data(),
                         counts_.data(), tree_.data(), marks_.data(), index_work_.data(), work_.data()) < 0) {
            throw std::runtime_error("a pivot is zero");
        }
    }

    void solve(std::span<const double> b, std::span<double> x) override {
        for (std::size_t first = 0; first < b.size(); first += rows_) {
            for (std::size_t k = 0; k < rows_; ++k) {
                work_[k] = b[first + static_cast<std::size_t>(order_[k])];
            }
            QDLDL_solve(A_.rows(), factor_offsets_.data(), factor_indices_.data(), factor_.data(),
                        inverses_.data(), work_.data());
            for (std::size_t k = 0; k < rows_; ++k) {
                x[first + static_cast<std::size_t>(order_[k])] = work_[k];
            }
        }
    }

private:
    const quadsparse::csr_matrix<double>& A_;
    std::size_t rows_;
    std::vector<int> order_;
    std::vector<QDLDL_int> offsets_, indices_, counts_, tree_, factor_offsets_, factor_indices_, index_work_;
    std::vector<double> values_, factor_, pivots_, inverses_, work_;
    std::vector<QDLDL_bool> marks_;
};

} // namespace
} // namespace bench
#endif

void bench::add_qdldl([[maybe_unused]] std::vector<direct_contender>& all) {
#if defined(BENCH_WITH_QDLDL)
    all.push_back(contender_of<qdldl_factor>("QDLDL, AMD"));
#endif
}
