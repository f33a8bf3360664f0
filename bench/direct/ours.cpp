#include "direct/contender.hpp"

#include <quadsparse/quadsparse.hpp>
#include <quadsparse/solvers/cholesky.hpp>
#include <quadsparse/solvers/conjugate_gradients.hpp>
#include <quadsparse/solvers/ldl.hpp>
#include <quadsparse/solvers/lu.hpp>

namespace bench {
namespace {

namespace qs = quadsparse;

template <class Factor>
class ours : public factorisation {
public:
    ours(const problem& p, int threads, bool fixes_signs = false) : A_(p.A), policy_(threads) {
        for (const double entry : fixes_signs ? qs::diagonal(A_) : std::vector<double>()) {
            options_.pivot_signs.items.push_back(entry > 0 ? 1 : -1);
        }
    }

    void start() override { F_ = Factor(policy_, A_, options_); }
    void refactor() override { F_.update_values(A_); }
    void solve(std::span<const double> b, std::span<double> x) override {
        const std::size_t count = b.size() / static_cast<std::size_t>(A_.rows());
        F_.solve(qs::dense_view(b.data(), A_.rows(), count, qs::col_major),
                 qs::dense_view(x.data(), A_.rows(), count, qs::col_major));
    }

private:
    const qs::csr_matrix<double>& A_;
    qs::parallel<> policy_;
    qs::direct_options options_;
    Factor F_;
};

} // namespace

direct_contender our_factor(matrix_class kind, int threads) {
    const std::string name =
        threads == 1 ? "quadsparse" : "quadsparse, " + std::to_string(threads) + " threads";
    return kind == matrix_class::definite    ? contender_of<ours<qs::cholesky<double>>>(name, threads)
           : kind == matrix_class::symmetric ? contender_of<ours<qs::ldl<double>>>(name, threads)
                                             : contender_of<ours<qs::lu<double>>>(name, threads);
}

direct_contender our_signed_factor() {
    return contender_of<ours<qs::ldl<double>>>("quadsparse, pivot_signs", 1, /*fixes_signs=*/true);
}

void regularise(problem& p) {
    const std::vector<double> diagonal = qs::diagonal(p.A);
    const auto first = std::ranges::find_if(diagonal, [](double entry) { return entry != 0; });
    const double sign = first != diagonal.end() && *first < 0 ? -1 : 1;
    const auto unknowns = diagonal.rend() - std::find_if(diagonal.rbegin(), diagonal.rend(),
                                                         [=](double entry) { return sign * entry > 0; });
    qs::coo_matrix<double> whole = qs::to_coo(p.A);
    for (std::size_t row = 0; row < diagonal.size(); ++row) {
        if (diagonal[row] == 0) {
            whole.add(row, row, (std::cmp_less(row, unknowns) ? sign : -sign) * 1e-8);
        }
    }
    p.A = qs::to_csr(whole);
}

matrix_class class_of(const problem& p) {
    if (!p.symmetric) {
        return matrix_class::general;
    }
    // A matrix with a larger factor counts as definite if conjugate gradients solves it.
    constexpr std::int64_t most_bytes = 400'000'000;
    try {
        const qs::cholesky F(p.A, {.max_bytes = most_bytes});
        return matrix_class::definite;
    } catch (const qs::factor_error&) {
        return matrix_class::symmetric;
    } catch (const std::bad_alloc&) {
        std::vector<double> x(p.b.size());
        return qs::conjugate_gradients(p.A, p.b, x).converged ? matrix_class::definite
                                                              : matrix_class::symmetric;
    }
}

std::string describe_our_factor(const problem& p) {
    const auto F = qs::detail::factor_access::analysed<qs::cholesky<double>>(qs::serial{}, p.A, {});
    return qs::detail::join(F.nnz(), " entries in L");
}

} // namespace bench
