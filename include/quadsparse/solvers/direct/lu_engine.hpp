#pragma once

#include <quadsparse/solvers/direct/determinant.hpp>
#include <quadsparse/solvers/direct/lu_plan.hpp>
#include <quadsparse/solvers/direct/multifrontal.hpp>
#include <quadsparse/solvers/direct/scalar_lu.hpp>
#include <quadsparse/solvers/direct/scaling.hpp>

namespace quadsparse::detail {

/// The matching follows from the values, so the analysis waits for the first of them. It is made again where
/// new ones do not suit it.
template <field Value>
class lu_engine {
public:
    using value_type = Value;
    using real = real_of<Value>;
    using kernels_type = front_kernels<Value>;
    template <class Arch, class>
    using kernels_job = front_kernels_job<Arch, Value>;
    static constexpr const char* name = "lu";

    [[nodiscard]] const pattern<>& given() const { return A_.given; }
    [[nodiscard]] std::size_t rows() const { return A_.rows(); }
    [[nodiscard]] bool has_fronts() const { return has_fronts_; }
    [[nodiscard]] std::int64_t entries() const {
        return has_fronts() ? fronts_.factor.entries() : scalar_.entries();
    }
    [[nodiscard]] const node_list& order() const { return has_fronts() ? analysis_.order : scalar_.rows; }
    [[nodiscard]] double norm() const { return A_.norm(); }
    [[nodiscard]] std::size_t bytes() const {
        return A_.bytes() + analysis_.bytes() + fronts_.factor.bytes() + scalar_.bytes();
    }

    void analyse(int threads, const rows_view<Value>& A, const direct_options& options) {
        wanted_ = checked_order(options, as_size(A.rows()));
        max_bytes_ = as_size<std::int64_t>(options.max_bytes);
        A_.given = pattern_of(threads, A);
    }

    /// Matches and orders, as the first take_values() would. That must then get the same values.
    const ordered_graph& foresee(const rows_view<Value>& A) {
        static_cast<void>(A_.take(A, 0));
        return *make_plan(/*is_strict=*/false).ordered;
    }

    status take_values(int threads, const kernels_type& kernels, const rows_view<Value>& A,
                       const direct_options& options) {
        const status taken = factor_hastily(threads, kernels, A, options);
        return taken.ok() ? make_sound(threads, kernels, options) : taken;
    }

    /// With the last pivots or lax ones, and no look at the result.
    QUADSPARSE_NOINLINE status factor_hastily(int threads, const kernels_type& kernels,
                                              const rows_view<Value>& A, const direct_options& options) {
        is_factored_ = !plan_ && !A_.take(A, static_cast<real>(options.shift)) && is_factored_;
        if (const status checked = A_.check_finite(); !checked.ok()) {
            return checked;
        }
        has_old_pivots_ = std::exchange(is_factored_, false) && refactor(threads, kernels, options);
        if (!has_old_pivots_) {
            factor(threads, kernels, options, /*is_strict=*/false);
        }
        is_factored_ = true;
        return {};
    }

    /// Factors again with new pivots, and then with strict ones, until the factor is stable. Refuses a
    /// singular matrix.
    QUADSPARSE_NOINLINE status make_sound(int threads, const kernels_type& kernels,
                                          const direct_options& options) {
        is_factored_ = false;
        status found = judge(threads, kernels, /*is_strict=*/false);
        if (!found.ok() && has_old_pivots_) {
            factor(threads, kernels, options, /*is_strict=*/false);
            found = judge(threads, kernels, /*is_strict=*/false);
        }
        if (!found.ok()) {
            factor(threads, kernels, options, /*is_strict=*/true);
            found = judge(threads, kernels, /*is_strict=*/true);
        }
        is_factored_ = found.ok();
        return found;
    }

    /// In place, with no refinement.
    void substitute(int threads, const kernels_type& kernels, dense_view<Value> X, bool adjoint) const {
        matching_.scales.around(X, adjoint, [&] {
            if (has_fronts()) {
                return fronts_.factor.solve(threads, *kernels.solves, X, adjoint);
            }
            for_each_task(
                threads_for(as_size(entries()) * X.cols(), threads), X.cols(), [&](std::size_t col) {
                    fronts_.factor.scratch.lend(rows(), [&](Value* room) {
                        adjoint ? scalar_.solve_adjoint(&X(0, col), room) : scalar_.solve(&X(0, col), room);
                    });
                });
        });
    }

    status solve(int threads, const kernels_type& kernels, dense_view<const Value> B, dense_view<Value> X,
                 bool adjoint) const {
        return A_.solve([&](dense_view<Value> own,
                            bool with_adjoint) { substitute(threads, kernels, own, with_adjoint); },
                        B, X, adjoint, max_backward_error<Value>);
    }

    [[nodiscard]] determinant_parts<Value> determinant() const {
        determinant_parts<Value> found{-matching_.scales.log_determinant()};
        for (std::size_t k = 0; k < rows(); ++k) {
            found.divide_by(inverse_at(k));
        }
        found.permute(pivot_rows());
        found.permute(has_fronts() ? fronts_.factor.layouts[1].matrix_rows : scalar_.cols);
        return found;
    }

private:
    /// Refuses a matrix that is singular to the precision of its type, and lax pivots that are not stable.
    [[nodiscard]] QUADSPARSE_NOINLINE status judge(int threads, const kernels_type& kernels,
                                                   bool is_strict) const {
        constexpr const char* before = "the matrix is singular: row ";
        real largest = 0;
        for (std::size_t k = 0; k < rows(); ++k) {
            if (inverse_at(k) == Value{}) {
                return {before, as_size(pivot_rows()[k]), " is zero, or depends on others"};
            }
            largest = std::max(largest, rough_size(inverse_at(k)));
        }
        const auto with_factor = [&](dense_view<Value> X, bool adjoint) {
            substitute(threads, kernels, X, adjoint);
        };
        const matrix_scales<Value>& scales = matching_.scales;
        const bool is_trusted = is_strict || growth() < harmless_growth<Value>;
        // Along a chain, a matrix can be singular with no small pivot.
        const bool is_doubtful =
            !has_old_pivots_ || !(largest * growth() * doubtful_pivot<Value>(rows()) < 1);
        if (is_trusted && !is_doubtful) {
            return {};
        }
        // With terms this large, one trial that passes tells little of the next right-hand side.
        constexpr status unstable{"the pivots are not stable from row ", 0, " on"};
        if (!is_trusted && !(growth() * std::numeric_limits<real>::epsilon() < real{1e-3F})) {
            return unstable;
        }
        const auto tried = A_.try_out(with_factor, scales.rows, is_trusted ? 0 : 3);
        if (!is_trusted &&
            !(tried.is_stable && A_.try_out(with_factor, scales.cols, 3, /*adjoint=*/true).is_stable)) {
            return unstable;
        }
        const std::size_t row = is_doubtful && !tried.is_regular
                                    ? A_.dependent_row(with_factor, scales.rows, scales.cols)
                                    : rows();
        return row == rows() ? status{}
                             : status{before, row, " depends on others, to the precision of its type"};
    }

    [[nodiscard]] real growth() const {
        return std::max<real>(has_fronts() ? fronts_.growth() : scalar_.growth, 1);
    }
    [[nodiscard]] Value inverse_at(std::size_t k) const {
        return has_fronts() ? fronts_.factor.inverses[k].diagonal : scalar_.inverses[k];
    }
    [[nodiscard]] const node_list& pivot_rows() const {
        return has_fronts() ? fronts_.factor.layouts[0].matrix_rows : scalar_.rows;
    }

    [[nodiscard]] node_list matched_to(const node_list& listed) const {
        node_list cols(listed.size());
        std::ranges::transform(listed, cols.begin(),
                               [&](node_index row) { return matching_.col_of_row[row]; });
        return cols;
    }

    /// Fronts search for their pivots each time, and the planned ones first.
    bool refactor(int threads, const kernels_type& kernels, const direct_options& options) {
        const buffer<Value> scaled = matching_.scales.applied_to(A_);
        if (!has_fronts()) {
            return scalar_.refactor(A_.places(), scaled.data());
        }
        const node_list& listed = analysis_.layout.matrix_rows;
        fronts_.run(threads,
                    {analysis_, kernels, scaled.data(), false, false, std::numeric_limits<real>::min(),
                     front_threshold_},
                    {listed.data(), matched_to(listed).data()}, options.progress);
        return true;
    }

    const lu_plan& make_plan(bool is_strict) {
        has_old_pivots_ = false;
        matching_ = {A_, /*favours_diagonal=*/!is_strict};
        return plan_.emplace(A_.places(), matching_.row_of_col, wanted_);
    }

    /// Lax pivots save fill, but their errors can grow along a chain.
    QUADSPARSE_NOINLINE void factor(int threads, const kernels_type& kernels, const direct_options& options,
                                    bool is_strict) {
        if (!plan_) {
            make_plan(is_strict);
        }
        lu_plan plan = *std::exchange(plan_, std::nullopt);
        ordered_graph& ordered = *plan.ordered;
        has_fronts_ = plan.has_fronts;
        front_threshold_ = real{1} / (is_strict ? 4 : 100);
        scalar_.threshold = real{1} / (is_strict ? 1 : 10);
        const memory_check memory{name, 2 * sizeof(Value), max_bytes_};
        if (has_fronts()) {
            analysis_ = {threads, ordered, factor_form::fronts, memory,
                         [&](std::size_t elements) { fronts_.reserve(elements, false); }};
            const node_list& listed = analysis_.layout.matrix_rows;
            analysis_.places = {A_.places(), stored_part::both, places_in(listed),
                                places_in(matched_to(listed))};
            refactor(threads, kernels, options);
            return;
        }
        plan.list_rows(scalar_.rows, scalar_.block_starts);
        scalar_.cols = matched_to(scalar_.rows);
        const auto pass = [&, step = rows() / 100 + 1](std::size_t row) {
            if (options.progress && row % step == step - 1) {
                options.progress(static_cast<double>(row + 1) / static_cast<double>(rows()));
            }
        };
        const std::size_t room = 2 * as_size(ordered.tree.entries) + A_.values.size();
        memory.allocate(static_cast<double>(ordered.tree.entries), [&] {
            scalar_.factor(A_.places(), matching_.scales.applied_to(A_).data(), room, pass);
        });
    }

    kept_matrix<Value> A_;
    node_list wanted_;
    std::size_t max_bytes_ = 0;
    scaled_matching<Value> matching_;
    /// Only until it is used.
    std::optional<lu_plan> plan_;
    bool has_fronts_ = false;
    real front_threshold_ = 1;
    bool is_factored_ = false;
    bool has_old_pivots_ = false;
    scalar_lu<Value> scalar_;
    symbolic_factor analysis_;
    multifrontal<Value> fronts_;
};

} // namespace quadsparse::detail
