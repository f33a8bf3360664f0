#pragma once

#include <quadsparse/factor/checks/judge.hpp>
#include <quadsparse/factor/fronts/multifrontal.hpp>
#include <quadsparse/factor/pivoted/pivot_pairs.hpp>
#include <quadsparse/factor/pivoted/unpivoted_ldl.hpp>
#include <quadsparse/factor/scaling/ldl_scaling.hpp>
#include <quadsparse/system/symmetry.hpp>

namespace quadsparse::detail {

/// It keeps to its order while the pivots bear that, and with the option `pivot_signs` always. Otherwise it
/// takes fronts.
template <field Value>
class ldl_engine final : public factorisation<Value> {
public:
    using real = real_of<Value>;
    using request_type = factor_request<Value>;
    using factorisation<Value>::A, factorisation<Value>::scales, factorisation<Value>::findings,
        factorisation<Value>::rows;
    static constexpr const char* name = "ldl";
    static constexpr bool pivots = true;
    static constexpr bool takes_signs = true;
    static constexpr factor_costs costs{.work = 1.8, .elements = 2.25};

    explicit ldl_engine(const prepared_matrix<Value>& given)
        : factorisation<Value>(given, /*is_symmetric=*/true) {}

    /// That of the analysis, unless pivoting has changed it.
    [[nodiscard]] const node_list& order() const {
        if (!has_fronts()) {
            return fixed_.order();
        }
        const pivoted_factor<Value>& F = fronts_.factor;
        const bool has_pairs = std::ranges::any_of(
            F.inverses, [](inverse_pivot<Value> pivot) { return pivot.below != Value{}; });
        const bool has_moved = !F.inverses.empty() &&
                               !std::ranges::equal(F.layouts[0].matrix_rows, analysis_.layout.matrix_rows);
        return has_pairs || has_moved ? F.layouts[0].matrix_rows : analysis_.order;
    }
    [[nodiscard]] double norm() const { return static_cast<double>(A.largest_row_sum()); }
    [[nodiscard]] std::size_t bytes() const {
        return A.bytes() + scaling_.bytes() + analysis_.bytes() + fronts_.factor.bytes() + fixed_.bytes();
    }
    [[nodiscard]] bool has_fronts() const { return !fixed_order_; }
    [[nodiscard]] std::int64_t replaced_pivots() const { return fixed_.replaced_pivots; }

    void find_order(const request_type& request) override {
        const bool takes_pairs = request.options.order.items.empty() && request.options.shift == 0 &&
                                 request.options.pivot_signs.items.empty();
        by_node<node_index> partners = takes_pairs ? pivot_pairs(request.A) : by_node<node_index>{};
        led_zeros_ = 0;
        for (std::size_t row = 0; row < partners.size(); ++row) {
            led_zeros_ += partners[row] != no_node && request.A.diagonal()[row] != Value{} ? 1U : 0U;
        }
        this->order_with_pairs(request, std::move(partners));
    }

    void analyse(const request_type& request) override {
        take_symmetry(request.options);
        const std::shared_ptr<ordered_graph> graph = this->take_order(request);
        fixed_.given_signs = request.options.pivot_signs.items;
        const bool suits_kernel = !complex_number<Value> || fixed_.is_very_sparse(*graph) ||
                                  (symmetry_ != symmetry::symmetric &&
                                   (request.A.part() != stored_part::both || request.A.is_hermitian()));
        A.take_diagonal(request.A, request.options);
        if (fixed_.given_signs.empty() &&
            !(suits_kernel && as_size(std::ranges::count(A.diagonal, Value{})) <= led_zeros_)) {
            return lay_out_fronts(request, *graph);
        }
        fixed_.analyse(request, *graph, A);
        fixed_order_ = graph;
    }

    /// With the laxest pivots. Delays can multiply the work, as in an interior-point method, and refinement
    /// mostly makes up for small pivots.
    status factor(const request_type& request) override {
        take_symmetry(request.options);
        if (!request.options.pivot_signs.items.empty()) {
            fixed_.given_signs = request.options.pivot_signs.items;
        }
        if (complex_number<Value> && !fixed_.given_signs.empty() &&
            request.options.symmetry == matrix_symmetry::symmetric) {
            fail<std::invalid_argument>(
                "ldl: pivot_signs are for a Hermitian matrix, and not for a complex symmetric one");
        }
        // They are needed only where an entry differs from its mirror image by more than its own rounding.
        buffer<real> matched;
        const auto root_of_size = [&](std::size_t row) {
            if (matched.empty()) {
                keep_values(request);
                matched = matching_scales(A);
            }
            return 1 / matched[row];
        };
        const status checked = check_symmetry<Value>(
            request.A, /*may_be_triangle=*/true, fixed_.given_signs.empty() ? symmetry_ : symmetry::hermitian,
            root_of_size, A.conjugates);
        if (!checked.ok()) {
            return checked;
        }
        keep_values(request);
        if (!has_fronts() && (A.conjugates || fixed_.is_scalar())) {
            const std::size_t failed = factor_in_order(request);
            if (failed == rows()) {
                return {};
            }
            if (!fixed_.given_signs.empty()) {
                return fixed_.leaves_range_at(failed, request, A)
                           ? factor(request)
                           : status{"the pivot in row ", as_size(fixed_.listed()[failed]),
                                    " overflows, so the matrix is far from quasi-definite with these signs"};
            }
        }
        start_pivoting(request);
        return {};
    }

    /// Factors again with better scales and stricter pivots, until the factor is stable and shows every zero
    /// pivot.
    status verify(const request_type& request) override {
        if (!has_fronts()) {
            if (!fixed_.given_signs.empty() || bears_fixed_order(request)) {
                return {};
            }
            start_pivoting(request);
        }
        factor_verdict found = test(request);
        if (!scaling_.is_matched() && (is_singular() || !found.is_stable || found.dependent_row < rows())) {
            if (scaling_.match(A, scales)) {
                eliminate(request, first_level_, least_tiny);
            }
            found = test(request);
        }
        const status settled = settle(request, found);
        if (!settled.ok() || !scaling_.leave_out_dependent_constraints(A, scales, findings.zero_rows)) {
            return settled;
        }
        eliminate(request, level_, least_tiny);
        return settle(request, test(request));
    }

    /// Whether the factor's terms have grown much, in the caller's units or in those of a matching. A
    /// singular matrix has strict pivots already.
    [[nodiscard]] bool is_rough() const {
        const bool is_definite =
            A.conjugates && (findings.inertia.positive == 0 || findings.inertia.negative == 0);
        if (is_definite || is_singular() || !fixed_.given_signs.empty()) {
            return false;
        }
        // In its own scales, the terms of a factor with no fronts are about 1.
        const auto is_harmless = [growth = has_fronts() ? growth_ : 1](real scale, real own) {
            return growth * (scale / own) * (scale / own) < harmless_growth<Value>;
        };
        return !std::ranges::equal(equilibrating_scales(A, {rows(), 1}), scales.rows, is_harmless) ||
               !std::ranges::equal(matching_scales(A), scales.rows, is_harmless);
    }

    void pivot_strictly(const request_type& request) {
        leave_fixed_order(request);
        scaling_.match_near_given_units(A, scales);
        eliminate(request, strict_level, smallest_of<real>);
    }

    void substitute(const factor_means<Value>& with, lane_vectors<const Value> b, lane_vectors<Value> x,
                    bool adjoint) const override {
        has_fronts() ? fronts_.factor.solve(with.threads, *with.kernels.strips, scales.for_solve(adjoint), b,
                                            x, adjoint)
                     : fixed_.substitute(with, b, x, adjoint);
    }

    [[nodiscard]] symmetric_parts<Value> parts() const {
        const pivoted_factor<Value>& F = fronts_.factor;
        return has_fronts() ? symmetric_parts<Value>{.layout = F.layouts[0],
                                                     .L = F.triangles[0],
                                                     .order = order(),
                                                     .scratch = F.scratch,
                                                     .has_unit_diagonal = true,
                                                     .pivots = F.inverses.data(),
                                                     .scales = scales.rows.data(),
                                                     .conjugates = A.conjugates}
                            : fixed_.parts();
    }

    [[nodiscard]] determinant_parts<Value> determinant() const {
        if (!has_fronts()) {
            return fixed_.determinant();
        }
        determinant_parts<Value> found{-scales.log_determinant()};
        fronts_.factor.for_each_pivot(
            [&](std::size_t, std::size_t, Value inverse, Value) { found.divide_by(inverse); });
        return found;
    }

private:
    static constexpr real least_tiny = 16 * std::numeric_limits<real>::epsilon();
    /// A pivot's least share of its column, at each level.
    static constexpr std::array<float, 4> thresholds = std::same_as<real, float>
                                                           ? std::array{1e-5F, 1e-3F, 1e-2F, 0.25F}
                                                           : std::array{1e-10F, 1e-5F, 1e-2F, 0.25F};
    static constexpr std::size_t strict_level = thresholds.size() - 1;

    [[nodiscard]] bool is_singular() const { return !findings.zero_rows.empty(); }

    void keep_values(const request_type& request) {
        if (A.take(request.A, request.options)) {
            analysis_.places = {};
        }
    }

    /// Returns the first column whose pivot has failed, or else their number.
    std::size_t factor_in_order(const request_type& request) {
        const std::size_t failed = fixed_.factor(request, A, scales, static_cast<real>(1 / thresholds[0]));
        const bool has_signs = !fixed_.given_signs.empty();
        findings = {.inertia = {fixed_.positive, request.A.rows() - fixed_.positive},
                    .is_verified = has_signs,
                    .takes_any_answer = has_signs};
        this->entries = fixed_order_->tree.entries;
        return failed;
    }

    /// Only a pivot that has lost much to cancellation leaves a doubt.
    bool bears_fixed_order(const request_type& request) {
        const bool is_doubtful = !(fixed_.cancellation * doubtful_pivot(request.A) < 1);
        const factor_verdict found =
            judge<Value>(*this, request, {.may_be_unstable = is_doubtful, .may_be_singular = is_doubtful});
        return found.is_stable && found.dependent_row == rows();
    }

    void lay_out_fronts(const request_type& request, ordered_graph& graph) {
        analysis_ = {request.with.threads,
                     graph,
                     factor_form::fronts,
                     request.watch,
                     sizeof(Value),
                     [&](std::size_t elements) { fronts_.reserve(elements, /*is_symmetric=*/true); }};
    }

    /// The fronts stay, for all later values.
    void leave_fixed_order(const request_type& request) {
        if (!has_fronts()) {
            lay_out_fronts(request, *fixed_order_);
            fixed_order_.reset();
            fixed_ = {};
        }
    }

    void start_pivoting(const request_type& request) {
        leave_fixed_order(request);

        // Where the diagonal has zeros, the smallest pivots of a front are mostly rounding.
        first_level_ = std::ranges::count(A.diagonal, Value{}) > 0 ? 1 : 0;
        const bool is_like_last = scaling_.still_suits(A);
        if (!is_like_last) {
            scaling_.find(A, scales);
        }
        eliminate(request, is_like_last ? std::max<>(level_, first_level_) : first_level_, least_tiny);
    }

    /// Raises the level and the size of a zero pivot, as far as the verdicts demand.
    status settle(const request_type& request, factor_verdict found) {
        for (; !found.is_stable; found = test(request)) {
            eliminate(request, level_ + 1, least_tiny);
        }
        // Rounding can leave a larger pivot where a singular matrix has a zero. Strict pivots keep that one
        // small.
        for (real tiny = least_tiny; found.dependent_row < rows(); found = test(request)) {
            tiny = level_ == strict_level ? 4 * std::max<>(tiny, smallest_) : tiny;
            if (!(static_cast<double>(tiny) < 64 * std::sqrt(request.A.data_epsilon))) {
                return {"the matrix is singular, and rounding hides its rank: row ", found.dependent_row,
                        " depends on others"};
            }
            eliminate(request, strict_level, tiny);
        }
        return {};
    }

    void take_symmetry(const direct_options& options) {
        if (options.symmetry != matrix_symmetry::general) {
            symmetry_ =
                options.symmetry == matrix_symmetry::hermitian ? symmetry::hermitian : symmetry::symmetric;
        }
    }

    /// A column with no entry above `tiny` is zero. Many delays tell of poor scales.
    void eliminate(const request_type& request, std::size_t level, real tiny) {
        if (!scaling_.is_matched()) {
            try {
                return eliminate_within(request, level, tiny, /*may_double=*/false);
            } catch (const too_large&) {
                scaling_.match(A, scales);
            }
        }
        eliminate_within(request, level, tiny, /*may_double=*/true);
    }

    /// Unless it `may_double`, it throws too_large once delays make the factor twice as large as planned.
    QUADSPARSE_NOINLINE void eliminate_within(const request_type& request, std::size_t level, real tiny,
                                              bool may_double) {
        scales.apply_to(A, scaled_);
        monitor watch = request.watch;
        if (!may_double) {
            watch.max_bytes = std::min<>(watch.max_bytes, 2 * (analysis_.layout.values + 1) * sizeof(Value));
        }
        if (analysis_.places.by_column.rows() == 0) {
            analysis_.place_triangle(A.places(), stored_part::both);
        }
        const front_task<Value> task{analysis_,
                                     request.with.kernels,
                                     watch,
                                     scaled_.data(),
                                     /*is_symmetric=*/true,
                                     A.conjugates,
                                     tiny,
                                     static_cast<real>(thresholds[level])};
        const node_index* const originals = analysis_.layout.matrix_rows.data();
        fronts_.run(request.with.threads, task, {originals, originals});
        growth_ = fronts_.growth();
        level_ = level;
        this->entries = fronts_.factor.entries();
        count_signs();
    }

    [[nodiscard]] factor_verdict test(const request_type& request) {
        const bool is_doubtful = smallest_ < doubtful_pivot(request.A) * std::max<real>(growth_, 1);
        // With the quick scales, a small pivot may belong to a tiny block, whose growth does not show.
        const bool is_harmless = growth_ < harmless_growth<Value> && (scaling_.is_matched() || !is_doubtful);
        const bool is_strict = level_ + (is_singular() ? 1 : 0) >= strict_level;
        return judge<Value>(*this, request,
                            {.may_be_unstable = !is_harmless && !is_strict, .may_be_singular = is_doubtful});
    }

    /// Also finds the smallest pivot that is not zero.
    void count_signs() {
        findings = {};
        matrix_inertia& inertia = findings.inertia;
        fronts_.factor.for_each_pivot([&](std::size_t k, std::size_t size, Value inverse, Value first) {
            if (inverse == Value{}) {
                findings.zero_rows.push_back(fronts_.factor.layouts[0].matrix_rows[k]);
                ++inertia.zero;
            } else if (size == 2 && std::real(inverse) < 0) {
                ++inertia.positive;
                ++inertia.negative;
            } else {
                (std::real(first) > 0 ? inertia.positive : inertia.negative) +=
                    static_cast<std::int64_t>(size);
            }
        });
        real largest_inverse = 0;
        for (const auto& [diagonal, below] : fronts_.factor.inverses) {
            largest_inverse = std::max<>({largest_inverse, rough_size(diagonal), rough_size(below)});
        }
        smallest_ = 1 / largest_inverse;
    }

    symmetry symmetry_ = symmetry::hermitian_or_symmetric;
    ldl_scaling<Value> scaling_;
    buffer<Value> scaled_;

    /// The zeros on the diagonal that the order fills in time.
    std::size_t led_zeros_ = 0;
    /// Null once it has fronts.
    std::shared_ptr<ordered_graph> fixed_order_;
    unpivoted_ldl<Value> fixed_;
    symbolic_factor analysis_;
    multifrontal<Value> fronts_;
    /// Of the last factorisation.
    std::size_t first_level_ = 0;
    std::size_t level_ = 0;
    real growth_ = 0;
    real smallest_ = 0;
};

} // namespace quadsparse::detail
