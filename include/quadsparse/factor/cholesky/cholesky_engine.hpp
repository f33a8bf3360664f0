#pragma once

#include <quadsparse/factor/checks/judge.hpp>
#include <quadsparse/factor/cholesky/factorise.hpp>
#include <quadsparse/factor/cholesky/selected_inverse.hpp>
#include <quadsparse/factor/substitution/symmetric_parts.hpp>
#include <quadsparse/system/symmetry.hpp>

namespace quadsparse::detail {

template <field Value>
class cholesky_engine final : public factorisation<Value> {
public:
    using real = real_of<Value>;
    using factorisation<Value>::rows;
    static constexpr const char* name = "cholesky";
    static constexpr bool pivots = false;
    static constexpr factor_costs costs{.work = 1, .elements = 1.5};

    symbolic_factor analysis;
    factor_values<Value> L;

    explicit cholesky_engine(const prepared_matrix<Value>& given)
        : factorisation<Value>(given, /*is_symmetric=*/true) {}

    [[nodiscard]] const node_list& order() const { return analysis.order; }
    [[nodiscard]] double norm() const { return norm_; }
    [[nodiscard]] std::size_t bytes() const { return this->A.bytes() + analysis.bytes() + L.bytes(); }

    void analyse(const factor_request<Value>& request) override {
        const std::shared_ptr<ordered_graph> graph = this->take_order(request);
        analysis = {request.with.threads,
                    *graph,
                    graph->tree.has_at_most(6) && graph->kept_nodes.empty() ? factor_form::columns
                                                                            : factor_form::strips,
                    request.watch,
                    sizeof(Value),
                    [&](std::size_t elements) { L.stores[0].resize(elements); }};
        analysis.place_triangle(this->A.given, request.A.part());
        L.inverses.resize(rows());
        this->entries = graph->tree.entries;
    }

    /// It needs no pivots, and so verifies itself.
    status factor(const factor_request<Value>& request) override {
        if (complex_number<Value> && request.options.symmetry == matrix_symmetry::symmetric) {
            fail<std::invalid_argument>("cholesky: a complex symmetric matrix needs ldl");
        }
        buffer<Value> diagonal = request.shifted_diagonal();
        const auto root_of_size = [&](std::size_t row) { return std::sqrt(rough_size(diagonal[row])); };
        if (const status checked = check_symmetry<Value>(
                request.A, /*may_be_triangle=*/true, symmetry::hermitian, root_of_size, this->A.conjugates);
            !checked.ok()) {
            return checked;
        }
        cholesky_factoriser<Value> factoriser(analysis.layout, analysis.places, *request.with.kernels.strips,
                                              request.A.values().data(), diagonal.data(), L);
        if (const std::size_t col = factoriser.run(request.with.threads, request.watch); col < rows()) {
            return {"the matrix is not positive definite: the pivot in row ",
                    as_size(analysis.layout.matrix_rows[col]),
                    " is not positive, so it is indefinite or singular"};
        }
        find_norm(request.A, diagonal);
        this->findings = {.inertia = {request.A.rows()}, .is_verified = true, .is_stable_as_is = true};
        return has_doubtful_pivot(diagonal, request.A.data_epsilon) && may_be_singular(request, diagonal)
                   ? check_regular(request, std::move(diagonal))
                   : status{};
    }

    void substitute(const factor_means<Value>& with, lane_vectors<const Value> b, lane_vectors<Value> x,
                    bool /*adjoint*/) const override {
        const row_mapping<Value> permutation{analysis.layout.matrix_rows.data()};
        factor_pair<Value>{analysis.layout, L, analysis.layout, L, permutation, permutation}.solve(
            with.threads, *with.kernels.strips, permuted_, b, x);
    }

    [[nodiscard]] symmetric_parts<Value> parts() const { return {analysis.layout, L, order(), permuted_}; }

    [[nodiscard]] determinant_parts<Value> determinant() const {
        double sum = 0;
        for (const real inverse : L.inverses) {
            sum -= 2 * std::log(static_cast<double>(inverse));
        }
        return {sum};
    }

    [[nodiscard]] csr_matrix<Value> selected_inverse(const strip_kernels<Value>& kernels) const {
        const pattern<>& given = this->A.given;
        const inverse_on_pattern<Value> Z(analysis.layout, L, kernels);
        const by_node<node_index> places = places_in(analysis.layout.matrix_rows);
        rows_draft<Value> result{given.offsets, given.columns, {}};
        for (std::size_t row = 0; row < rows(); ++row) {
            for (const node_index col : given.row(row)) {
                result.values.push_back(Z(places[row], places[col]));
            }
        }
        return owned_square(std::move(result), "selected_inverse: the number of entries");
    }

private:
    void find_norm(const prepared_matrix<Value>& given, const buffer<Value>& diagonal) {
        buffer<real> sums = given.row_sums();
        if (given.part() != stored_part::both) {
            for_each_stored(given.view(), [&](std::size_t row, std::size_t col, Value value) {
                sums[col] += col == row ? 0 : std::abs(value);
            });
        }
        norm_ = 0;
        for (std::size_t row = 0; row < rows(); ++row) {
            norm_ = std::max<>(norm_, static_cast<double>(sums[row] - rough_size(given.diagonal()[row]) +
                                                          rough_size(diagonal[row])));
        }
    }

    /// Whether a pivot is so small, beside its own diagonal entry or beside all of them, that it may be only
    /// rounding.
    [[nodiscard]] bool has_doubtful_pivot(const buffer<Value>& diagonal, double data_epsilon) const {
        double trace = 0;
        for (const Value entry : diagonal) {
            trace += static_cast<double>(std::real(entry));
        }
        const double share =
            std::max<>(std::sqrt(data_epsilon), 64 * data_epsilon * static_cast<double>(rows()));
        for (std::size_t col = 0; col < rows(); ++col) {
            const auto inverse = static_cast<double>(L.inverses[col]);
            const auto own =
                static_cast<double>(std::real(diagonal[as_size(analysis.layout.matrix_rows[col])]));
            if (inverse * std::max<>(share * own, 64 * data_epsilon * trace) * inverse > 1) {
                return true;
            }
        }
        return false;
    }

    /// Rounding can leave a small positive pivot where a singular matrix has a zero. A solve then returns
    /// nearly a null vector: one whose x^H A x is no more than the rounding of its terms. This spares most
    /// stiff matrices the judge, which needs a copy of them.
    [[nodiscard]] bool may_be_singular(const factor_request<Value>& request,
                                       const buffer<Value>& diagonal) const {
        const auto root = [&](std::size_t row) { return std::sqrt(std::real(diagonal[row])); };
        buffer<Value> x(rows());
        buffer<Value> start(rows());
        // In float, one step misses a null vector that the start is nearly orthogonal to.
        for (int step = 0; step < (std::same_as<real, float> ? 2 : 1); ++step) {
            for (std::size_t row = 0; row < rows(); ++row) {
                start[row] = step == 0 ? Value{pseudo_random<real>(row)}
                                       : x[row] * root(row) * std::numeric_limits<real>::epsilon();
                x[row] = start[row] * root(row);
            }
            substitute(request.with, {x.data(), rows()}, {x.data(), rows()}, /*adjoint=*/false);
        }
        const factor_layout& layout = analysis.layout;
        const pattern<>& given = this->A.given;
        double energy = 0;
        double terms = 0;
        for (std::size_t col = 0; col < rows(); ++col) {
            const std::size_t row = as_size(layout.matrix_rows[col]);
            // Many equal terms all round the same way, as in the row of a hub. float has no room for a
            // margin.
            const std::size_t hub_length =
                given.row(row).size() - std::min<>(given.row(row).size(), 2 * given.columns.size() / rows());
            const double roundings =
                (std::same_as<real, float> ? 5 : 16) +
                static_cast<double>(hub_length +
                                    layout.updates_of(as_size(layout.supernode_of_col[col])).size()) /
                    4;
            const auto scaled = static_cast<std::complex<double>>(x[row] * root(row));
            energy += (std::conj(scaled) * static_cast<std::complex<double>>(start[row])).real();
            terms += roundings * std::norm(scaled);
        }
        return !(energy > request.A.data_epsilon * terms);
    }

    /// Only a nearly singular
    /// matrix stays, for refinement.
    QUADSPARSE_NOINLINE status check_regular(const factor_request<Value>& request, buffer<Value> diagonal) {
        this->scales.rows.resize(rows());
        std::ranges::transform(diagonal, this->scales.rows.begin(),
                               [](Value entry) { return power_of_two<real>(-half_of(rough_log(entry))); });
        this->scales.cols = this->scales.rows;
        this->A.take(request.A, std::move(diagonal));
        const std::size_t row =
            judge<Value>(*this, request, {.may_be_unstable = false, .may_be_singular = true}).dependent_row;
        if (row < rows()) {
            return {"the matrix is singular to the precision of its type, and so not positive definite: row ",
                    row, " depends on others"};
        }
        this->findings.is_stable_as_is = !this->findings.is_nearly_singular;
        if (this->findings.is_stable_as_is) {
            this->A.values = {};
        }
        return {};
    }

    double norm_ = 0;
    kept_scratch<Value> permuted_;
};

} // namespace quadsparse::detail
