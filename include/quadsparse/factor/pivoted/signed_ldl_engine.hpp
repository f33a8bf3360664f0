#pragma once

#include <quadsparse/factor/cholesky/factorise.hpp>
#include <quadsparse/factor/pivoted/ldl_engine.hpp>

namespace quadsparse::detail {

/// The public ldl. With the option `pivot_signs` it keeps to its order, and runs on Cholesky's kernel.
template <field Value>
class signed_ldl_engine final : public ldl_engine<Value> {
public:
    using base = ldl_engine<Value>;
    using base::base, base::A, base::rows;
    using typename base::real, typename base::request_type;

    std::int64_t replaced_pivots = 0;

    void analyse(const request_type& request) override {
        signs_ = request.options.pivot_signs.items;
        if (signs_.empty()) {
            return base::analyse(request);
        }
        this->order_with_pairs(request, {});
        const std::shared_ptr<ordered_graph> graph = this->take_order(request);
        this->lay_out(request, *graph,
                      graph->tree.has_at_most(12) ? factor_form::columns : factor_form::strips);
        this->analysis_.place_triangle(A.given, request.A.part());
        this->entries = graph->tree.entries;
    }

    status factor(const request_type& request) override {
        if (const std::vector<std::int64_t>& signs = request.options.pivot_signs.items; !signs.empty()) {
            signs_ = signs;
        }
        return signs_.empty() ? base::factor(request) : factor_with_signs(request);
    }

    status verify(const request_type& request) override {
        return signs_.empty() ? base::verify(request) : status{};
    }

    [[nodiscard]] determinant_parts<Value> determinant() const {
        determinant_parts<Value> found = base::determinant();
        for (std::size_t col = 0; !signs_.empty() && col < rows(); ++col) {
            found.log -= 2 * std::log(static_cast<double>(this->fronts_.factor.triangles[0].inverses[col]));
        }
        return found;
    }

private:
    QUADSPARSE_NOINLINE status factor_with_signs(const request_type& request) {
        if (complex_number<Value> && request.options.symmetry == matrix_symmetry::symmetric) {
            fail<std::invalid_argument>(
                "ldl: pivot_signs are for a Hermitian matrix, and not for a complex symmetric one");
        }
        A.take(request.A, request.shifted_diagonal());
        const buffer<real> sizes = diagonal_sizes();
        const auto root_of_size = [&](std::size_t row) { return std::sqrt(sizes[row]); };
        if (const status checked = check_symmetry<Value>(request.A, /*may_be_triangle=*/true,
                                                         symmetry::hermitian, root_of_size, A.conjugates);
            !checked.ok()) {
            return checked;
        }
        pivoted_factor<Value>& F = this->fronts_.factor;
        const node_list& listed = F.layouts[0].matrix_rows;
        buffer<real> signs(rows());
        buffer<real> terms(rows());
        F.inverses.resize(rows());
        F.triangles[0].inverses.resize(rows());
        for (std::size_t col = 0; col < rows(); ++col) {
            signs[col] = static_cast<real>(signs_[as_size(listed[col])]);
            terms[col] = sizes[as_size(listed[col])];
            F.inverses[col] = {signs[col], {}};
        }
        signed_pivots<Value> fixed{signs.data(), terms.data()};
        cholesky_factoriser<Value, /*Signed=*/true> factoriser(
            F.layouts[0], this->analysis_.places, *request.with.kernels.strips, request.A.values().data(),
            A.diagonal.data(), F.triangles[0], &fixed);
        if (const std::size_t col = factoriser.run(request.with.threads, request.watch); col < rows()) {
            return {"the pivot in row ", as_size(listed[col]),
                    " overflows, so the matrix is far from quasi-definite with these signs"};
        }
        replaced_pivots = fixed.replaced;
        const std::int64_t positive = std::ranges::count(signs_, 1);
        this->findings = {.inertia = {positive, request.A.rows() - positive},
                          .is_verified = true,
                          .takes_any_answer = true};
        return {};
    }

    /// A zero on the diagonal counts as the size that its neighbours would give it.
    [[nodiscard]] buffer<real> diagonal_sizes() const {
        buffer<real> sizes(rows());
        std::ranges::transform(A.diagonal, sizes.begin(), [](Value entry) { return rough_size(entry); });
        if (std::ranges::count(sizes, 0) > 0) {
            const buffer<std::int32_t> logs = natural_scale_logs(A.view(), A.diagonal);
            for (std::size_t row = 0; row < rows(); ++row) {
                sizes[row] = sizes[row] > 0 ? sizes[row] : power_of_two<real>(-2 * std::int64_t{logs[row]});
            }
        }
        return sizes;
    }

    /// Empty where it pivots.
    std::vector<std::int64_t> signs_;
};

} // namespace quadsparse::detail
