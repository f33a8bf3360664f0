#pragma once

#include <quadsparse/solvers/direct/determinant.hpp>
#include <quadsparse/solvers/direct/hermitian_values.hpp>
#include <quadsparse/solvers/direct/multifrontal.hpp>
#include <quadsparse/solvers/direct/scaling.hpp>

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

    [[nodiscard]] const pattern<>& given() const { return A_.given; }
    [[nodiscard]] std::size_t rows() const { return A_.rows(); }
    [[nodiscard]] std::int64_t entries() const { return fronts_.factor.entries(); }
    [[nodiscard]] const node_list& order() const { return analysis.order; }
    [[nodiscard]] double norm() const { return A_.norm(); }
    [[nodiscard]] std::size_t bytes() const { return A_.bytes() + analysis.bytes() + fronts_.factor.bytes(); }
    [[nodiscard]] bool is_singular() const { return inertia_.zero > 0; }
    [[nodiscard]] bool is_hermitian() const { return A_.conjugates; }
    [[nodiscard]] matrix_inertia inertia() const { return inertia_; }

    QUADSPARSE_NOINLINE void analyse(int threads, const rows_view<Value>& A, const direct_options& options) {
        ordered_graph ordered = ordered_graph_of(A, options);
        analysis = {threads,
                    ordered,
                    /*as_fronts=*/true,
                    {name, sizeof(Value), as_size<std::int64_t>(options.max_bytes)},
                    [&](std::size_t elements) { fronts_.reserve(elements, true); }};
        A_.given = pattern_of(threads, A);
        part_ = stored_part_of(A_.given);
        A_.mirrors = part_ != stored_part::both;
        analysis.place_triangle(A_.given, part_);
    }

    QUADSPARSE_NOINLINE status take_values(int threads, const kernels_type& kernels,
                                           const rows_view<Value>& A, const direct_options& options) {
        hermitian_values<Value> checked;
        if (const status found = checked.take(threads, A, part_, 0, /*may_be_symmetric=*/true); !found.ok()) {
            return found;
        }
        A_.conjugates = checked.conjugates;
        if (A_.take(A, static_cast<real>(options.shift))) {
            analysis.place_triangle(A_.places(), part_);
        }
        scales_ = symmetric_scales(A_);
        const buffer<Value> scaled = scales_.applied_to(A_);
        const auto factor = [&](real tiny, real threshold) {
            const node_index* const originals = analysis.layout.matrix_rows.data();
            fronts_.run(threads, {analysis, kernels, scaled.data(), true, A_.conjugates, tiny, threshold},
                        {originals, originals}, options.progress);
            return count_signs();
        };
        const auto with_factor = [&](dense_view<Value> X, bool adjoint) {
            substitute(threads, kernels, X, adjoint);
        };
        // A row that depends on others though no pivot shows it, or else the number of rows.
        const auto hidden_zero = [&](real smallest) {
            return smallest < doubtful_pivot<Value>(rows()) * std::max<real>(fronts_.growth(), 1)
                       ? A_.dependent_row(with_factor, scales_.rows, scales_.cols)
                       : rows();
        };
        // Delays can multiply the work, as in an interior-point method. So small pivots are tried first, and
        // refinement makes up for them. Where the diagonal has zeros, the smallest are mostly rounding.
        const bool has_zeros = std::ranges::count(checked.diagonal, static_cast<real>(-options.shift)) > 0;
        for (std::size_t k = has_zeros ? 1 : 0; k < thresholds.size(); ++k) {
            const real smallest = factor(16 * epsilon, static_cast<real>(thresholds[k]));
            const bool is_stable =
                fronts_.growth() < harmless_growth<Value> ||
                (is_singular() ? k + 1 == thresholds.size() : A_.refines_quickly(with_factor, scales_.rows));
            if (is_stable) {
                if (hidden_zero(smallest) == rows()) {
                    return {};
                }
                break;
            }
        }
        // Rounding can leave a larger pivot where a singular matrix has a zero. Strict pivots keep that one
        // small.
        for (real tiny = 16 * epsilon;;) {
            const real smallest = factor(tiny, real{1} / 4);
            const std::size_t row = hidden_zero(smallest);
            tiny = 4 * std::max(tiny, smallest);
            if (row == rows() || !(tiny < 64 * std::sqrt(epsilon))) {
                return row == rows() ? status{}
                                     : status{"the matrix is singular, and rounding hides its rank: row ",
                                              row, " depends on others"};
            }
        }
    }

    /// In place, with no refinement.
    void substitute(int threads, const kernels_type& kernels, dense_view<Value> X, bool adjoint) const {
        scales_.around(X, adjoint, [&] { fronts_.factor.solve(threads, *kernels.solves, X, adjoint); });
    }

    status solve(int threads, const kernels_type& kernels, dense_view<const Value> B, dense_view<Value> X,
                 bool adjoint) const {
        // The row of a zero pivot takes the rounding of all others.
        const real limit =
            max_backward_error<Value> + (is_singular() ? 4 * epsilon * static_cast<real>(rows()) : 0);
        return A_.solve([&](dense_view<Value> own,
                            bool with_adjoint) { substitute(threads, kernels, own, with_adjoint); },
                        B, X, adjoint, limit);
    }

    [[nodiscard]] determinant_parts<Value> determinant() const {
        determinant_parts<Value> found{-scales_.log_determinant()};
        fronts_.factor.for_each_pivot(
            [&](std::size_t, std::size_t, Value inverse, Value) { found.divide_by(inverse); });
        return found;
    }

private:
    static constexpr real epsilon = std::numeric_limits<real>::epsilon();

    static constexpr std::array<float, 3> thresholds =
        std::same_as<real, float> ? std::array{1e-5F, 1e-3F, 1e-2F} : std::array{1e-10F, 1e-5F, 1e-2F};

    /// Returns the size of the smallest pivot that is not zero.
    real count_signs() {
        inertia_ = {};
        real largest_inverse = 0;
        fronts_.factor.for_each_pivot([&](std::size_t, std::size_t size, Value inverse, Value first) {
            const bool both_signs = size == 2 && std::real(inverse) < 0;
            (inverse == Value{}                   ? inertia_.zero
             : std::real(first) > 0 || both_signs ? inertia_.positive
                                                  : inertia_.negative) +=
                both_signs ? 1 : static_cast<std::int64_t>(size);
            inertia_.negative += both_signs ? 1 : 0;
        });
        for (const auto& [diagonal, below] : fronts_.factor.inverses) {
            largest_inverse = std::max({largest_inverse, rough_size(diagonal), rough_size(below)});
        }
        return 1 / largest_inverse;
    }

    kept_matrix<Value> A_;
    stored_part part_ = stored_part::lower;
    matrix_scales<Value> scales_;
    multifrontal<Value> fronts_;
    matrix_inertia inertia_;
};

} // namespace detail
} // namespace quadsparse
