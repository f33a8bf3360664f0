#pragma once

#include <quadsparse/factor/checks/judge.hpp>
#include <quadsparse/factor/cholesky/fixed_order_factor.hpp>
#include <quadsparse/factor/cholesky/selected_inverse.hpp>
#include <quadsparse/system/symmetry.hpp>

namespace quadsparse::detail {

template <field Value>
class cholesky_engine final : public factorisation<Value> {
public:
    using real = real_of<Value>;
    using factorisation<Value>::A, factorisation<Value>::rows;
    static constexpr const char* name = "cholesky";
    static constexpr bool pivots = false;
    static constexpr factor_costs costs{.work = 1, .elements = 1.5};

    fixed_order_factor<Value> stored;

    explicit cholesky_engine(const prepared_matrix<Value>& given)
        : factorisation<Value>(given, /*is_symmetric=*/true) {}

    [[nodiscard]] const node_list& order() const { return stored.order(); }
    [[nodiscard]] double norm() const {
        return static_cast<double>(stored.is_scalar() ? A.largest_row_sum() : (std::ranges::max)(row_sums_));
    }
    [[nodiscard]] std::size_t bytes() const { return A.bytes() + stored.bytes(); }

    void analyse(const factor_request<Value>& request) override {
        const std::shared_ptr<ordered_graph> graph = this->take_order(request);
        stored.analyse(request, *graph, A);
        this->entries = graph->tree.entries;
    }

    /// It needs no pivots, and so verifies itself.
    status factor(const factor_request<Value>& request) override {
        if (complex_number<Value> && request.options.symmetry == matrix_symmetry::symmetric) {
            fail<std::invalid_argument>("cholesky: a complex symmetric matrix needs ldl");
        }
        if (stored.is_scalar()) {
            A.take(request.A, request.options);
        } else {
            A.take_diagonal(request.A, request.options);
        }
        const auto root_of_size = [&](std::size_t row) { return std::sqrt(rough_size(A.diagonal[row])); };
        if (const status checked = check_symmetry<Value>(request.A, /*may_be_triangle=*/true,
                                                         symmetry::hermitian, root_of_size, A.conjugates);
            !checked.ok()) {
            return checked;
        }
        if (const std::size_t col = stored.factor(request, A); col < rows()) {
            if (stored.leaves_range_at(col, request, A)) {
                return factor(request);
            }
            return {"the matrix is not positive definite: the pivot in row ", as_size(stored.listed()[col]),
                    " is not positive, so it is indefinite or singular"};
        }
        if (!stored.is_scalar()) {
            sum_rows(request.A);
        }
        this->findings = {.inertia = {request.A.rows()}, .is_verified = true, .is_stable_as_is = true};
        return has_doubtful_pivot(request.A.data_epsilon) && may_be_singular(request) ? check_regular(request)
                                                                                      : status{};
    }

    void substitute(const factor_means<Value>& with, lane_vectors<const Value> b, lane_vectors<Value> x,
                    bool adjoint) const override {
        stored.substitute(with, b, x, adjoint);
    }

    [[nodiscard]] symmetric_parts<Value> parts() const { return stored.parts(); }
    [[nodiscard]] determinant_parts<Value> determinant() const { return {stored.determinant().log}; }

    [[nodiscard]] csr_matrix<Value> selected_inverse(const strip_kernels<Value>& kernels) const {
        const pattern<>& given = A.given;
        const fixed_order_factor<Value> copy =
            stored.is_scalar() ? stored.in_strips(A) : fixed_order_factor<Value>();
        const fixed_order_factor<Value>& strips = stored.is_scalar() ? copy : stored;
        const inverse_on_pattern<Value> Z(strips.analysis.layout, strips.L, kernels);
        const by_node<node_index> places = places_in(strips.listed());
        rows_draft<Value> result{given.offsets, given.columns, {}};
        for (std::size_t row = 0; row < rows(); ++row) {
            for (const node_index col : given.row(row)) {
                result.values.push_back(Z(places[row], places[col]));
            }
        }
        return owned_square(std::move(result), "selected_inverse: the number of entries");
    }

private:
    void sum_rows(const prepared_matrix<Value>& given) {
        row_sums_ = given.row_sums();
        for (std::size_t row = 0; row < rows(); ++row) {
            row_sums_[row] += rough_size(A.diagonal[row]) - rough_size(given.diagonal()[row]);
        }
        if (given.part() != stored_part::both) {
            for_each_stored(given.view(), [&](std::size_t row, std::size_t col, Value value) {
                row_sums_[col] += col == row ? 0 : std::abs(value);
            });
        }
    }

    /// Whether a pivot is so small, beside its own diagonal entry or beside all of them, that it may be only
    /// rounding.
    [[nodiscard]] bool has_doubtful_pivot(double data_epsilon) const {
        double trace = 0;
        for (const Value entry : A.diagonal) {
            trace += static_cast<double>(std::real(entry));
        }
        const double share =
            std::max<>(std::sqrt(data_epsilon), 64 * data_epsilon * static_cast<double>(rows()));
        for (std::size_t col = 0; col < rows(); ++col) {
            const auto own = static_cast<double>(std::real(A.diagonal[as_size(stored.listed()[col])]));
            if (stored.over_pivot(static_cast<real>(std::max<>(share * own, 64 * data_epsilon * trace)),
                                  col) > 1) {
                return true;
            }
        }
        return false;
    }

    /// Rounding can leave a small positive pivot where a singular matrix has a zero. A solve then returns
    /// nearly a null vector: one whose x^H A x is no more than the rounding of its terms. This spares most
    /// stiff matrices the judge, which needs a copy of them.
    [[nodiscard]] bool may_be_singular(const factor_request<Value>& request) const {
        bool found = false;
        this->scratch.lend(2 * rows(),
                           [&](Value* room) { found = finds_null_vector(request, room, room + rows()); });
        return found;
    }

    [[nodiscard]] bool finds_null_vector(const factor_request<Value>& request, Value* start, Value* x) const {
        const auto root = [&](std::size_t row) { return std::sqrt(std::real(A.diagonal[row])); };
        // In float, one step misses a null vector that the start is nearly orthogonal to.
        for (int step = 0; step < (std::same_as<real, float> ? 2 : 1); ++step) {
            for (std::size_t row = 0; row < rows(); ++row) {
                start[row] = step == 0 ? Value{pseudo_random<real>(row)}
                                       : x[row] * root(row) * std::numeric_limits<real>::epsilon();
                x[row] = start[row] * root(row);
            }
            substitute(request.with, {x, rows()}, {x, rows()}, /*adjoint=*/false);
        }

        const pattern<>& given = A.given;
        const std::size_t usual_length = 2 * given.columns.size() / rows();
        double energy = 0;
        double terms = 0;
        for (std::size_t col = 0; col < rows(); ++col) {
            const std::size_t row = as_size(stored.listed()[col]);
            // Many equal terms all round the same way, as in the row of a hub. float has no room for a
            // margin.
            const std::size_t hub_length =
                given.row(row).size() - std::min<>(given.row(row).size(), usual_length);
            const double roundings = (std::same_as<real, float> ? 5 : 16) +
                                     static_cast<double>(hub_length + stored.updates_of(col)) / 4;
            const auto scaled = static_cast<double_of<Value>>(x[row] * root(row));
            energy += static_cast<double>(
                std::real(times(conjugated(scaled), static_cast<double_of<Value>>(start[row]))));
            terms += roundings * static_cast<double>(std::norm(scaled));
        }
        return !(energy > request.A.data_epsilon * terms);
    }

    /// Strips keep only a nearly singular matrix, for refinement.
    QUADSPARSE_NOINLINE status check_regular(const factor_request<Value>& request) {
        this->scales.rows.resize(rows());
        std::ranges::transform(A.diagonal, this->scales.rows.begin(),
                               [](Value entry) { return power_of_two<real>(-half_of(rough_log(entry))); });
        this->scales.cols = this->scales.rows;
        A.take(request.A, request.options);
        const std::size_t row =
            judge<Value>(*this, request, {.may_be_unstable = false, .may_be_singular = true}).dependent_row;
        if (row < rows()) {
            return {"the matrix is singular to the precision of its type, and so not positive definite: row ",
                    row, " depends on others"};
        }
        this->findings.is_stable_as_is = !this->findings.is_nearly_singular;
        if (this->findings.is_stable_as_is && !stored.is_scalar()) {
            A.values = {};
        }
        return {};
    }

    buffer<real> row_sums_;
};

} // namespace quadsparse::detail
