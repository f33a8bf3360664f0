#pragma once

#include <quadsparse/factor/checks/singularity.hpp>
#include <quadsparse/factor/fronts/multifrontal.hpp>
#include <quadsparse/factor/pivoted/lu_plan.hpp>
#include <quadsparse/factor/scaling/scaled_matching.hpp>
#include <quadsparse/factor/sparse/scalar_lu.hpp>
#include <quadsparse/factor/substitution/determinant.hpp>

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

    /// What the entries were rounded to, which is more where they come from a narrower type.
    double data_epsilon = epsilon_of<Value>;

    [[nodiscard]] const pattern<>& given() const { return A_.given; }
    [[nodiscard]] std::size_t rows() const { return A_.rows(); }
    [[nodiscard]] const buffer<real>& row_scales() const { return matching_.scales.rows; }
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
        memory_ = {name, 2 * sizeof(Value), options.max_bytes};
        A_.take_pattern(threads, A, /*symmetric=*/false);
    }

    /// Matches and orders, as the first take_values() would. That must then get the same values.
    const ordered_graph& foresee(const rows_view<Value>& A, const direct_options& options) {
        static_cast<void>(A_.take(A, 0));
        return *make_plan(options, pivoting::lax).ordered;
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
            factor(threads, kernels, options, pivoting::lax);
        }
        findings_ = {};
        is_factored_ = true;
        return {};
    }

    /// Factors again with new pivots, and then with ever stricter ones, until the factor is stable. Refuses a
    /// singular matrix.
    QUADSPARSE_NOINLINE status make_sound(int threads, const kernels_type& kernels,
                                          const direct_options& options) {
        is_factored_ = false;
        status found = judge(threads, kernels);
        const auto factor_again = [&](pivoting rule) {
            factor(threads, kernels, options, rule);
            found = judge(threads, kernels);
        };
        if (!found.ok() && has_old_pivots_) {
            factor_again(pivoting::lax);
        }
        if (!found.ok()) {
            factor_again(pivoting::balanced);
        }
        if (!found.ok()) {
            factor_again(pivoting::strict);
        }
        if (!found.ok() && !(growth() < harmless_growth<Value>)) {
            factor_again(pivoting::rook);
        }
        is_factored_ = found.ok();
        return found;
    }

    /// With no refinement. X may be B.
    void substitute(int threads, const kernels_type& kernels, dense_view<const Value> B, dense_view<Value> X,
                    bool adjoint) const {
        const solve_scales<Value> scales = matching_.scales.for_solve(adjoint);
        has_fronts() ? fronts_.factor.solve(threads, *kernels.solves, scales, B, X, adjoint)
                     : scalar_.solve(threads, scales, B, X, adjoint);
    }

    status solve(int threads, const kernels_type& kernels, dense_view<const Value> B, dense_view<Value> X,
                 bool adjoint) const {
        const auto with_factor = [&](dense_view<const Value> right, dense_view<Value> result,
                                     bool with_adjoint) {
            substitute(threads, kernels, right, result, with_adjoint);
        };
        return refinement<Value>(A_, matching_.scales, with_factor, adjoint).solve(B, X, findings_);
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
    /// Lax pivots save fill, but their errors can grow along a chain. Balanced ones are as lax, on scales
    /// that do not depend on the units. Strict ones, which are large in their row or their column, can still
    /// double the entries at each step, as in Wilkinson's matrix. Rook pivots are large in both.
    enum class pivoting : std::uint8_t { lax, balanced, strict, rook };

    /// Refuses a matrix that is singular to the precision of its type, and pivots that are not stable.
    [[nodiscard]] QUADSPARSE_NOINLINE status judge(int threads, const kernels_type& kernels) {
        findings_ = {};
        constexpr const char* before = "the matrix is singular: row ";
        real largest = 0;
        for (std::size_t k = 0; k < rows(); ++k) {
            if (inverse_at(k) == Value{}) {
                return {before, as_size(pivot_rows()[k]), " is zero, or depends on others"};
            }
            largest = std::max<>(largest, rough_size(inverse_at(k)));
        }
        const auto with_factor = [&](dense_view<const Value> right, dense_view<Value> result,
                                     bool with_adjoint) {
            substitute(threads, kernels, right, result, with_adjoint);
        };
        const matrix_scales<Value>& scales = matching_.scales;
        const bool is_trusted =
            (rule_ == pivoting::rook && !has_old_pivots_) || growth() < harmless_growth<Value>;
        // Along a chain, a matrix can be singular with no small pivot.
        const bool is_doubtful =
            !has_old_pivots_ || !(largest * growth() * doubtful_pivot<Value>(rows(), data_epsilon) < 1);
        if (is_trusted && !is_doubtful) {
            return {};
        }
        // With terms this large, one trial that passes tells little of the next right-hand side.
        constexpr status unstable{"the pivots are not stable from row ", 0, " on"};
        if (!is_trusted && !(growth() * std::numeric_limits<real>::epsilon() < real{1e-3F})) {
            return unstable;
        }
        const auto try_out = [&](bool adjoint) {
            return refinement<Value>(A_, scales, with_factor, adjoint)
                .try_out(is_trusted ? 0 : 3, data_epsilon);
        };
        const auto tried = try_out(/*adjoint=*/false);
        if (!is_trusted && !(tried.is_stable && try_out(/*adjoint=*/true).is_stable)) {
            return unstable;
        }
        // Poor scales hide the growth, but not the errors of the rows whose terms they make small.
        if (rule_ == pivoting::lax &&
            growth() * static_cast<real>(std::pow(epsilon_of<Value>, 0.7)) < tried.first_error) {
            return unstable;
        }
        if (!is_doubtful || tried.is_regular) {
            return {};
        }
        const singularity_test<Value> found(A_, scales, with_factor, data_epsilon);
        findings_.is_nearly_singular = found.is_nearly_singular;
        return found.dependent_row == rows()
                   ? status{}
                   : status{before, found.dependent_row, " depends on others, to the precision of its type"};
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
                    {analysis_, kernels, scaled.data(), false, false, smallest_of<real>,
                     real{1} / (rule_ <= pivoting::balanced ? 100 : 4), memory_, rule_ == pivoting::rook},
                    {listed.data(), matched_to(listed).data()}, options.progress);
        return true;
    }

    const lu_plan& make_plan(const direct_options& options, pivoting rule) {
        has_old_pivots_ = false;
        matching_ = {A_, /*favours_diagonal=*/rule <= pivoting::balanced, /*balances=*/rule != pivoting::lax};
        return plan_.emplace(A_.places(), matching_.row_of_col, wanted_,
                             /*needs_fronts=*/rule == pivoting::rook, ordering_pulse(options));
    }

    QUADSPARSE_NOINLINE void factor(int threads, const kernels_type& kernels, const direct_options& options,
                                    pivoting rule) {
        if (!plan_) {
            make_plan(options, rule);
        }
        lu_plan plan = *std::exchange(plan_, std::nullopt);
        ordered_graph& ordered = *plan.ordered;
        has_fronts_ = plan.has_fronts;
        rule_ = rule;
        scalar_.threshold = real{1} / (rule <= pivoting::balanced ? 10 : 1);
        if (has_fronts()) {
            analysis_ = {threads, ordered, factor_form::fronts,
                         options, memory_, [&](std::size_t elements) { fronts_.reserve(elements, false); }};
            const node_list& listed = analysis_.layout.matrix_rows;
            analysis_.places = {A_.places(), stored_part::both, places_in(listed),
                                places_in(matched_to(listed))};
            refactor(threads, kernels, options);
            return;
        }
        plan.list_rows(scalar_.rows, scalar_.block_starts);
        scalar_.cols = matched_to(scalar_.rows);
        const auto pass = [&, step = rows() / 100 + 1](std::size_t row) {
            memory_.check(static_cast<double>(scalar_.entries()) / 2);
            if (options.progress && row % step == step - 1) {
                options.progress(static_cast<double>(row + 1) / static_cast<double>(rows()));
            }
        };
        const std::size_t room = 2 * as_size(ordered.tree.entries) + A_.values.size();
        memory_.allocate(static_cast<double>(ordered.tree.entries), [&] {
            scalar_.factor(A_.places(), matching_.scales.applied_to(A_).data(), room, pass);
        });
    }

    kept_matrix<Value> A_;
    node_list wanted_;
    memory_check memory_;
    scaled_matching<Value> matching_;
    /// Only until it is used.
    std::optional<lu_plan> plan_;
    bool has_fronts_ = false;
    pivoting rule_ = pivoting::lax;
    factor_findings findings_;
    bool is_factored_ = false;
    bool has_old_pivots_ = false;
    scalar_lu<Value> scalar_;
    symbolic_factor analysis_;
    multifrontal<Value> fronts_;
};

} // namespace quadsparse::detail
