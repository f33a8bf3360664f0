#pragma once

// What solve() wants to know of a matrix. All of it follows from the matrix alone.

#include <quadsparse/core/pseudo_random.hpp>
#include <quadsparse/solvers/system/hermitian.hpp>

namespace quadsparse::detail {

struct matrix_kind {
    bool full_diagonal = true;
    /// Hermitian, with a positive diagonal or a negative one.
    bool may_be_definite = false;
    bool negative = false;
    /// Means over the rows, of the other entries over the diagonal one: their sizes, and minus their sum.
    /// Both are near 1 for diffusion.
    double off_diagonal_size = 0;
    double negated_off_diagonal_sum = 0;
    /// The share of rows that sum to less than a twentieth of their diagonal entry.
    double zero_sum_share = 0;
    /// How many neighbouring rows share their columns throughout, if that is 2 or 3.
    std::size_t block_size = 1;
};

/// About so many rows stand for all.
inline constexpr std::size_t sampled_rows = 1024;

template <field Value>
bool has_blocks(const rows_view<Value>& A, std::size_t size) {
    const std::size_t nodes = as_size(A.rows()) / size;
    const std::size_t stride = nodes / sampled_rows + 1;
    std::size_t seen = 0;
    std::size_t shared = 0;
    for (std::size_t first = 0; first < nodes; first += stride, ++seen) {
        const std::size_t row = sampled_place(first, stride, nodes) * size;
        shared += std::ranges::equal(A.row(row).columns, A.row(row + size - 1).columns) ? 1U : 0U;
    }
    return nodes * size == as_size(A.rows()) && 10 * shared > 8 * seen;
}

template <field Value>
QUADSPARSE_NOINLINE matrix_kind classify(int threads, const rows_view<Value>& A) {
    using real = real_of<Value>;
    const buffer<Value> diagonal = diagonal_of(threads, A);
    matrix_kind kind;
    std::size_t positive = 0;
    buffer<real> diagonal_sizes;
    for (const Value entry : diagonal) {
        kind.full_diagonal = kind.full_diagonal && is_pivot(entry);
        positive += std::real(entry) > 0 ? 1U : 0U;
        diagonal_sizes.push_back(rough_size(entry));
    }
    if (!kind.full_diagonal || diagonal.empty()) {
        return {false};
    }

    kind.negative = positive == 0;
    kind.may_be_definite = first_not_real(diagonal) == diagonal.size() && positive % diagonal.size() == 0 &&
                           !first_asymmetry(A, diagonal_sizes, true);
    const std::size_t stride = diagonal.size() / sampled_rows + 1;
    const auto samples = static_cast<double>(divide_up(diagonal.size(), stride));
    for (std::size_t first = 0; first < diagonal.size(); first += stride) {
        const std::size_t row = sampled_place(first, stride, diagonal.size());
        real sizes = 0;
        Value sum{};
        for (const Value entry : A.row(row).values) {
            sizes += std::abs(entry);
            sum += entry;
        }
        kind.off_diagonal_size += static_cast<double>(sizes / std::abs(diagonal[row]) - 1) / samples;
        kind.zero_sum_share += 20 * std::abs(sum) < std::abs(diagonal[row]) ? 1 / samples : 0;
        kind.negated_off_diagonal_sum += static_cast<double>(1 - std::real(sum / diagonal[row])) / samples;
    }
    kind.block_size = has_blocks(A, 3) ? 3 : has_blocks(A, 2) ? 2 : 1;
    return kind;
}

} // namespace quadsparse::detail
