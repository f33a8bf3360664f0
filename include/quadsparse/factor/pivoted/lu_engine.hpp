#pragma once

#include <quadsparse/factor/checks/judge.hpp>
#include <quadsparse/factor/fronts/multifrontal.hpp>
#include <quadsparse/factor/pivoted/lu_plan.hpp>
#include <quadsparse/factor/scaling/scaled_matching.hpp>
#include <quadsparse/factor/sparse/scalar_lu.hpp>

namespace quadsparse::detail {

/// The matching follows from the values, so the analysis waits for the first of them. It is made again where
/// new ones do not suit it.
template <field Value>
class lu_engine final : public factorisation<Value> {
public:
    using real = real_of<Value>;
    using request_type = factor_request<Value>;
    using factorisation<Value>::A, factorisation<Value>::scales, factorisation<Value>::findings,
        factorisation<Value>::rows;
    static constexpr const char* name = "lu";
    static constexpr bool pivots = true;
    static constexpr factor_costs costs{.work = 3.5, .elements = 3, .ordering = 1.5};

    explicit lu_engine(const prepared_matrix<Value>& given)
        : factorisation<Value>(given, /*is_symmetric=*/false) {}

    [[nodiscard]] bool has_fronts() const { return has_fronts_; }

    [[nodiscard]] const node_list& order() const { return has_fronts() ? analysis_.order : scalar_.rows; }
    [[nodiscard]] double norm() const {
        const buffer<real> ones(rows(), 1);
        return static_cast<double>(
            (std::ranges::max)(factored_system<Value>{*this, {}, /*is_adjoint=*/true}.terms_of(ones.data())));
    }
    [[nodiscard]] std::size_t bytes() const {
        return A.bytes() + analysis_.bytes() + fronts_.factor.bytes() + scalar_.bytes() + bytes_of(weights_);
    }

    /// It matches and orders, as the first factor() would. That must then get the same values.
    void find_order(const request_type& request) override {
        A.take(request.A, request.options);
        make_plan(request, pivoting::lax);
        this->ordered = plan_->ordered;
    }

    void analyse(const request_type& request) override {
        wanted_ = checked_order(request.options, rows());
        this->ordered.reset();
    }

    /// With the last pivots, or else lax ones.
    status factor(const request_type& request) override {
        const bool had_factor = std::exchange(is_factored_, false);
        const bool has_new_places = plan_ || A.take(request.A, request.options);
        has_old_pivots_ = had_factor && !has_new_places && refactor(request);
        if (!has_old_pivots_) {
            eliminate(request, pivoting::lax);
        }
        findings = {};
        is_factored_ = true;
        return {};
    }

    /// Factors again with new pivots, and then with ever stricter ones, until the factor is stable. Refuses a
    /// singular matrix.
    status verify(const request_type& request) override {
        is_factored_ = false;
        status found = test(request);
        for (const pivoting rule : {pivoting::lax, pivoting::balanced, pivoting::strict, pivoting::rook}) {
            const bool may_help = rule == pivoting::lax
                                      ? has_old_pivots_
                                      : rule != pivoting::rook || !(growth() < harmless_growth<Value>);
            if (!found.ok() && may_help) {
                eliminate(request, rule);
                found = test(request);
            }
        }
        is_factored_ = found.ok();
        return found;
    }

    [[nodiscard]] bool is_rough() const {
        return (rule_ != pivoting::rook || has_old_pivots_) && !(growth() < harmless_growth<Value>);
    }

    void pivot_strictly(const request_type& request) {
        eliminate(request, pivoting::strict);
        if (is_rough()) {
            eliminate(request, pivoting::rook);
        }
    }

    void substitute(const factor_means<Value>& with, lane_vectors<const Value> b, lane_vectors<Value> x,
                    bool adjoint) const override {
        const solve_scales<Value> own = scales.for_solve(adjoint);
        has_fronts()
            ? fronts_.factor.solve(with.threads, *with.kernels.strips, own, b, x, adjoint)
            : scalar_.solve(with.threads, {(adjoint ? scalar_.cols : scalar_.rows).data(), own.before},
                            {(adjoint ? scalar_.rows : scalar_.cols).data(), own.after}, b, x, adjoint);
    }

    [[nodiscard]] determinant_parts<Value> determinant() const {
        determinant_parts<Value> found{-scales.log_determinant()};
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
    [[nodiscard]] QUADSPARSE_NOINLINE status test(const request_type& request) {
        findings = {};
        constexpr const char* before = "the matrix is singular: row ";
        real largest = 0;
        for (std::size_t k = 0; k < rows(); ++k) {
            if (inverse_at(k) == Value{}) {
                return {before, as_size(pivot_rows()[k]), " is zero, or depends on others"};
            }
            largest = std::max<>(largest, rough_size(inverse_at(k)));
        }
        const auto terms = static_cast<double>(growth());
        const factor_doubts doubts{
            .may_be_unstable = is_rough(),
            // Along a chain, a matrix can be singular with no small pivot.
            .may_be_singular = !has_old_pivots_ || !(largest * growth() * doubtful_pivot(request.A) < 1),
            // Poor scales hide the growth, but not the errors of the rows whose terms they make small.
            .max_first_error = rule_ == pivoting::lax ? terms * std::pow(epsilon_of<Value>, 0.7) : HUGE_VAL};
        // With terms this large, one trial that passes tells little of the next right-hand side.
        const bool is_hopeless = doubts.may_be_unstable && !(terms * epsilon_of<Value> < 1e-3);
        const factor_verdict found =
            is_hopeless ? factor_verdict{false, rows()} : judge<Value>(*this, request, doubts);
        if (!found.is_stable) {
            return {"the pivots are not stable from row ", 0, " on"};
        }
        return found.dependent_row == rows()
                   ? status{}
                   : status{before, found.dependent_row, " depends on others, to the precision of its type"};
    }

    [[nodiscard]] real growth() const {
        return std::max<real>(has_fronts() ? fronts_.growth() : scalar_.growth, 1);
    }
    [[nodiscard]] Value inverse_at(std::size_t k) const {
        return has_fronts() ? fronts_.factor.inverses[k].diagonal : scalar_.inverse(k);
    }
    [[nodiscard]] const node_list& pivot_rows() const {
        return has_fronts() ? fronts_.factor.layouts[0].matrix_rows : scalar_.rows;
    }

    [[nodiscard]] node_list matched_to(const node_list& listed) const {
        node_list cols(listed.size());
        std::ranges::transform(listed, cols.begin(), [&](node_index row) { return col_of_row_[row]; });
        return cols;
    }

    /// Returns false if a pivot fails its test, which is laxer than for a new one, so that small changes do
    /// not each start a search.
    bool refactor_rows(const request_type& request) {
        if (scalar_.loads.empty()) {
            weights_.clear();
            for_each_stored(A.view(), [&](std::size_t row, std::size_t col, Value /*value*/) {
                weights_.push_back(scales.rows[row] * scales.cols[col]);
            });
            // At the ends of the type's range, the scales must stay apart.
            if (!std::ranges::all_of(weights_, is_pivot<real>)) {
                return false;
            }
        }
        scalar_.eliminate(A, weights_.data(), nullptr, request.watch);
        const Value* const inverses = &scalar_.values[scalar_.pivot_place(0)];
        return scalar_.largest_quotient * scalar_threshold() <= 16 &&
               std::all_of(inverses, inverses + rows(), [](Value v) { return is_pivot(v); });
    }

    [[nodiscard]] real scalar_threshold() const { return real{1} / (rule_ <= pivoting::balanced ? 10 : 1); }

    /// Fronts search for their pivots each time, and the planned ones first.
    bool refactor(const request_type& request) {
        if (!has_fronts()) {
            return refactor_rows(request);
        }
        scales.apply_to(A, scaled_);
        const node_list& listed = analysis_.layout.matrix_rows;
        const front_task<Value> task{.analysis = analysis_,
                                     .kernels = request.with.kernels,
                                     .watch = request.watch,
                                     .values = scaled_.data(),
                                     .is_symmetric = false,
                                     .conjugates = false,
                                     .tiny = smallest_of<real>,
                                     .threshold = real{1} / (rule_ <= pivoting::balanced ? 100 : 4),
                                     .tests_rows = rule_ == pivoting::rook};
        fronts_.run(request.with.threads, task, {listed.data(), matched_.data()});
        this->entries = fronts_.factor.entries();
        return true;
    }

    void make_plan(const request_type& request, pivoting rule) {
        has_old_pivots_ = false;
        scaled_matching<Value> matching(A, /*favours_diagonal=*/rule <= pivoting::balanced,
                                        /*balances=*/rule != pivoting::lax);
        scales = std::move(matching.scales);
        col_of_row_ = std::move(matching.col_of_row);
        plan_.emplace(A.places(), matching.row_of_col, wanted_,
                      /*needs_fronts=*/rule == pivoting::rook ||
                          A.values.size() > scalar_pattern::max_entries,
                      request.watch.ordering_pulse());
    }

    QUADSPARSE_NOINLINE void eliminate(const request_type& request, pivoting rule) {
        if (!plan_) {
            make_plan(request, rule);
        }
        const lu_plan plan = *std::exchange(plan_, std::nullopt);
        const monitor& watch = request.watch;
        has_fronts_ = plan.has_fronts;
        rule_ = rule;
        if (has_fronts()) {
            analysis_ = {request.with.threads,
                         *plan.ordered,
                         factor_form::fronts,
                         watch,
                         2 * sizeof(Value),
                         [&](std::size_t elements) { fronts_.reserve(elements, /*is_symmetric=*/false); }};
            const node_list& listed = analysis_.layout.matrix_rows;
            matched_ = matched_to(listed);
            analysis_.places = {A.places(), stored_part::both, places_in(listed), places_in(matched_)};
            refactor(request);
            return;
        }
        plan.list_rows(scalar_.rows, scalar_.block_starts);
        scalar_.cols = matched_to(scalar_.rows);
        const auto after_row = [&, step = rows() / 100 + 1](std::size_t row) {
            const auto bytes = static_cast<double>((scalar_.places.size() + rows()) * sizeof(Value));
            watch.check(bytes);
            if (scalar_.places.size() > scalar_pattern::max_entries) {
                watch.refuse(bytes, "since pivoting has filled a very sparse factor");
            }
            if (watch.goes_on && row % step == step - 1) {
                watch.tell(static_cast<double>(row + 1) / static_cast<double>(rows()));
            }
        };
        const std::size_t planned = 2 * as_size(plan.ordered->tree.entries);
        watch.allocate(static_cast<double>(planned) * sizeof(Value), [&] {
            buffer<Value> scaled;
            scales.apply_to(A, scaled);
            scalar_lu_search<Value>(scalar_, scalar_threshold())
                .run(A.places(), scaled.data(), planned + A.values.size(), after_row);
        });
        this->entries = scalar_.pivot_place(rows());
    }

    node_list wanted_;
    by_node<node_index> col_of_row_;
    /// Only until it is used.
    std::optional<lu_plan> plan_;
    bool has_fronts_ = false;
    pivoting rule_ = pivoting::lax;
    bool is_factored_ = false;
    bool has_old_pivots_ = false;
    scalar_factor<Value> scalar_;
    /// The product of the two scales of each entry.
    buffer<real> weights_;
    symbolic_factor analysis_;
    multifrontal<Value> fronts_;
    /// What fronts read: the scaled entries, and the column for each row of the analysis.
    buffer<Value> scaled_;
    node_list matched_;
};

} // namespace quadsparse::detail
