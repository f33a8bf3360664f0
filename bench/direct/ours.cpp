#include "direct/contender.hpp"

#include <quadsparse/solvers/cholesky.hpp>
#include <quadsparse/solvers/conjugate_gradients.hpp>
#include <quadsparse/solvers/ldl.hpp>
#include <quadsparse/solvers/lu.hpp>

#include <sstream>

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

/// Plays the factorisation through on so many threads, with estimated work and no cost of waiting. Returns
/// when it ends.
double time_on(const qs::detail::factor_layout& layout, int threads) {
    using namespace qs::detail;
    const auto work_of = [&](std::size_t s, interval rows) {
        const supernode& own = layout.supernodes[s];
        const node_index* const listed = layout.rows_of(own);
        const std::size_t last = as_size(listed[std::min(rows.last, own.height) - 1]) + 1;
        double work = static_cast<double>(rows.size()) * own.width * (own.width / 2.0 + 16);
        for (const auto [from, first] : layout.updates_of(s)) {
            const supernode& source = layout.supernodes[as_size(from)];
            const auto before = [&](std::size_t row) {
                return static_cast<double>(
                    first_from(layout.rows_of(source), {as_size(first), source.height}, row));
            };
            work += (before(last) - before(as_size(listed[rows.first]))) *
                    (before(as_size(own.first_col + own.width)) - first) * (source.width + 4);
        }
        return work;
    };
    std::vector<double> free_at(as_size(threads));
    for (std::size_t g = 0; g < layout.groups(); ++g) {
        double& time = *std::ranges::min_element(free_at);
        for (interval s = layout.group(g); s.size() > 0; ++s.first) {
            time += work_of(s.first, {0, layout.supernodes[s.first].height});
        }
    }
    std::ranges::fill(free_at, std::ranges::max(free_at));
    std::vector<double> done(layout.supernodes.size());
    for (std::size_t s = layout.top().first; s < done.size(); ++s) {
        const row_blocks blocks(layout, layout.supernodes[s], threads);
        double ready = 0;
        for (const supernode_update update : layout.updates_of(s)) {
            ready = std::max(ready, done[as_size(update.source)]);
        }
        for (std::size_t b = 0; b < (layout.is_scalar ? 1 : blocks.count()); ++b) {
            // A block's last update and its own factorisation wait; the rest overlaps with the supernodes
            // before.
            const interval rows = layout.is_scalar ? interval{0, blocks.height} : blocks[b];
            const double work = work_of(s, rows);
            const double last_part = std::min(work, 1.5 * static_cast<double>(rows.size()) *
                                                        std::pow(layout.supernodes[s].width, 2));
            double& time = layout.is_scalar ? free_at[0] : *std::ranges::min_element(free_at);
            done[s] = std::max(done[s], time = std::max(time + work, ready + last_part));
        }
    }
    return std::ranges::max(free_at);
}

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
    const double alone = time_on(analysis.layout, 1);
    std::ostringstream text;
    text.precision(3);
    text << analysis.entries << " entries in L, stored as " << analysis.layout.values << "; "
         << analysis.operations
         << " multiplications; bounds on the speed-up: " << alone / time_on(analysis.layout, 16)
         << " on 16 threads, " << alone / time_on(analysis.layout, 64) << " on 64";
    return text.str();
}

} // namespace bench
