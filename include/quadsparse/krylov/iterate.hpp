#pragma once

// A Krylov method is a class template over the architecture and the value type. It is made from an
// `iteration`, and has a `name`, `hermitian`, `least_gain` and round(r), as `iteration` describes them.

#include <quadsparse/core/precompiled.hpp>
#include <quadsparse/krylov/iteration.hpp>
#include <quadsparse/system/columns.hpp>

namespace quadsparse::detail {

inline void check_options(const char* caller, const solve_options& options) {
    if (!(options.tolerance >= 0)) {
        fail<std::invalid_argument>(caller, ": the tolerance is negative or NaN");
    }
    if (options.restart == 0) {
        fail<std::invalid_argument>(caller, ": restart is 0, but must be at least 1");
    }
}

/// Returns the worst of the reports that solve(b, x) gives for the columns. A stop leaves the rest as they
/// are.
template <field Value>
solve_report solve_columns(dense_view<const Value> B, dense_view<Value> X,
                           function_ref<solve_report(const Value*, Value*)> solve) {
    solve_report worst{true, 0, 0, solve_reason::converged, {}, {}, {}};
    for_each_column<Value>(B, X, [&](const Value* b, Value* x) {
        if (worst.reason == solve_reason::stopped) {
            return;
        }
        solve_report own = solve(b, x);
        own.steps = std::max<>(own.steps, worst.steps);
        const auto larger = [](double u, double v) { return std::isnan(u) || u > v ? u : v; };
        own.residual = larger(own.residual, worst.residual);
        own.backward_error = larger(own.backward_error, worst.backward_error);
        if (worst.converged || own.reason == solve_reason::stopped) {
            worst = own;
        }
        worst.steps = own.steps;
        worst.residual = own.residual;
        worst.backward_error = own.backward_error;
    });
    return worst;
}

template <field Value>
using krylov_run = measured_report (*)(const linear_system<Value>&, const solve_options&, const Value* b,
                                       Value* x);

/// Solves for one vector.
template <template <class, class> class Method, architecture Arch, field Value>
struct krylov_job : job<iteration_unit, precompiled_for<Arch, Value>> {
    using method_type = Method<Arch, Value>;
    static measured_report run(const linear_system<Value>& system, const solve_options& options,
                               const Value* b, Value* x) {
        residual_meter<Arch, Value> meter(system, b, options.tolerance);
        measured_report report;
        if (meter.right() == 0) {
            meter.clear(x);
            report.measured = {0, 0, 0, 0, 0};
            report.converged = true;
        } else if (!std::isfinite(meter.right()) || !std::isfinite(meter.scaled_right())) {
            report.residual = report.backward_error = std::numeric_limits<double>::quiet_NaN();
            report.reason = solve_reason::not_finite;
        } else {
            iteration<Arch, Value> state(system, options, meter, method_type::hermitian);
            method_type method(state);
            report = state.solve([&](Value* r) { return method.round(r); }, method_type::least_gain, b, x);
        }
        report.method = method_type::name;
        return report;
    }
};

} // namespace quadsparse::detail
