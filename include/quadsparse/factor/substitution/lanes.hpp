#pragma once

// A solve works on one vector, or on eight that lie side by side as lanes.

#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/core/field.hpp>
#include <quadsparse/dense/strip_product.hpp>
#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/execution/partition.hpp>
#include <quadsparse/graph/weighted_graph.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// The lanes of one row.
template <field Value, std::size_t Lanes>
using lane_pack = pack<Value, Lanes, std::conditional_t<Lanes == 1, scalar_arch, default_arch>>;

/// It takes reals or registers.
struct larger_lane {
    template <class T>
    QUADSPARSE_INLINE T operator()(const T& a, const T& b) const {
        if constexpr (std::floating_point<T>) {
            return std::max<>(a, b);
        } else {
            // g++ 12 warns inside its own intrinsic for the maximum on AVX-512.
            return select(a < b, b, a);
        }
    }
};

template <std::size_t Lanes, field Value>
QUADSPARSE_INLINE lane_pack<real_of<Value>, Lanes> rough_sizes(const Value* row) {
    using reals = lane_pack<real_of<Value>, Lanes>;
    if constexpr (complex_number<Value> || Lanes == 1) {
        return reals::generate([=](std::size_t j) { return rough_size(row[j]); });
    } else {
        const reals values = reals::load(row);
        return values.combine(values, [](const auto& value, const auto& /*same*/) {
            using std::abs;
            return abs(value);
        });
    }
}

/// A sparse row times the vectors in x.
template <std::size_t Lanes, field Value>
QUADSPARSE_INLINE lane_pack<Value, Lanes> row_times_lanes(const Value* values, const node_index* cols,
                                                          std::size_t count, const Value* x) {
    using lanes = lane_pack<Value, Lanes>;
    if constexpr (Lanes == 1) {
        return {gathered_sum<default_arch>(values, cols, count, x)};
    } else {
        lanes sum = lanes::broadcast(Value{});
        for (std::size_t k = 0; k < count; ++k) {
            sum = sum.plus_product(lanes::broadcast(values[k]), lanes::load(x + as_size(cols[k]) * Lanes));
        }
        return sum;
    }
}

/// A factor takes this many vectors at a time. More would push each other out of the cache.
inline constexpr std::size_t vectors_together = 4 * strip_height;

/// One vector, or some blocks of eight, one block after another.
template <class Element>
struct lane_vectors {
    Element* values;
    std::size_t rows;
    std::size_t lanes = 1;
    std::size_t blocks = 1;

    [[nodiscard]] std::size_t size() const { return blocks * rows * lanes; }
    [[nodiscard]] Element* block(std::size_t b) const { return values + b * rows * lanes; }
    operator lane_vectors<const Element>() const
        requires(!std::is_const_v<Element>)
    {
        return {values, rows, lanes, blocks};
    }

    /// Whether a caller's columns have this form as they are.
    [[nodiscard]] bool is_form_of(dense_view<const std::remove_const_t<Element>> X) const {
        return X.cols() == lanes && (X.order() == row_major ? X.stride() == lanes : lanes == 1);
    }
};

/// Calls move(lanes, elements, step, count) for each row of each block. That row has `count` elements in X,
/// which lie `step` apart.
template <class Element, class Lane, callable<Lane*, Element*, std::size_t, std::size_t> Move>
void for_each_lane_row(int threads, dense_view<Element> X, lane_vectors<Lane> V, const Move& move) {
    for_each_range(threads, X.rows(), [=](std::size_t first, std::size_t last) {
        const std::size_t down = X.order() == row_major ? X.stride() : 1;
        const std::size_t step = X.order() == row_major ? 1 : X.stride();
        for (std::size_t b = 0; b < V.blocks; ++b) {
            const std::size_t count = std::min<>(V.lanes, X.cols() - b * V.lanes);
            for (std::size_t row = first; row < last; ++row) {
                move(V.block(b) + row * V.lanes, X.data() + row * down + b * V.lanes * step, step, count);
            }
        }
    });
}

/// Lanes with no column become zero.
template <field Value>
void copy_to_lanes(int threads, dense_view<const Value> B, lane_vectors<Value> V) {
    for_each_lane_row(
        threads, B, V,
        [one = V.lanes == 1](Value* lanes, const Value* given, std::size_t step, std::size_t count) {
            if (one) {
                *lanes = *given;
            } else {
                lane_pack<Value, strip_height>::generate([=](std::size_t j) {
                    return j < count ? given[j * step] : Value{};
                }).store(lanes);
            }
        });
}

template <field Value>
void copy_from_lanes(int threads, lane_vectors<const Value> V, dense_view<Value> X) {
    for_each_lane_row(threads, X, V,
                      [](const Value* lanes, Value* given, std::size_t step, std::size_t count) {
                          unrolled<strip_height>([&](std::size_t j) {
                              if (j < count) {
                                  given[j * step] = lanes[j];
                              }
                          });
                      });
}

/// How a factor's rows or columns follow from the matrix's.
template <field Value>
struct row_mapping {
    /// The matrix's row for each of the factor's.
    const node_list& matrix_rows;
    /// For each of the matrix's rows. Null where there is no scaling.
    const real_of<Value>* scales = nullptr;

    template <std::size_t Lanes, bool ToFactor>
    void copy(int threads, const Value* from, Value* to) const {
        for_each_range(threads, matrix_rows.size(),
                       [=, rows = matrix_rows.data(), by = scales](std::size_t first, std::size_t last) {
                           for (std::size_t k = first; k < last; ++k) {
                               const std::size_t row = as_size(rows[k]);
                               times_real(lane_pack<Value, Lanes>::load(from + (ToFactor ? row : k) * Lanes),
                                          by != nullptr ? by[row] : 1)
                                   .store(to + (ToFactor ? k : row) * Lanes);
                           }
                       });
    }
};

/// The scales of the right-hand side, and those of the solution.
template <field Value>
struct solve_scales {
    const real_of<Value>* before = nullptr;
    const real_of<Value>* after = nullptr;
};

} // namespace quadsparse::detail
