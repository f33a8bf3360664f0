#pragma once

#include <quadsparse/precondition/triangular/sweep.hpp>
#include <quadsparse/system/engine.hpp>

namespace quadsparse {

/// For gauss_seidel, incomplete_cholesky and incomplete_lu.
struct preconditioner_options {
    /// Stores the triangles of a double matrix as float, if they fit its range. Sums stay in double.
    bool single_precision = true;
};

namespace detail {

/// The base of the engines of the form (I + L) D (I + U), with strict triangles on A's pattern. Each adds
/// take_values(), which ends in store().
template <field Value>
class two_sweeps {
public:
    using value_type = Value;
    using options_type = preconditioner_options;

    [[nodiscard]] std::size_t rows() const { return lower().rows(); }

    void analyse(int threads, const rows_view<Value>& A, const preconditioner_options& options) {
        lay_out(threads, strict_triangle_of(threads, A, triangle::lower),
                strict_triangle_of(threads, A, triangle::upper), options);
    }

    [[nodiscard]] std::size_t first_differing_row(int threads, const rows_view<Value>& A) const {
        return std::min<>(detail::first_differing_row(threads, lower(), A),
                          detail::first_differing_row(threads, upper(), A));
    }

    template <architecture Arch>
    void apply(int threads, const Value* r, Value* z) const {
        run_sweep<baseline_of<Arch>, true>(threads, lower_, forward_, r, z);
        run_sweep<baseline_of<Arch>, true>(threads, upper_, backward_, z, z);
    }

protected:
    struct parts {
        buffer<Value> lower;
        buffer<Value> diagonal;
        buffer<Value> upper;
    };

    [[nodiscard]] const triangle_pattern& lower() const { return lower_.pattern; }
    [[nodiscard]] const triangle_pattern& upper() const { return upper_.pattern; }

    QUADSPARSE_NOINLINE void lay_out(int threads, triangle_pattern L, triangle_pattern U,
                                     const preconditioner_options& options) {
        options_ = options;
        lower_ = analyse_sweep(threads, std::move(L));
        upper_ = analyse_sweep(threads, std::move(U));
    }

    [[nodiscard]] parts parts_of(int threads, const prepared_matrix<Value>& A) const {
        return {values_on(threads, lower(), A), A.diagonal(), values_on(threads, upper(), A)};
    }

    QUADSPARSE_NOINLINE void store(int threads, parts& given) {
        const bool single = options_.single_precision && fits_single(given.lower) && fits_single(given.upper);
        sweep_values<Value> forward = packed(threads, lower_, given.lower, single);
        backward_ = packed(threads, upper_, given.upper, single);
        forward_ = std::move(forward);
        for (Value& pivot : given.diagonal) {
            pivot = Value{1} / pivot;
        }
        backward_.factors = std::move(given.diagonal);
    }

private:
    QUADSPARSE_NOINLINE static bool fits_single(const buffer<Value>& entries) {
        using real = real_of<Value>;
        using limits = std::numeric_limits<float>;
        const auto outside = []<class T>(T count, T part) {
            using std::abs;
            const T size = abs(part);
            const auto is_outside =
                size > T(real{(limits::max)()}) || (size < T(real{(limits::min)()}) && size > T(0));
            if constexpr (std::floating_point<T>) {
                return is_outside ? T{1} : count;
            } else {
                return select(is_outside, T(1), count);
            }
        };
        return sum_over<default_arch, real, 1>(
                   0, entries.size() * sizeof(Value) / sizeof(real),
                   [&, parts = reinterpret_cast<const real*>(entries.data())]<class Pack>(std::size_t i,
                                                                                          Pack* count) {
                       *count = count->combine(Pack::load(parts + i), outside);
                   })[0] == 0;
    }

    static sweep_values<Value> packed(int threads, const sweep_layout& layout, const buffer<Value>& entries,
                                      bool single) {
        return single
                   ? sweep_values<Value>{{}, {}, in_sweep_order<single_of<Value>>(threads, layout, entries)}
                   : sweep_values<Value>{{}, in_sweep_order<Value>(threads, layout, entries), {}};
    }

    preconditioner_options options_;
    sweep_layout lower_;
    sweep_layout upper_;
    sweep_values<Value> forward_;
    sweep_values<Value> backward_;
};

} // namespace detail
} // namespace quadsparse
