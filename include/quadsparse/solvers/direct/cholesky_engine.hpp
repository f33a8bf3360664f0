#pragma once

#include <quadsparse/core/kept_scratch.hpp>
#include <quadsparse/solvers/direct/factorise.hpp>
#include <quadsparse/solvers/direct/hermitian_values.hpp>
#include <quadsparse/solvers/direct/selected_inverse.hpp>
#include <quadsparse/solvers/direct/substitution.hpp>
#include <quadsparse/solvers/system/columns.hpp>

namespace quadsparse::detail {

template <field Value>
class cholesky_engine {
public:
    using value_type = Value;
    using real = real_of<Value>;
    static constexpr const char* name = "cholesky";

    hermitian_analysis analysis;

    [[nodiscard]] std::size_t rows() const { return analysis.given.rows(); }
    [[nodiscard]] const factor_values<Value>& factor() const { return L_; }
    [[nodiscard]] double norm() const { return values_.norm; }
    [[nodiscard]] std::size_t bytes() const {
        return analysis.bytes() + bytes_of(L_.entries, L_.inverses, values_.diagonal);
    }

    void analyse(int threads, const rows_view<Value>& A, const direct_options& options) {
        analysis.given = pattern_of(threads, A);
        analysis.analyse(name, threads, options, sizeof(Value),
                         [&](std::size_t elements) { L_.entries.resize(elements); });
        L_.inverses.resize(rows());
    }

    /// After a refusal there is no factor.
    status take_values(int threads, const strip_kernels<Value>& kernels, const rows_view<Value>& A,
                       real shift) {
        if (const status checked = values_.take(threads, A, analysis.part, shift); !checked.ok()) {
            return checked;
        }
        const factor_layout& layout = analysis.layout;
        if (const std::size_t col =
                cholesky_factoriser<Value>(layout, analysis.places, kernels, A.values().data(), shift, L_)
                    .run(threads);
            col < rows()) {
            return {"the matrix is not positive definite: the pivot in row ",
                    as_size(layout.matrix_rows[col]), " is not positive, so it is indefinite or singular"};
        }
        return has_doubtful_pivot() ? check_rounding(threads, kernels) : status{};
    }

    /// X may be B.
    void solve(int threads, const strip_kernels<Value>& kernels, dense_view<const Value> B,
               dense_view<Value> X) const {
        // More would push each other out of the cache.
        constexpr std::size_t together = 4 * strip_height;
        for (std::size_t first = 0; first < B.cols() && rows() > 0; first += together) {
            const interval cols{first, std::min(first + together, B.cols())};
            cols.size() == 1 ? solve_block<1>(threads, kernels, B, X, cols)
                             : solve_block<strip_height>(threads, kernels, B, X, cols);
        }
    }

    [[nodiscard]] double log_determinant() const {
        double sum = 0;
        for (const real inverse : L_.inverses) {
            sum -= 2 * std::log(static_cast<double>(inverse));
        }
        return sum;
    }

    [[nodiscard]] csr_matrix<Value> selected_inverse(const strip_kernels<Value>& kernels) const {
        const pattern<>& A = analysis.given;
        checked_size<std::int32_t>(A.columns.size(), "selected_inverse: the number of entries");
        const inverse_on_pattern<Value> Z(analysis.layout, L_, kernels);
        const by_node<node_index> places = places_in(analysis.layout.matrix_rows);
        csr_draft<Value, std::int32_t, std::int32_t> result{{1, 0}, A.columns, {}};
        for (std::size_t row = 0; row < rows(); ++row) {
            for (const node_index col : A.row(row)) {
                result.values.push_back(Z(places[row], places[col]));
            }
            result.offsets.push_back(static_cast<std::int32_t>(result.values.size()));
        }
        return {rows(), rows(), std::move(result)};
    }

private:
    static constexpr auto epsilon = static_cast<double>(std::numeric_limits<real>::epsilon());

    /// Whether a pivot is so small, beside its own diagonal entry or beside all of them, that it may be only
    /// rounding.
    [[nodiscard]] bool has_doubtful_pivot() const {
        const double trace = std::accumulate(values_.diagonal.begin(), values_.diagonal.end(), 0.0);
        const double share = std::max(std::sqrt(epsilon), 64 * epsilon * static_cast<double>(rows()));
        for (std::size_t col = 0; col < rows(); ++col) {
            const auto inverse = static_cast<double>(L_.inverses[col]);
            const auto own = static_cast<double>(values_.diagonal[as_size(analysis.layout.matrix_rows[col])]);
            if (inverse * std::max(share * own, 64 * epsilon * trace) * inverse > 1) {
                return true;
            }
        }
        return false;
    }

    /// Rounding can leave a small positive pivot where a singular matrix has a zero. A solve then returns
    /// nearly a null vector: one whose x^H A x is no more than the rounding of its terms.
    [[nodiscard]] status check_rounding(int threads, const strip_kernels<Value>& kernels) const {
        dense_matrix<Value> x(rows(), 1);
        const auto root = [&](std::size_t row) { return std::sqrt(values_.diagonal[row]); };
        for (std::size_t row = 0; row < rows(); ++row) {
            x(row, 0) = root(row) * pseudo_random<real>(row);
        }
        solve(threads, kernels, x.view(), x.view());
        double energy = 0;
        double terms = 0;
        std::pair<double, std::size_t> largest;
        for (std::size_t col = 0; col < rows(); ++col) {
            const factor_layout& layout = analysis.layout;
            const std::size_t row = as_size(layout.matrix_rows[col]);
            // Many equal terms all round the same way, as in the row of a hub. float has no room for a
            // margin.
            const std::size_t hub_length =
                analysis.given.row(row).size() -
                std::min(analysis.given.row(row).size(), 2 * analysis.given.columns.size() / rows());
            const double roundings =
                (std::same_as<real, float> ? 3 : 16) +
                static_cast<double>(hub_length +
                                    layout.updates_of(as_size(layout.supernode_of_col[col])).size()) /
                    4;
            const auto scaled = static_cast<std::complex<double>>(x(row, 0) * root(row));
            energy += scaled.real() * pseudo_random<double>(row);
            terms += roundings * std::norm(scaled);
            largest = std::max(largest, {std::norm(scaled), row});
        }
        return energy > epsilon * terms ? status{}
                                        : status{"the matrix is singular to the precision of its type, "
                                                 "and so not positive definite: row ",
                                                 largest.second, " depends on others"};
    }

    template <std::size_t Lanes>
    QUADSPARSE_NOINLINE void solve_block(int threads, const strip_kernels<Value>& kernels,
                                         dense_view<const Value> B, dense_view<Value> X,
                                         interval cols) const {
        const std::size_t blocks = divide_up(cols.size(), Lanes);
        const substitution<Value, Lanes> with_factor(analysis.layout, L_, kernels, threads, blocks);
        const node_index* const matrix_rows = analysis.layout.matrix_rows.data();
        // Calls move(own, element of the view, step to the next vector, count) for each row of each block.
        const auto for_each_row = [&](Value* x, auto view, const auto& move) {
            const std::size_t down = view.order() == row_major ? view.stride() : 1;
            const std::size_t across = view.order() == row_major ? 1 : view.stride();
            for (std::size_t b = 0; b < blocks; ++b) {
                const std::size_t count = Lanes == 1 ? 1 : std::min(Lanes, cols.size() - b * Lanes);
                for_each_range(
                    threads, rows(),
                    [=, own = x + b * with_factor.block_size(),
                     given = &view(0, cols.first + b * Lanes)](std::size_t first, std::size_t last) {
                        for (std::size_t row = first; row < last; ++row) {
                            move(own + row * Lanes, given + as_size(matrix_rows[row]) * down, across, count);
                        }
                    });
            }
        };
        scratch_.lend(blocks * with_factor.block_size(), [&](Value* x) {
            for_each_row(x, B, [](Value* own, const Value* given, std::size_t across, std::size_t count) {
                unrolled<Lanes>([&](std::size_t j) { own[j] = j < count ? given[j * across] : Value{}; });
            });
            with_factor.forward(x);
            with_factor.backward(x);
            for_each_row(x, X, [](const Value* own, Value* given, std::size_t across, std::size_t count) {
                for (std::size_t j = 0; j < count; ++j) {
                    given[j * across] = own[j];
                }
            });
        });
    }

    hermitian_values<Value> values_;
    factor_values<Value> L_;
    kept_scratch<Value> scratch_;
};

} // namespace quadsparse::detail
