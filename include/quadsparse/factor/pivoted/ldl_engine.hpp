#pragma once

#include <quadsparse/factor/checks/hermitian_values.hpp>
#include <quadsparse/factor/checks/singularity.hpp>
#include <quadsparse/factor/fronts/multifrontal.hpp>
#include <quadsparse/factor/pivoted/pivot_pairs.hpp>
#include <quadsparse/factor/scaling/symmetric_scaling.hpp>
#include <quadsparse/factor/sparse/scalar_ldl.hpp>
#include <quadsparse/factor/substitution/determinant.hpp>

#include <optional>

namespace quadsparse {

/// How many eigenvalues of a Hermitian matrix have each sign.
struct matrix_inertia {
    /// Above zero.
    std::int64_t positive = 0;
    /// Below zero.
    std::int64_t negative = 0;
    /// Zero, to the precision of the type.
    std::int64_t zero = 0;
};

namespace detail {

template <field Value>
class ldl_engine {
public:
    using value_type = Value;
    using real = real_of<Value>;
    using kernels_type = front_kernels<Value>;
    template <class Arch, class>
    using kernels_job = front_kernels_job<Arch, Value>;
    static constexpr const char* name = "ldl";

    symbolic_factor analysis;
    /// For a caller that has found A Hermitian.
    bool trusts_symmetry = false;
    /// What the entries were rounded to, which is more where they come from a narrower type.
    double data_epsilon = epsilon_of<Value>;

    [[nodiscard]] const pattern<>& given() const { return A_.given; }
    [[nodiscard]] std::size_t rows() const { return A_.rows(); }
    [[nodiscard]] std::int64_t entries() const { return fronts_.factor.entries(); }
    [[nodiscard]] const node_list& order() const { return analysis.order; }
    [[nodiscard]] double norm() const { return A_.norm(); }
    [[nodiscard]] std::size_t bytes() const { return A_.bytes() + analysis.bytes() + fronts_.factor.bytes(); }
    [[nodiscard]] const buffer<real>& row_scales() const { return scales_.rows; }
    [[nodiscard]] bool has_fronts() const { return !ordered_; }
    [[nodiscard]] bool is_singular() const { return inertia_.zero > 0; }
    /// That of the first zero pivot, if it is singular.
    [[nodiscard]] std::size_t zero_row() const { return as_size(findings_.zero_rows[0]); }
    [[nodiscard]] bool is_hermitian() const { return A_.conjugates; }
    [[nodiscard]] matrix_inertia inertia() const { return inertia_; }

    static ordered_graph order_for(const rows_view<Value>& A, const direct_options& options) {
        return ordered_graph_of(A, options,
                                options.order.rows.empty() ? pivot_pairs(A) : by_node<node_index>{});
    }

    void analyse(int threads, const rows_view<Value>& A, const direct_options& options) {
        ordered_graph ordered = order_for(A, options);
        analyse(threads, A, options, ordered);
    }

    QUADSPARSE_NOINLINE void analyse(int threads, const rows_view<Value>& A, const direct_options& options,
                                     ordered_graph& ordered) {
        memory_ = {name, sizeof(Value), options.max_bytes};
        take_symmetry(options);
        A_.take_pattern(threads, A, /*symmetric=*/true);
        part_ = stored_part_of(A.row_offsets(), A.col_indices().data());
        if (ordered.tree.has_at_most(12) && std::ranges::count(diagonal_of(threads, A), Value{}) == 0) {
            lay_out(threads, options, ordered_.emplace(std::move(ordered)), factor_form::columns);
        } else {
            lay_out(threads, options, ordered, factor_form::fronts);
        }
    }

    status take_values(int threads, const kernels_type& kernels, const rows_view<Value>& A,
                       const direct_options& options) {
        const status taken = factor_hastily(threads, kernels, A, options);
        return taken.ok() ? make_sound(threads, kernels, options) : taken;
    }

    /// With the laxest pivots, and no look at the result. Delays can multiply the work, as in an
    /// interior-point method, and refinement mostly makes up for small pivots.
    QUADSPARSE_NOINLINE status factor_hastily(int threads, const kernels_type& kernels,
                                              const rows_view<Value>& A, const direct_options& options) {
        take_symmetry(options);
        if (A_.take(A, static_cast<real>(options.shift))) {
            analysis.place_triangle(A_.places(), part_);
        }
        if (const status finite = A_.check_finite(); !finite.ok()) {
            return finite;
        }
        const buffer<Value> diagonal = diagonal_of(threads, A_.view());
        // They are needed only where an entry differs from its mirror image by more than its own rounding.
        buffer<real> matched;
        const auto root_of_size = [&](std::size_t row) {
            if (matched.empty()) {
                matched = matching_scales(A_);
            }
            return 1 / matched[row];
        };
        const status checked = check_symmetry<Value>(
            A, part_, diagonal, root_of_size, trusts_symmetry ? symmetry::known : symmetry_, A_.conjugates);
        if (checked.ok()) {
            scale();
            // Where the diagonal has zeros, the smallest pivots of a front are mostly rounding.
            first_level_ = std::ranges::count(diagonal, Value{}) > 0 ? 1 : 0;
            factor({threads, kernels, options}, first_level_, least_tiny);
        }
        return checked;
    }

    /// Factors again with better scales and stricter pivots, until the factor is stable and shows every zero
    /// pivot.
    QUADSPARSE_NOINLINE status make_sound(int threads, const kernels_type& kernels,
                                          const direct_options& options) {
        const means with{threads, kernels, options};
        verdict found = judge(with);
        if (!is_matched_ && (is_singular() || !found.is_stable || found.dependent_row < rows())) {
            if (match()) {
                factor(with, first_level_, least_tiny);
            }
            found = judge(with);
        }
        const status settled = settle(with, found);
        if (!settled.ok() || !scale_without_dependent_constraints()) {
            return settled;
        }
        factor(with, level_, least_tiny);
        return settle(with, judge(with));
    }

    /// With no refinement. X may be B.
    void substitute(int threads, const kernels_type& kernels, dense_view<const Value> B, dense_view<Value> X,
                    bool adjoint) const {
        fronts_.factor.solve(threads, *kernels.solves, scales_.for_solve(adjoint), B, X, adjoint);
    }

    status solve(int threads, const kernels_type& kernels, dense_view<const Value> B, dense_view<Value> X,
                 bool adjoint) const {
        const auto with_factor = [&](dense_view<const Value> right, dense_view<Value> result,
                                     bool with_adjoint) {
            substitute(threads, kernels, right, result, with_adjoint);
        };
        return refinement<Value>(A_, scales_, with_factor, adjoint).solve(B, X, findings_);
    }

    [[nodiscard]] determinant_parts<Value> determinant() const {
        determinant_parts<Value> found{-scales_.log_determinant()};
        fronts_.factor.for_each_pivot(
            [&](std::size_t, std::size_t, Value inverse, Value) { found.divide_by(inverse); });
        return found;
    }

private:
    static constexpr real epsilon = std::numeric_limits<real>::epsilon();

    static constexpr real least_tiny = 16 * epsilon;

    /// A pivot's least share of its column, at each level.
    static constexpr std::array<float, 4> thresholds = std::same_as<real, float>
                                                           ? std::array{1e-5F, 1e-3F, 1e-2F, 0.25F}
                                                           : std::array{1e-10F, 1e-5F, 1e-2F, 0.25F};
    static constexpr std::size_t strict_level = thresholds.size() - 1;

    struct means {
        int threads;
        const kernels_type& kernels;
        const direct_options& options;
    };

    struct verdict {
        bool is_stable;
        /// One that depends on others though no pivot shows it, or else the number of rows.
        std::size_t dependent_row;
    };

    void scale(const node_list& left_over = {}) {
        scales_.cols = scales_.rows =
            is_matched_ ? matching_scales(A_, left_over) : equilibrating_scales(A_, {rows(), 1});
        scales_.damp_long_lines(A_, 32);
    }

    /// Returns whether that has changed the scales much.
    bool match() {
        const matrix_scales<Value> old = scales_;
        is_matched_ = true;
        scale();
        const bool are_alike = std::ranges::equal(old.rows, scales_.rows,
                                                  [](real a, real b) { return a <= 4 * b && b <= 4 * a; });
        if (are_alike) {
            scales_ = old;
        }
        return !are_alike;
    }

    /// Raises the level and the size of a zero pivot, as far as the verdicts demand.
    status settle(const means& with, verdict found) {
        for (; !found.is_stable; found = judge(with)) {
            const std::size_t level = level_ + (has_fronts() ? 1 : 0);
            give_up_columns(with);
            factor(with, level, least_tiny);
        }
        // Rounding can leave a larger pivot where a singular matrix has a zero. Strict pivots keep that one
        // small.
        for (real tiny = least_tiny; found.dependent_row < rows(); found = judge(with)) {
            tiny = level_ == strict_level ? 4 * std::max<>(tiny, smallest_) : tiny;
            if (!(static_cast<double>(tiny) < 64 * std::sqrt(data_epsilon))) {
                return {"the matrix is singular, and rounding hides its rank: row ", found.dependent_row,
                        " depends on others"};
            }
            give_up_columns(with);
            factor(with, strict_level, tiny);
        }
        return {};
    }

    /// A matching takes a constraint that repeats others for a new one, and may then scale an unknown's pivot
    /// to nothing. Where both kinds of row have zero pivots, this scales again without those constraints, and
    /// returns true.
    bool scale_without_dependent_constraints() {
        if (findings_.zero_rows.size() < 2) {
            return false;
        }
        const buffer<Value> diagonal = diagonal_of(1, A_.view());
        node_list constraints;
        for (const node_index row : findings_.zero_rows) {
            if (diagonal[as_size(row)] == Value{}) {
                constraints.push_back(row);
            }
        }
        if (constraints.empty() || constraints.size() == findings_.zero_rows.size()) {
            return false;
        }
        scale(constraints);
        return true;
    }

    void take_symmetry(const direct_options& options) {
        if (options.symmetry != matrix_symmetry::general) {
            symmetry_ =
                options.symmetry == matrix_symmetry::hermitian ? symmetry::hermitian : symmetry::symmetric;
        }
    }

    void lay_out(int threads, const direct_options& options, ordered_graph& ordered, factor_form form) {
        pivoted_factor<Value>& F = fronts_.factor;
        analysis = {threads, ordered, form, options, memory_, [&](std::size_t elements) {
                        form == factor_form::fronts ? fronts_.reserve(elements, true)
                                                    : F.triangles[0].entries.resize(elements);
                    }};
        analysis.place_triangle(A_.places(), part_);
        if (form == factor_form::columns) {
            F.layouts[0] = std::exchange(analysis.layout, {});
            analysis.layout.matrix_rows = F.layouts[0].matrix_rows;
        }
    }

    /// For these values and all later ones.
    void give_up_columns(const means& with) {
        if (ordered_) {
            lay_out(with.threads, with.options, *ordered_, factor_form::fronts);
            ordered_.reset();
        }
    }

    /// A column with no entry above `tiny` is zero. Many delays tell of poor scales.
    void factor(const means& with, std::size_t level, real tiny) {
        if (!is_matched_) {
            try {
                return factor_within(with, level, tiny, /*max_growth=*/2);
            } catch (const too_large&) {
                match();
            }
        }
        factor_within(with, level, tiny, HUGE_VAL);
    }

    /// Throws too_large once delays make the factor so many times larger than planned.
    QUADSPARSE_NOINLINE void factor_within(const means& with, std::size_t level, real tiny,
                                           double max_growth) {
        const buffer<Value> scaled = scales_.applied_to(A_);
        const auto task = [&](std::size_t own_level) {
            return front_task<Value>{
                analysis,
                with.kernels,
                scaled.data(),
                true,
                A_.conjugates,
                tiny,
                static_cast<real>(thresholds[own_level]),
                memory_.at_most(max_growth * static_cast<double>(analysis.layout.values + 1))};
        };
        if (!has_fronts()) {
            growth_ = factor_columns(task(0), fronts_.factor, with.options.progress);
            if (!std::isfinite(growth_)) {
                give_up_columns(with);
            }
        }
        if (has_fronts()) {
            const node_index* const originals = analysis.layout.matrix_rows.data();
            fronts_.run(with.threads, task(level), {originals, originals}, with.options.progress);
            growth_ = fronts_.growth();
        }
        level_ = level;
        smallest_ = count_signs();
    }

    [[nodiscard]] QUADSPARSE_NOINLINE verdict judge(const means& with) {
        const auto with_factor = [&](dense_view<const Value> right, dense_view<Value> result,
                                     bool with_adjoint) {
            substitute(with.threads, with.kernels, right, result, with_adjoint);
        };
        const bool is_doubtful =
            smallest_ < doubtful_pivot<Value>(rows(), data_epsilon) * std::max<real>(growth_, 1);
        // With the quick scales, a small pivot may belong to a tiny block, whose growth does not show.
        const bool is_trusted = (growth_ < harmless_growth<Value> && (is_matched_ || !is_doubtful)) ||
                                level_ + (is_singular() ? 1 : 0) >= strict_level;
        typename refinement<Value>::trial tried{false, false};
        if (!is_singular() && (!is_trusted || is_doubtful)) {
            tried =
                refinement<Value>(A_, scales_, with_factor, false).try_out(is_trusted ? 0 : 3, data_epsilon);
        }
        const bool is_stable = is_trusted || tried.is_stable;
        if (!is_stable || !is_doubtful || tried.is_regular) {
            return {is_stable, rows()};
        }
        const singularity_test<Value> found(A_, scales_, with_factor, data_epsilon);
        findings_.is_nearly_singular = found.is_nearly_singular;
        return {true, found.dependent_row};
    }

    /// Returns the size of the smallest pivot that is not zero.
    real count_signs() {
        inertia_ = {};
        findings_ = {};
        real largest_inverse = 0;
        fronts_.factor.for_each_pivot([&](std::size_t k, std::size_t size, Value inverse, Value first) {
            if (inverse == Value{}) {
                findings_.zero_rows.push_back(fronts_.factor.layouts[0].matrix_rows[k]);
            }
            const bool both_signs = size == 2 && std::real(inverse) < 0;
            (inverse == Value{}                   ? inertia_.zero
             : std::real(first) > 0 || both_signs ? inertia_.positive
                                                  : inertia_.negative) +=
                both_signs ? 1 : static_cast<std::int64_t>(size);
            inertia_.negative += both_signs ? 1 : 0;
        });
        for (const auto& [diagonal, below] : fronts_.factor.inverses) {
            largest_inverse = std::max<>({largest_inverse, rough_size(diagonal), rough_size(below)});
        }
        return 1 / largest_inverse;
    }

    kept_matrix<Value> A_;
    stored_part part_ = stored_part::lower;
    symmetry symmetry_ = symmetry::hermitian_or_symmetric;
    /// Once the quick scales have failed, for these values and all later ones.
    bool is_matched_ = false;
    matrix_scales<Value> scales_;
    multifrontal<Value> fronts_;
    /// Kept while the factor is scalar, in case its pivots fail.
    std::optional<ordered_graph> ordered_;
    memory_check memory_;
    /// Of the last factorisation.
    std::size_t first_level_ = 0;
    std::size_t level_ = 0;
    real growth_ = 0;
    real smallest_ = 0;
    matrix_inertia inertia_;
    factor_findings findings_;
};

} // namespace detail
} // namespace quadsparse
