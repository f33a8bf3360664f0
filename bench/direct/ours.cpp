#include "direct/contender.hpp"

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
    ours(const problem& p, int threads) : A_(p.A), policy_(threads) {}

    void start() override { F_ = Factor(policy_, A_); }
    void refactor() override { F_.update_values(A_); }
    void solve(std::span<const double> b, std::span<double> x) override {
        const std::size_t count = b.size() / static_cast<std::size_t>(A_.rows());
        F_.solve(qs::dense_view(b.data(), A_.rows(), count, qs::col_major),
                 qs::dense_view(x.data(), A_.rows(), count, qs::col_major));
    }

private:
    const qs::csr_matrix<double>& A_;
    qs::parallel<> policy_;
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
    const qs::detail::symbolic_factor& analysis = qs::detail::factor_access::engine(F).analysis;
    return qs::detail::join(F.nnz(), " entries in L, stored as ", analysis.layout.values);
}

} // namespace bench
