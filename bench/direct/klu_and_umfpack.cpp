#include "direct/contender.hpp"

#include <quadsparse/quadsparse.hpp>

#include <klu.h>
#include <umfpack.h>

namespace bench {
namespace {

struct by_columns {
    explicit by_columns(const problem& p) : transposed(quadsparse::to_csr(quadsparse::transposed(p.A))) {}

    quadsparse::csr_matrix<double> transposed;
    int size = transposed.rows();
    int* offsets = const_cast<int*>(transposed.row_offsets().data());
    int* rows = const_cast<int*>(transposed.col_indices().data());
    double* values = transposed.values().data();
};

class klu_factorisation : public factorisation {
public:
    explicit klu_factorisation(const problem& p) : A_(p) { klu_defaults(&common_); }
    ~klu_factorisation() override {
        klu_free_numeric(&numeric_, &common_);
        klu_free_symbolic(&symbolic_, &common_);
    }

    void start() override {
        symbolic_ = klu_analyze(A_.size, A_.offsets, A_.rows, &common_);
        check();
        numeric_ = klu_factor(A_.offsets, A_.rows, A_.values, symbolic_, &common_);
        check();
    }
    void refactor() override {
        klu_refactor(A_.offsets, A_.rows, A_.values, symbolic_, numeric_, &common_);
        check();
    }
    void solve(std::span<const double> b, std::span<double> x) override {
        std::ranges::copy(b, x.begin());
        klu_solve(symbolic_, numeric_, A_.size, static_cast<int>(b.size()) / A_.size, x.data(), &common_);
    }

private:
    void check() const {
        if (common_.status != KLU_OK) {
            throw std::runtime_error("KLU's status " + std::to_string(common_.status));
        }
    }

    by_columns A_;
    klu_common common_{};
    klu_symbolic* symbolic_ = nullptr;
    klu_numeric* numeric_ = nullptr;
};

class umfpack_factorisation : public factorisation {
public:
    umfpack_factorisation(const problem& p, int ordering, int refinements) : A_(p) {
        umfpack_di_defaults(control_.data());
        control_[UMFPACK_ORDERING] = ordering;
        control_[UMFPACK_IRSTEP] = refinements;
    }
    ~umfpack_factorisation() override {
        umfpack_di_free_numeric(&numeric_);
        umfpack_di_free_symbolic(&symbolic_);
    }

    void start() override {
        check(umfpack_di_symbolic(A_.size, A_.size, A_.offsets, A_.rows, A_.values, &symbolic_,
                                  control_.data(), nullptr));
        refactor();
    }
    void refactor() override {
        umfpack_di_free_numeric(&numeric_);
        check(umfpack_di_numeric(A_.offsets, A_.rows, A_.values, symbolic_, &numeric_, control_.data(),
                                 nullptr));
    }
    void solve(std::span<const double> b, std::span<double> x) override {
        for (std::size_t first = 0; first < b.size(); first += static_cast<std::size_t>(A_.size)) {
            check(umfpack_di_solve(UMFPACK_A, A_.offsets, A_.rows, A_.values, &x[first], &b[first], numeric_,
                                   control_.data(), nullptr));
        }
    }

private:
    static void check(int status) {
        if (status != UMFPACK_OK) {
            throw std::runtime_error("UMFPACK's status " + std::to_string(status));
        }
    }

    by_columns A_;
    std::array<double, UMFPACK_CONTROL> control_{};
    void* symbolic_ = nullptr;
    void* numeric_ = nullptr;
};

} // namespace

void add_klu_and_umfpack(std::vector<direct_contender>& all) {
    all.push_back(contender_of<klu_factorisation>("KLU"));
    all.push_back(contender_of<umfpack_factorisation>("UMFPACK, AMD", UMFPACK_ORDERING_AMD, 0));
    all.push_back(
        contender_of<umfpack_factorisation>("UMFPACK, picked, refined", UMFPACK_ORDERING_CHOLMOD, 2));
}

} // namespace bench
