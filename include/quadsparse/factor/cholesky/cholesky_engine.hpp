#pragma once

#include <quadsparse/factor/analysis/analysis.hpp>
#include <quadsparse/factor/checks/hermitian_values.hpp>
#include <quadsparse/factor/checks/singularity.hpp>
#include <quadsparse/factor/cholesky/factorise.hpp>
#include <quadsparse/factor/cholesky/selected_inverse.hpp>
#include <quadsparse/factor/substitution/determinant.hpp>
#include <quadsparse/factor/substitution/factor_pair.hpp>

namespace quadsparse::detail {

template <field Value>
class cholesky_engine {
public:
    using value_type = Value;
    using real = real_of<Value>;
    static constexpr const char* name = "cholesky";

    using kernels_type = const strip_kernels<Value>*;
    template <class Arch, class>
    using kernels_job = strip_kernels_job<Arch, Value>;

    symbolic_factor analysis;
    /// For a caller that has found A Hermitian.
    bool trusts_symmetry = false;
    /// What the entries were rounded to, which is more where they come from a narrower type.
    double data_epsilon = epsilon_of<Value>;

    [[nodiscard]] const pattern<>& given() const { return given_; }
    [[nodiscard]] std::size_t rows() const { return given_.rows(); }
    [[nodiscard]] std::int64_t entries() const { return analysis.entries; }
    [[nodiscard]] const node_list& order() const { return analysis.order; }
    [[nodiscard]] const factor_values<Value>& factor() const { return L_; }
    [[nodiscard]] double norm() const { return values_.norm; }
    [[nodiscard]] std::size_t bytes() const {
        return given_.bytes() + analysis.bytes() + bytes_of(L_.entries, L_.inverses, values_.diagonal) +
               (kept_ ? kept_->A.bytes() : 0);
    }

    void analyse(int threads, const rows_view<Value>& A, const direct_options& options) {
        ordered_graph ordered = ordered_graph_of(A, options);
        analyse(threads, A, options, ordered);
    }

    QUADSPARSE_NOINLINE void analyse(int threads, const rows_view<Value>& A, const direct_options& options,
                                     ordered_graph& ordered) {
        analysis = {threads,
                    ordered,
                    ordered.tree.has_at_most(6) ? factor_form::columns : factor_form::strips,
                    options,
                    {name, sizeof(Value), options.max_bytes},
                    [&](std::size_t elements) { L_.entries.resize(elements); }};
        given_ = pattern_of(threads, A);
        part_ = stored_part_of(A.row_offsets(), A.col_indices().data());
        analysis.place_triangle(given_, part_);
        L_.inverses.resize(rows());
    }

    /// After a refusal there is no factor.
    QUADSPARSE_NOINLINE status take_values(int threads, kernels_type kernels, const rows_view<Value>& A,
                                           const direct_options& options) {
        if (complex_number<Value> && options.symmetry == matrix_symmetry::symmetric) {
            fail<std::invalid_argument>("cholesky: a complex symmetric matrix needs ldl");
        }
        kept_.reset();
        const auto shift = static_cast<real>(options.shift);
        if (const status checked = values_.take(threads, A, part_, shift,
                                                trusts_symmetry ? symmetry::known : symmetry::hermitian);
            !checked.ok()) {
            return checked;
        }
        const factor_layout& layout = analysis.layout;
        if (const std::size_t col =
                cholesky_factoriser<Value>(layout, analysis.places, *kernels, A.values().data(), shift, L_)
                    .run(threads, options.progress);
            col < rows()) {
            return {"the matrix is not positive definite: the pivot in row ",
                    as_size(layout.matrix_rows[col]), " is not positive, so it is indefinite or singular"};
        }
        return has_doubtful_pivot() && may_be_singular(threads, kernels) ? judge(threads, kernels, A, shift)
                                                                         : status{};
    }

    /// X may be B.
    void substitute(int threads, kernels_type kernels, dense_view<const Value> B, dense_view<Value> X) const {
        factor_pair<Value>{analysis.layout, L_, analysis.layout, L_}.solve(threads, *kernels, scratch_, B, X);
    }

    /// It is backward stable as it is. Only a nearly singular matrix needs refinement.
    status solve(int threads, kernels_type kernels, dense_view<const Value> B, dense_view<Value> X,
                 bool /*adjoint*/) const {
        if (!kept_) {
            substitute(threads, kernels, B, X);
            return {};
        }
        const auto with_factor = [&](dense_view<const Value> right, dense_view<Value> result,
                                     bool /*adjoint*/) { substitute(threads, kernels, right, result); };
        return refinement<Value>(kept_->A, kept_->scales, with_factor, false)
            .solve(B, X, {.is_nearly_singular = true});
    }

    [[nodiscard]] determinant_parts<Value> determinant() const {
        double sum = 0;
        for (const real inverse : L_.inverses) {
            sum -= 2 * std::log(static_cast<double>(inverse));
        }
        return {sum};
    }

    [[nodiscard]] csr_matrix<Value> selected_inverse(const strip_kernels<Value>& kernels) const {
        const pattern<>& A = given_;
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
    struct scaled_matrix {
        kept_matrix<Value> A;
        matrix_scales<Value> scales;
    };

    /// Whether a pivot is so small, beside its own diagonal entry or beside all of them, that it may be only
    /// rounding.
    [[nodiscard]] bool has_doubtful_pivot() const {
        const double trace = std::accumulate(values_.diagonal.begin(), values_.diagonal.end(), 0.0);
        const double share =
            std::max<>(std::sqrt(data_epsilon), 64 * data_epsilon * static_cast<double>(rows()));
        for (std::size_t col = 0; col < rows(); ++col) {
            const auto inverse = static_cast<double>(L_.inverses[col]);
            const auto own = static_cast<double>(values_.diagonal[as_size(analysis.layout.matrix_rows[col])]);
            if (inverse * std::max<>(share * own, 64 * data_epsilon * trace) * inverse > 1) {
                return true;
            }
        }
        return false;
    }

    /// Rounding can leave a small positive pivot where a singular matrix has a zero. A solve then returns
    /// nearly a null vector: one whose x^H A x is no more than the rounding of its terms.
    [[nodiscard]] bool may_be_singular(int threads, kernels_type kernels) const {
        dense_matrix<Value> x(rows(), 1);
        const auto root = [&](std::size_t row) { return std::sqrt(values_.diagonal[row]); };
        buffer<Value> start(rows());
        // In float, one step misses a null vector that the start is nearly orthogonal to.
        for (int step = 0; step < (std::same_as<real, float> ? 2 : 1); ++step) {
            for (std::size_t row = 0; row < rows(); ++row) {
                start[row] = step == 0 ? Value{pseudo_random<real>(row)}
                                       : x(row, 0) * root(row) * std::numeric_limits<real>::epsilon();
                x(row, 0) = start[row] * root(row);
            }
            substitute(threads, kernels, x.view(), x.view());
        }
        double energy = 0;
        double terms = 0;

        for (std::size_t col = 0; col < rows(); ++col) {
            const factor_layout& layout = analysis.layout;
            const std::size_t row = as_size(layout.matrix_rows[col]);
            // Many equal terms all round the same way, as in the row of a hub. float has no room for a
            // margin.
            const std::size_t hub_length =
                given_.row(row).size() -
                std::min<>(given_.row(row).size(), 2 * given_.columns.size() / rows());
            const double roundings =
                (std::same_as<real, float> ? 5 : 16) +
                static_cast<double>(hub_length +
                                    layout.updates_of(as_size(layout.supernode_of_col[col])).size()) /
                    4;
            const auto scaled = static_cast<std::complex<double>>(x(row, 0) * root(row));
            energy += (std::conj(scaled) * static_cast<std::complex<double>>(start[row])).real();
            terms += roundings * std::norm(scaled);
        }
        return !(energy > data_epsilon * terms);
    }

    /// Keeps a matrix that is regular after all.
    QUADSPARSE_NOINLINE status judge(int threads, kernels_type kernels, const rows_view<Value>& A,
                                     real shift) {
        scaled_matrix kept;
        kept.A.take_pattern(threads, A, /*symmetric=*/true);
        kept.A.conjugates = true;
        static_cast<void>(kept.A.take(A, shift));
        for (const real entry : values_.diagonal) {
            kept.scales.rows.push_back(power_of_two<real>(-half_of(rough_log(entry))));
        }
        kept.scales.cols = kept.scales.rows;
        const auto with_factor = [&](dense_view<const Value> right, dense_view<Value> result,
                                     bool /*adjoint*/) { substitute(threads, kernels, right, result); };
        if (const std::size_t row =
                singularity_test<Value>(kept.A, kept.scales, with_factor, data_epsilon).dependent_row;
            row < rows()) {
            return {"the matrix is singular to the precision of its type, and so not positive definite: row ",
                    row, " depends on others"};
        }
        kept_ = std::move(kept);
        return {};
    }

    pattern<> given_;
    stored_part part_ = stored_part::lower;
    hermitian_values<Value> values_;
    factor_values<Value> L_;
    kept_scratch<Value> scratch_;
    /// Only where the matrix is nearly singular.
    std::optional<scaled_matrix> kept_;
};

} // namespace quadsparse::detail
