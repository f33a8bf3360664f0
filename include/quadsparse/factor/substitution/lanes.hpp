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

template <class Pack, field Value = typename Pack::value_type>
QUADSPARSE_INLINE auto rough_sizes(const Pack& values) {
    if constexpr (complex_number<Value>) {
        Value all[Pack::size];
        values.store(all);
        return lane_pack<real_of<Value>, Pack::size>::generate(
            [&](std::size_t j) { return rough_size(all[j]); });
    } else {
        return values.combine(values, [](const auto& value, const auto& /*same*/) {
            using std::abs;
            return abs(value);
        });
    }
}

/// A sparse row times the vectors in x. It adds the sizes of the products to `terms`.
template <std::size_t Lanes, field Value>
QUADSPARSE_INLINE lane_pack<Value, Lanes> row_times_lanes(const Value* values, const node_index* cols,
                                                          std::size_t count, const Value* x,
                                                          lane_pack<real_of<Value>, Lanes>& terms) {
    using lanes = lane_pack<Value, Lanes>;
    lanes sum = lanes::broadcast(Value{});
    std::size_t k = 0;
    if constexpr (Lanes == 1 && !complex_number<Value>) {
        using quad = pack<Value, 4, gather_arch<default_arch>>;
        if (count >= 2 * quad::size) {
            quad sums = quad::broadcast(0);
            quad sizes = sums;
            for (; k + quad::size <= count; k += quad::size) {
                const quad products = quad::load(values + k) * quad::gather(x, cols + k);
                sums = sums + products;
                sizes = sizes + rough_sizes(products);
            }
            sum = {sums.fold(sum_of{})};
            terms = terms + lanes{sizes.fold(sum_of{})};
        }
    }
    for (; k < count; ++k) {
        const lanes product = lanes::broadcast(values[k]) * lanes::load(x + as_size(cols[k]) * Lanes);
        sum = sum + product;
        terms = terms + rough_sizes(product);
    }
    return sum;
}

/// A factor takes this many vectors at a time. More would push each other out of the cache.
inline constexpr std::size_t vectors_together = 4 * strip_height;

/// Vectors as a solve reads and writes them: one, or blocks of eight. They are a caller's columns, or packed
/// ones.
template <class Element>
struct lane_vectors {
    using value_type = std::remove_const_t<Element>;

    Element* values;
    std::size_t rows;
    std::size_t cols = 1;
    /// From a row to the next, from a column to the next, and from a block to the next.
    std::size_t row_step = 1;
    std::size_t col_step = 1;
    std::size_t block_step = 0;

    /// At most `most` columns, from `first` on.
    static lane_vectors columns_of(dense_view<Element> X, std::size_t first, std::size_t most) {
        const bool by_rows = X.order() == row_major;
        const std::size_t step = by_rows ? 1 : X.stride();
        return {
            &X(0, first), X.rows(),           std::min<>(most, X.cols() - first), by_rows ? X.stride() : 1,
            step,         strip_height * step};
    }

    /// Whole blocks, one after another, each with its rows one after another.
    static lane_vectors packed(Element* room, std::size_t rows, std::size_t cols) {
        const std::size_t lanes = cols == 1 ? 1 : strip_height;
        return {room, rows, divide_up(cols, lanes) * lanes, lanes, 1, rows * lanes};
    }

    [[nodiscard]] std::size_t blocks() const { return divide_up(cols, strip_height); }
    [[nodiscard]] lane_vectors block(std::size_t k) const {
        return {values + k * block_step, rows, std::min<>(strip_height, cols - k * strip_height), row_step,
                col_step};
    }
    [[nodiscard]] dense_view<Element> column(std::size_t j) const {
        return {block(j / strip_height).values + j % strip_height * col_step, rows, 1, row_major, row_step};
    }
    operator lane_vectors<const Element>() const
        requires(!std::is_const_v<Element>)
    {
        return {values, rows, cols, row_step, col_step, block_step};
    }

    /// Of the first block. Lanes with no column are zero.
    template <std::size_t Lanes>
    [[nodiscard]] QUADSPARSE_INLINE lane_pack<value_type, Lanes> load(std::size_t row) const {
        using lanes = lane_pack<value_type, Lanes>;
        const Element* const own = values + row * row_step;
        return Lanes == 1 || (col_step == 1 && cols == Lanes)
                   ? lanes::load(own)
                   : lanes::generate(
                         [&](std::size_t j) { return j < cols ? own[j * col_step] : value_type{}; });
    }

    template <class Pack>
    QUADSPARSE_INLINE void store(std::size_t row, const Pack& lanes) const {
        Element* const own = values + row * row_step;
        if (Pack::size == 1 || (col_step == 1 && cols == Pack::size)) {
            return lanes.store(own);
        }
        value_type all[Pack::size];
        lanes.store(all);
        unrolled<Pack::size>([&](std::size_t j) {
            if (j < cols) {
                own[j * col_step] = all[j];
            }
        });
    }
};

/// How a factor's rows or columns follow from the matrix's.
template <field Value>
struct row_mapping {
    /// The matrix's row for each of the factor's. Null where they are the same.
    const node_index* matrix_rows = nullptr;
    /// For each of the matrix's rows. Null where there is no scaling.
    const real_of<Value>* scales = nullptr;
    bool conjugates = false;

    /// From one block of the matrix's rows to the factor's, which are packed.
    template <std::size_t Lanes>
    void copy_in(int threads, lane_vectors<const Value> b, Value* y) const {
        for_each_row(threads, b.rows, [=](const row_mapping& map, std::size_t k, std::size_t row) {
            map.mapped(b.template load<Lanes>(row), row).store(y + k * Lanes);
        });
    }

    template <std::size_t Lanes>
    void copy_out(int threads, const Value* y, lane_vectors<Value> x) const {
        for_each_row(threads, x.rows, [=](const row_mapping& map, std::size_t k, std::size_t row) {
            x.store(row, map.mapped(lane_pack<Value, Lanes>::load(y + k * Lanes), row));
        });
    }

private:
    template <class Pack>
    [[nodiscard]] QUADSPARSE_INLINE Pack mapped(const Pack& lanes, std::size_t row) const {
        return times_real(conjugated_if(conjugates, lanes), scales != nullptr ? scales[row] : 1);
    }

    template <callable<const row_mapping&, std::size_t, std::size_t> Move>
    void for_each_row(int threads, std::size_t rows, const Move& move) const {
        for_each_range(threads, rows, [&](std::size_t first, std::size_t last) {
            // A store could change anything that is not a local copy.
            const row_mapping map = *this;
            const Move own = move;
            for (std::size_t k = first; k < last; ++k) {
                own(map, k, map.matrix_rows != nullptr ? as_size(map.matrix_rows[k]) : k);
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
