#pragma once

#include <quadsparse/core/field.hpp>
#include <quadsparse/dense/returned.hpp>
#include <quadsparse/system/print_report.hpp>

#include <memory>

namespace quadsparse {

/// A solve that returns x has found none.
class solve_error : public std::runtime_error {
public:
    /// The message is the printed report, with its advice.
    explicit solve_error(const solve_report& report) : solve_error(detail::text_of(report), report) {}

    /// With a message of its own.
    solve_error(const std::string& message, const solve_report& report)
        : std::runtime_error(message), report_(std::make_shared<const solve_report>(report)) {}

    /// How the solve went.
    [[nodiscard]] const solve_report& report() const noexcept { return *report_; }

private:
    /// It is copied without allocating.
    std::shared_ptr<const solve_report> report_;
};

namespace detail {

/// The value type of x, for a matrix of `Stored`.
template <dense_argument B, number Stored>
using solution_element = as_field<result_element<B, Stored>>;

/// Returns the x that solve(b, x) finds from a guess of zeros. Throws solve_error unless its report has
/// converged.
template <field Value, dense_argument B, class Solve>
auto converged_solution(const B& b, std::size_t rows, const Solve& solve) {
    return returned<Value>(b, rows, [&](auto right, auto unknowns) {
        std::ranges::fill(extent_of(as_columns(unknowns)), Value{});
        if (const solve_report report = solve(right, unknowns); !report.converged) {
            throw solve_error(report);
        }
    });
}

} // namespace detail
} // namespace quadsparse
