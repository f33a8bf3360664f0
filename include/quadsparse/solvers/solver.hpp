#pragma once

#include <quadsparse/solvers/choice/chooser.hpp>
#include <quadsparse/system/solve_error.hpp>
#include <quadsparse/system/spread.hpp>

namespace quadsparse {
namespace detail {

template <architecture Arch, field Value>
struct packer_job : job<iteration_unit, precompiled_for<Arch, Value>> {
    static linear_map<Value> run(int threads, const rows_view<Value>& A, qcsr_matrix<Value>& Q) {
        Q = builder_for(A)(threads, A, {});
        return map_of_matrix<Arch, Value>(threads, Q);
    }
};

} // namespace detail

/// Solves many systems with one matrix, as solve() does one. It owns a copy of A, and keeps the way that it
/// has found and its set-up. A solve changes it, so one thread at a time may use it. It can be moved, but not
/// copied.
template <detail::field Value>
class solver {
public:
    /// That of the vectors.
    using value_type = Value;

    /// It has no rows.
    solver() = default;

    /// The set-up waits for the first solve. Throws std::invalid_argument if A is not square, or a hint does
    /// not fit it.
    template <execution_policy Policy, detail::matrix_for<Value> Matrix>
    solver(const Policy& policy, const Matrix& A, solver_options options = {})
        : own_(std::make_unique<members>()) {
        detail::require_exact_arithmetic<Value>();
        own_->threads = policy.threads();
        own_->hints = std::move(options);
        detail::with_square_rows<Value>("solver", own_->threads, A,
                                        [&](const detail::rows_view<Value>& given) {
                                            own_->places = detail::pattern_of(own_->threads, given);
                                            own_->values.append(given.values());
                                        });
        detail::check_options(
            "solver", {std::max<std::int64_t>(own_->hints.block_size, 1), own_->hints.near_null_vectors},
            own_->places.rows());
        using Arch = typename Policy::arch_type;
        own_->chooser = detail::function_of<detail::chooser_job<Arch, Value>>()(
            own_->threads, own_->places.with_values(own_->values), {},
            detail::function_of<detail::packer_job<Arch, Value>>(), own_->hints);
    }

    /// The same on one thread.
    template <detail::matrix_for<Value> Matrix>
    explicit solver(const Matrix& A, solver_options options = {})
        : solver(serial<>{}, A, std::move(options)) {}

    /// Names the mistake of a value type that is too narrow.
    template <detail::any_matrix Matrix, class Mistake = detail::matrix_unlike_solver>
        requires(!detail::matrix_for<Matrix, value_type>)
    explicit solver(const Matrix& A, const solver_options& options = {})
        QUADSPARSE_DELETED(QUADSPARSE_MATRIX_UNLIKE_SOLVER);

    /// The number of rows.
    [[nodiscard]] std::int64_t rows() const noexcept {
        return own_ ? static_cast<std::int64_t>(own_->places.rows()) : 0;
    }

    /// Solves A x = b, for two vectors or two dense views. x holds the first guess. A failure to converge is
    /// reported, not thrown. Throws std::invalid_argument if a size or an option is wrong, or x overlaps b.
    template <class B, class X>
        requires detail::columns_for<B, X, Value>
    solve_report solve(const B& b, X&& x, const solve_options& options = {}) {
        detail::check_options("solve", options);
        solve_report report{true, 0, 0, solve_reason::converged, "none", "none", "csr"};
        detail::with_columns<Value>("solve", detail::as_size(rows()), b, x, /*may_be_same=*/false,
                                    [&](dense_view<const Value> right, dense_view<Value> unknowns) {
                                        if (own_) {
                                            report = own_->chooser->solve(right, unknowns, options);
                                        }
                                    });
        return report;
    }

    /// Returns x, as qs::solve(A, b) does. Throws solve_error unless it converges.
    template <detail::right_side_for<Value> B>
    [[nodiscard]] auto solve(const B& b, const solve_options& options = {}) {
        return detail::converged_solution<detail::result_element<B, Value>>(
            b, detail::as_size(rows()), [&](auto right, auto x) { return this->solve(right, x, options); });
    }

    /// @cond
    template <class... Arguments>
    using misuse = detail::member_misuse<Value, Arguments...>;
    QUADSPARSE_NAME_MISTAKES(solve, misuse, solve_options);
    /// @endcond

    /// Takes the values of a matrix with the same pattern or a part of it, and keeps the analysis. Throws
    /// std::invalid_argument, and changes nothing, for an entry outside it.
    template <detail::matrix_for<Value> Matrix>
    void update_values(const Matrix& A) {
        detail::check_same_size(A, rows(), rows());
        if (rows() == 0) {
            return;
        }
        detail::with_square_rows<Value>(
            "solver", own_->threads, A, [&](const detail::prepared_matrix<Value>& given) {
                const auto spread = detail::spread_over(own_->places, given);
                std::ranges::copy((spread ? *spread : given).values(), own_->values.begin());
            });
        own_->chooser->take_new_values();
    }

private:
    struct members {
        int threads = 1;
        solver_options hints;
        detail::pattern<> places;
        detail::buffer<Value> values;
        std::unique_ptr<detail::any_chooser<Value>> chooser;
    };

    std::unique_ptr<members> own_;
};

/// Takes its type from its arguments: any policy, a matrix, and any options.
template <class First, class Second = solver_options>
solver(const First&, const Second& = {}, const solver_options& = {})
    -> solver<detail::value_among<First, Second>>;

} // namespace quadsparse
