#pragma once

// A solve works on one vector, or on eight that lie side by side as lanes. The copy into that form also
// permutes and scales them.

#include <quadsparse/core/dense_view.hpp>
#include <quadsparse/core/field.hpp>
#include <quadsparse/dense/strip_product.hpp>
#include <quadsparse/execution/partition.hpp>
#include <quadsparse/graph/weighted_graph.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// The lanes of one row.
template <field Value, std::size_t Lanes>
using lane_pack = pack<Value, Lanes, std::conditional_t<Lanes == 1, scalar_arch, default_arch>>;

/// Adds the sizes of a term's real and imaginary parts to those of a sum. It takes values or registers.
struct plus_size {
    template <class T>
    QUADSPARSE_INLINE T operator()(const T& sum, const T& term) const {
        if constexpr (complex_number<T>) {
            return sum + T(std::abs(term.real()), std::abs(term.imag()));
        } else {
            using std::abs;
            return sum + abs(term);
        }
    }
};

/// Likewise for the larger of two reals.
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
        return reals::broadcast(0).combine(reals::load(row), plus_size{});
    }
}

/// A factor takes this many vectors at a time. More would push each other out of the cache.
inline constexpr std::size_t vectors_together = 4 * strip_height;

/// At most `most` columns, from `first` on.
template <class Element>
dense_view<Element> columns_from(dense_view<Element> X, std::size_t first, std::size_t most) {
    return {&X(0, first), X.rows(), std::min<>(most, X.cols() - first), X.order(), X.stride()};
}

/// How a factor's rows or columns follow from the matrix's.
template <field Value>
struct row_mapping {
    /// The matrix's row for each of the factor's. Null where they are the same.
    const node_index* matrix_rows = nullptr;
    /// For each of the matrix's rows. Null where there is no scaling.
    const real_of<Value>* scales = nullptr;

    /// B has at most `Lanes` columns. Any further lanes become zero.
    template <std::size_t Lanes>
    void copy_in(int threads, dense_view<const Value> B, Value* lanes) const {
        for_each_row<Lanes>(threads, B, [=](std::size_t row, const Value* given, real scale, columns own) {
            unrolled<Lanes>([&](std::size_t j) {
                lanes[row * Lanes + j] = j < own.count ? given[j * own.step] * scale : Value{};
            });
        });
    }

    /// The rows of `lanes` lie `stride` apart.
    template <std::size_t Lanes>
    void copy_out(int threads, const Value* lanes, dense_view<Value> X, std::size_t stride = Lanes) const {
        for_each_row<Lanes>(threads, X, [=](std::size_t row, Value* given, real scale, columns own) {
            for (std::size_t j = 0; j < own.count; ++j) {
                given[j * own.step] = lanes[row * stride + j] * scale;
            }
        });
    }

private:
    using real = real_of<Value>;

    struct columns {
        std::size_t count;
        std::size_t step;
    };

    template <std::size_t Lanes, class Element, callable<std::size_t, Element*, real, columns> Move>
    QUADSPARSE_INLINE void for_each_row(int threads, dense_view<Element> X, const Move& move) const {
        for_each_range(threads, X.rows(), [=, mapping = *this](std::size_t first, std::size_t last) {
            const std::size_t down = X.order() == row_major ? X.stride() : 1;
            const columns own{Lanes == 1 ? 1 : X.cols(), X.order() == row_major ? 1 : X.stride()};
            for (std::size_t row = first; row < last; ++row) {
                const std::size_t given =
                    mapping.matrix_rows != nullptr ? as_size(mapping.matrix_rows[row]) : row;
                move(row, X.data() + given * down, mapping.scales != nullptr ? mapping.scales[given] : 1,
                     own);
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
