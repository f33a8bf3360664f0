#pragma once

#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/graph/weighted_graph.hpp>
#include <quadsparse/system/powers_of_two.hpp>

namespace quadsparse::detail {

/// The logarithms of scales for the rows, and then for the columns, that bring all entries as near to 1 as
/// they can come together (Curtis and Reid, 1972). That undoes any change of units, also for a whole block.
/// It takes conjugate gradients on the pattern, and so about as long as a factorisation. `logs` has each
/// entry's rough_log().
QUADSPARSE_NOINLINE inline buffer<std::int32_t>
balancing_logs(const pattern_view<node_index, std::int64_t>& A, std::size_t cols,
               const buffer<std::int32_t>& logs) {
    const std::size_t size = A.rows() + cols;
    const auto add_to_both_lines = [&](buffer<double>& sums, const auto& term) {
        for (std::size_t row = 0; row < A.rows(); ++row) {
            double sum = 0;
            for (interval k = A.entries(row); k.size() > 0; ++k.first) {
                if (logs[k.first] != no_log) {
                    const std::size_t col = A.rows() + as_size(A.columns[k.first]);
                    const double own = term(k.first, row, col);
                    sum += own;
                    sums[col] += own;
                }
            }
            sums[row] += sum;
        }
    };
    buffer<double> counts(size, 0);
    buffer<double> r(size, 0);
    add_to_both_lines(counts, [](std::size_t, std::size_t, std::size_t) { return 1.0; });
    add_to_both_lines(r,
                      [&](std::size_t k, std::size_t, std::size_t) { return -static_cast<double>(logs[k]); });
    buffer<double> x(size, 0);
    buffer<double> p(size, 0);
    buffer<double> q(size);
    const auto max_steps = static_cast<int>(30 + 2 * std::sqrt(static_cast<double>(size)));
    // A mean error of a thousandth of a factor of 2 is left.
    const double enough = static_cast<double>(logs.size()) * std::pow(log_steps / 1000.0, 2);
    double last = 1;
    for (int step = 0; step < max_steps; ++step) {
        double squares = 0;
        for (std::size_t k = 0; k < size; ++k) {
            q[k] = r[k] / std::max<>(counts[k], 1.0);
            squares += r[k] * q[k];
        }
        if (squares <= enough) {
            break;
        }
        add_scaled_over<default_arch>(0, size, q.data(), squares / std::exchange(last, squares), p.data(),
                                      p.data());
        std::fill(q.begin(), q.end(), 0.0);
        add_to_both_lines(q, [&](std::size_t, std::size_t row, std::size_t col) { return p[row] + p[col]; });
        const double length = squares / inner_over<default_arch>(0, size, p.data(), q.data());
        add_scaled_over<default_arch>(0, size, x.data(), length, p.data(), x.data());
        add_scaled_over<default_arch>(0, size, r.data(), -length, q.data(), r.data());
    }
    buffer<std::int32_t> result(size);
    std::ranges::transform(x, result.begin(),
                           [](double log) { return static_cast<std::int32_t>(std::clamp(log, -1e8, 1e8)); });
    return result;
}

} // namespace quadsparse::detail
