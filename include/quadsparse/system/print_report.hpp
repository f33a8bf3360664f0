#pragma once

#include <quadsparse/system/report.hpp>

#include <algorithm>
#include <charconv>
#include <ostream>

namespace quadsparse {
namespace detail {

inline std::string two_digits(double value) {
    char digits[32];
    return {digits, std::to_chars(digits, digits + sizeof digits, value, std::chars_format::general, 2).ptr};
}

inline std::string sentence_for(const solve_attempt& tried) {
    constexpr const char* endings[] = {" converged",
                                       " reached the step limit",
                                       " was stopped",
                                       " met NaN or infinity",
                                       " found that A or the preconditioner is not definite",
                                       " found no solution",
                                       " broke down",
                                       " stopped gaining",
                                       " had no diagonal to work with",
                                       " was left for a faster way",
                                       " does not fit in memory"};
    return join(tried.method == "none" ? "The solve" : tried.method,
                tried.preconditioner == "none" ? "" : join(" with ", tried.preconditioner),
                endings[static_cast<std::size_t>(tried.reason)],
                tried.steps == 0 ? "" : join(" after ", tried.steps, tried.steps == 1 ? " step" : " steps"),
                tried.reason == solve_reason::too_large
                    ? ""
                    : join(", at a residual of ", two_digits(tried.residual)),
                tried.remark.empty() ? "" : join(" (", tried.remark, ")"), ".\n");
}

inline const char* advice_for(const solve_report& report) {
    switch (report.reason) {
    case solve_reason::stopped:
        return "x is the best so far. Solve again to go on from it.";
    case solve_reason::not_finite:
        return "Look for NaN or infinity in A, b and x. If there is none, scale the system: a value has "
               "overflowed.";
    case solve_reason::singular:
        return "A is singular, and b seems not to be in its range. Look for a missing boundary condition or "
               "ground, "
               "or for "
               "equations that contradict each other.";
    default:
        break;
    }
    if (std::ranges::count(report.attempts, solve_reason::too_large, &solve_attempt::reason) > 0) {
        return "A factorisation needs more memory: raise max_bytes, or else raise max_steps.";
    }
    if (report.reason == solve_reason::step_limit) {
        return "Raise max_steps, or use a factorisation.";
    }
    if (report.attempts.empty()) {
        return report.backward_error < 1e-14 ? "Only rounding is left. Call qs::solve with no tolerance."
                                             : "This method does not suit A. qs::solve picks one that does.";
    }
    return "Rounding in A x keeps the residual above the tolerance. Give a larger one, or none.";
}

inline std::string text_of(const solve_report& report) {
    std::string text;
    for (const solve_attempt& tried : report.attempts) {
        text += sentence_for(tried);
    }
    if (report.attempts.empty()) {
        text += sentence_for(
            {report.method, report.preconditioner, report.steps, report.residual, report.reason});
    }
    return report.converged ? text : join(text, "Not solved. ", advice_for(report), "\n");
}

} // namespace detail

/// Prints a sentence for each attempt, and after a failure what to do.
inline std::ostream& operator<<(std::ostream& out, const solve_report& report) {
    return out << detail::text_of(report);
}

} // namespace quadsparse
