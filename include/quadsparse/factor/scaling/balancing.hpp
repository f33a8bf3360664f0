#pragma once

#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/graph/weighted_graph.hpp>
#include <quadsparse/system/powers_of_two.hpp>

namespace quadsparse::detail {

/// The logarithms of scales for the rows, and then for the columns, that bring all entries as near to 1 as
/// they can come together (Curtis and Reid, 1972). That undoes any change of units, also for a whole block.
/// Conjugate gradients find the scales of the columns, and each row's scale follows from those. That takes
/// about as long as a factorisation. `logs` has each entry's rough_log().
QUADSPARSE_NOINLINE inline buffer<std::int32_t>
balancing_logs(const pattern_view<node_index, std::int64_t>& A, std::size_t cols,
               const buffer<std::int32_t>& logs) {
    const auto for_each_in = [&](std::size_t row, const auto& visit) {
        for (interval k = A.entries(row); k.size() > 0; ++k.first) {
            if (logs[k.first] != no_log) {
                visit(as_size(A.columns[k.first]), static_cast<double>(logs[k.first]));
            }
        }
    };
    buffer<double> row_means(A.rows());
    // Takes from each term the mean of its row, and sums the rest by columns.
    const auto sum_excesses = [&](buffer<double>& sums, const auto& term) {
        std::fill(sums.begin(), sums.end(), 0.0);
        for (std::size_t row = 0; row < A.rows(); ++row) {
            double sum = 0;
            int count = 0;
            for_each_in(row, [&](std::size_t col, double log) {
                sum += term(col, log);
                ++count;
            });
            const double mean = row_means[row] = sum / std::max<>(count, 1);
            for_each_in(row, [&](std::size_t col, double log) { sums[col] += term(col, log) - mean; });
        }
    };
    // From this start, the rows and the columns share the size of the whole matrix.
    buffer<double> counts(cols, 0);
    buffer<double> x(cols, 0);
    for (std::size_t row = 0; row < A.rows(); ++row) {
        for_each_in(row, [&](std::size_t col, double log) { x[col] -= (x[col] + log / 2) / ++counts[col]; });
    }
    const auto missing = [&](std::size_t col, double log) { return -log - x[col]; };
    buffer<double> r(cols);
    buffer<double> p(cols, 0);
    buffer<double> q(cols);
    sum_excesses(r, missing);
    const auto max_steps = static_cast<int>(15 + std::sqrt(static_cast<double>(A.rows() + cols)));
    // A mean error of a thousandth of a factor of 2 is left.
    const double enough = static_cast<double>(logs.size()) * std::pow(log_steps / 1000.0, 2);
    double last = 1;
    for (int step = 0; step < max_steps; ++step) {
        std::ranges::transform(r, counts, q.begin(),
                               [](double sum, double count) { return sum / std::max<>(count, 1.0); });
        const double squares = inner_over<default_arch>(0, cols, r.data(), q.data());
        if (squares <= enough) {
            break;
        }
        add_scaled_over<default_arch>(0, cols, q.data(), squares / std::exchange(last, squares), p.data(),
                                      p.data());
        sum_excesses(q, [&](std::size_t col, double /*log*/) { return p[col]; });
        const double length = squares / inner_over<default_arch>(0, cols, p.data(), q.data());
        add_scaled_over<default_arch>(0, cols, x.data(), length, p.data(), x.data());
        add_scaled_over<default_arch>(0, cols, r.data(), -length, q.data(), r.data());
    }
    sum_excesses(r, missing);
    row_means.append(x);
    buffer<std::int32_t> result(row_means.size());
    std::ranges::transform(row_means, result.begin(),
                           [](double log) { return static_cast<std::int32_t>(std::clamp(log, -1e8, 1e8)); });
    return result;
}

} // namespace quadsparse::detail
