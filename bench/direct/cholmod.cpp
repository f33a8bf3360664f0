#include "direct/contender.hpp"

#include <quadsparse/algorithms/structure/extract.hpp>

#include <cholmod.h>
#include <dlfcn.h>

#include <filesystem>

namespace bench {
namespace {

class cholmod_factorisation : public factorisation {
public:
    cholmod_factorisation(const problem& p, int ordering, int method)
        : lower_(quadsparse::to_triangle(p.A, quadsparse::triangle::lower)) {
        cholmod_start(&common_);
        common_.print = 0;
        common_.supernodal = method;
        common_.nmethods = 1;
        common_.method[0].ordering = ordering;
        // By columns, these arrays are the upper triangle, which it takes fastest.
        A_.nrow = A_.ncol = static_cast<std::size_t>(lower_.rows());
        A_.nzmax = lower_.values().size();
        A_.p = const_cast<int*>(lower_.row_offsets().data());
        A_.i = const_cast<int*>(lower_.col_indices().data());
        A_.x = lower_.values().data();
        A_.stype = 1;
        A_.xtype = CHOLMOD_REAL;
        A_.sorted = A_.packed = 1;
    }
    ~cholmod_factorisation() override {
        for (cholmod_dense*& space : spaces_) {
            cholmod_free_dense(&space, &common_);
        }
        cholmod_free_factor(&L_, &common_);
        cholmod_finish(&common_);
    }

    void start() override {
        L_ = cholmod_analyze(&A_, &common_);
        refactor();
    }
    void refactor() override {
        if (cholmod_factorize(&A_, L_, &common_) == 0 || common_.status != CHOLMOD_OK) {
            throw std::runtime_error("CHOLMOD's status " + std::to_string(common_.status));
        }
    }
    void solve(std::span<const double> b, std::span<double> x) override {
        const auto view_of = [&](const double* values) {
            return cholmod_dense{
                A_.nrow, b.size() / A_.nrow, b.size(),      A_.nrow, const_cast<double*>(values),
                nullptr, CHOLMOD_REAL,       CHOLMOD_DOUBLE};
        };
        cholmod_dense B = view_of(b.data());
        cholmod_dense X = view_of(x.data());
        cholmod_dense* result = &X;
        cholmod_solve2(CHOLMOD_A, L_, &B, nullptr, &result, nullptr, spaces_.data(), &spaces_[1], &common_);
    }

private:
    quadsparse::csr_matrix<double> lower_;
    cholmod_common common_{};
    cholmod_sparse A_{};
    cholmod_factor* L_ = nullptr;
    std::array<cholmod_dense*, 2> spaces_{};
};

} // namespace

std::string blas_name() {
    Dl_info blas{};
    dladdr(dlsym(RTLD_DEFAULT, "dgemm_"), &blas);
    return std::filesystem::canonical(blas.dli_fname).filename();
}

void add_cholmod(matrix_class kind, std::vector<direct_contender>& all) {
    if (kind == matrix_class::definite) {
        all.push_back(contender_of<cholmod_factorisation>("CHOLMOD, AMD", CHOLMOD_AMD, CHOLMOD_AUTO));
        all.push_back(contender_of<cholmod_factorisation>("CHOLMOD, METIS", CHOLMOD_METIS, CHOLMOD_AUTO));
    } else if (kind == matrix_class::symmetric) {
        all.push_back(contender_of<cholmod_factorisation>("CHOLMOD LDL", CHOLMOD_AMD, CHOLMOD_SIMPLICIAL));
    }
}

} // namespace bench
