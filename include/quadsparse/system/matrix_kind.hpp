#pragma once

// What the choice of a method rests on. All of it follows from the matrix alone.

#include <quadsparse/core/pseudo_random.hpp>
#include <quadsparse/graph/strong_components.hpp>
#include <quadsparse/system/prepared_matrix.hpp>

#include <numeric>

namespace quadsparse::detail {

struct matrix_kind {
    bool hermitian = false;
    /// Equal to its transpose, and not Hermitian.
    bool complex_symmetric = false;
    bool full_diagonal = true;
    /// That of the diagonal entries that are zero.
    double zero_share = 0;
    /// Hermitian, with a positive diagonal or a negative one.
    bool may_be_definite = false;
    bool negative = false;
    /// Means over the rows, of the other entries over the diagonal one: their sizes, and minus their sum.
    /// Both are near 1 for diffusion.
    double off_diagonal_size = 0;
    double negated_off_diagonal_sum = 0;
    /// The share of rows that sum to less than a twentieth of their diagonal entry.
    double zero_sum_share = 0;
    /// The share whose sum has the other sign than that entry, as for waves.
    double negative_sum_share = 0;
    /// How many neighbouring rows share their columns throughout, if that is 2 or 3.
    std::size_t block_size = 1;
    /// How many do so on average.
    double mean_block_size = 1;

    /// Whether a row has as many others within a few steps as in three dimensions. Only for zero sums.
    bool is_solid = false;
    /// Whether a row has clearly fewer than three neighbours, as in a network of lines or pipes, and unlike
    /// any mesh.
    bool is_like_tree = false;
    /// The rows of the largest block of the block triangular form, where that is worth a look. Otherwise all.
    std::size_t largest_block = SIZE_MAX;

    static constexpr double plainly = 1.1;
    static constexpr double roughly = 1.5;

    /// Many rows sum to zero, and the other entries of a row add up to at most `most_size` times minus their
    /// sum.
    [[nodiscard]] bool is_like_diffusion(double most_size) const {
        return has_zero_sums() && negative_sum_share < 0.5 &&
               off_diagonal_size <= most_size * negated_off_diagonal_sum;
    }
    [[nodiscard]] bool is_like_elasticity() const { return has_zero_sums() && block_size > 1; }
    [[nodiscard]] bool is_dominant() const { return off_diagonal_size <= 0.75; }
    [[nodiscard]] bool has_zero_sums() const { return zero_sum_share >= 0.25; }

    /// Whether the same methods fit both.
    [[nodiscard]] bool is_like(const matrix_kind& other) const {
        return hermitian == other.hermitian && complex_symmetric == other.complex_symmetric &&
               full_diagonal == other.full_diagonal && may_be_definite == other.may_be_definite &&
               negative == other.negative;
    }
};

/// Returns the mean of measure(item) over a few hundred items from all over.
inline double sampled_mean(std::size_t items, function_ref<double(std::size_t)> measure) {
    const std::size_t stride = items / 256 + 1;
    double sum = 0;
    for (std::size_t first = 0; first < items; first += stride) {
        sum += measure(sampled_place(first, stride, items));
    }
    return items == 0 ? 0 : sum / static_cast<double>(divide_up(items, stride));
}

/// The share of the rows at this step from each other that have the same columns as one `distance` later.
template <field Value>
double share_of_twins(const rows_view<Value>& A, std::size_t step, std::size_t distance) {
    return sampled_mean((as_size(A.rows()) - 1) / step, [&](std::size_t node) {
        return std::ranges::equal(A.row(node * step).columns, A.row(node * step + distance).columns) ? 1.0
                                                                                                     : 0.0;
    });
}

template <field Value>
double mean_block_size_of(const rows_view<Value>& A) {
    return 1 / std::max<>(1 - share_of_twins(A, 1, 1), 1 / static_cast<double>(A.rows()));
}

template <field Value>
void find_blocks(const rows_view<Value>& A, matrix_kind& kind) {
    const std::size_t rows = as_size(A.rows());
    kind.mean_block_size = mean_block_size_of(A);
    for (const std::size_t size : {2U, 3U}) {
        if (kind.mean_block_size > 1.5 && rows % size == 0 && share_of_twins(A, size, size - 1) > 0.8) {
            kind.block_size = size;
        }
    }
}

template <field Value>
void measure_rows(const rows_view<Value>& A, const buffer<Value>& diagonal, matrix_kind& kind) {
    const auto ratio_of = [&](std::size_t row) {
        return std::accumulate(A.row(row).values.begin(), A.row(row).values.end(), Value{}) / diagonal[row];
    };
    kind.off_diagonal_size = sampled_mean(diagonal.size(), [&](std::size_t row) {
        real_of<Value> sizes = 0;
        for (const Value entry : A.row(row).values) {
            sizes += std::abs(entry);
        }
        return static_cast<double>(sizes / std::abs(diagonal[row]) - 1);
    });
    kind.negated_off_diagonal_sum = sampled_mean(
        diagonal.size(), [&](std::size_t row) { return static_cast<double>(1 - std::real(ratio_of(row))); });
    kind.negative_sum_share = sampled_mean(
        diagonal.size(), [&](std::size_t row) { return 1000 * std::real(ratio_of(row)) < -1 ? 1.0 : 0.0; });
    kind.zero_sum_share = sampled_mean(
        diagonal.size(), [&](std::size_t row) { return 20 * std::abs(ratio_of(row)) < 1 ? 1.0 : 0.0; });
}

/// How fast the rows within a distance of some row grow with that distance.
template <field Value>
double dimension_of(const rows_view<Value>& A) {
    constexpr std::size_t enough = 500;
    by_node<bool> is_reached(as_size(A.rows()), false);
    node_list reached(1, static_cast<node_index>(sampled_place(0, is_reached.size(), is_reached.size())));
    is_reached[reached[0]] = true;
    buffer<std::size_t> counts(1, 1);
    for (std::size_t k = 0; k < reached.size() && (counts.size() < 4 || reached.size() < enough);
         counts.push_back(reached.size())) {
        for (; k < counts.back(); ++k) {
            for (const node_index col : A.row(as_size(reached[k])).columns) {
                if (!std::exchange(is_reached[col], true)) {
                    reached.push_back(col);
                }
            }
        }
    }
    const std::size_t half = (counts.size() - 1) / 2;
    return std::log(static_cast<double>(counts.back()) / static_cast<double>(counts[half])) /
           std::log((static_cast<double>(counts.size()) - 0.5) / (static_cast<double>(half) + 0.5));
}

/// That of the rows in which an entry off the diagonal has a mirror image.
template <field Value>
double mirrored_share_of(const rows_view<Value>& A) {
    return sampled_mean(as_size(A.rows()), [&](std::size_t row) {
        const auto has_image = [&](node_index col) {
            return as_size(col) != row &&
                   std::ranges::binary_search(A.row(as_size(col)).columns, static_cast<node_index>(row));
        };
        return std::ranges::any_of(A.row(row).columns, has_image) ? 1.0 : 0.0;
    });
}

/// A has a row or more.
template <field Value>
QUADSPARSE_NOINLINE matrix_kind classify(const prepared_matrix<Value>& A) {
    const buffer<Value>& diagonal = A.diagonal();
    matrix_kind kind;
    std::size_t zeros = 0;
    std::size_t positive = 0;
    for (const Value entry : diagonal) {
        zeros += is_pivot(entry) ? 0U : 1U;
        positive += std::real(entry) > 0 ? 1U : 0U;
    }
    kind.full_diagonal = zeros == 0;
    kind.zero_share = static_cast<double>(zeros) / static_cast<double>(diagonal.size());
    kind.hermitian = A.is_hermitian();
    kind.complex_symmetric =
        complex_number<Value> && !kind.hermitian && !A.first_asymmetry(/*conjugates=*/false);
    kind.negative = positive == 0;
    kind.may_be_definite =
        kind.hermitian && kind.full_diagonal && (positive == 0 || positive == diagonal.size());
    kind.is_like_tree = static_cast<double>(A.nnz()) < 3.8 * static_cast<double>(A.size());
    find_blocks(A, kind);

    if (kind.full_diagonal) {
        measure_rows(A, diagonal, kind);
        kind.is_solid = kind.has_zero_sums() && std::abs(dimension_of(A) - 3) < 0.55;
    }
    if (kind.full_diagonal && !kind.hermitian && !kind.is_dominant() && mirrored_share_of(A) < 0.5) {
        const strong_component_search search(
            pattern_view{A.size(), A.row_offsets().data(), A.col_indices().data()}, nullptr);
        by_node<std::size_t> sizes(as_size(search.count), 0);
        for (const node_index label : search.labels) {
            ++sizes[label];
        }
        kind.largest_block = (std::ranges::max)(sizes);
    }
    return kind;
}

} // namespace quadsparse::detail
