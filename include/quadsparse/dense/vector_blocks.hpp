#pragma once

// Long vectors, eight at a time. A block holds its vectors side by side, row after row, as products and
// solves want them.

#include <quadsparse/dense/matrix.hpp>
#include <quadsparse/dense/strip_product.hpp>
#include <quadsparse/execution/partition.hpp>

#include <bitset>
#include <vector>

namespace quadsparse::detail {

inline constexpr std::size_t block_width = strip_height;

template <field Value>
struct vector_block {
    /// Rows of zeros fill it up to a multiple of eight.
    buffer<Value> values;
    std::size_t rows = 0;
    /// A narrower block is only for products with a matrix.
    std::size_t width = block_width;
    /// The other vectors are zero.
    std::bitset<block_width> in_use = ~0U;

    vector_block() = default;
    /// Its rows are not set.
    explicit vector_block(std::size_t count, std::size_t vectors = block_width)
        : values(divide_up(count, block_width) * block_width * vectors), rows(count), width(vectors) {
        std::fill(values.data() + rows * width, values.end(), Value{});
    }

    [[nodiscard]] dense_view<Value> view() { return {values.data(), rows, width, row_major}; }
    [[nodiscard]] dense_view<const Value> view() const { return {values.data(), rows, width, row_major}; }
};

template <field Value>
using block_list = std::vector<vector_block<Value>>;

/// Products of blocks with each other, and with small matrices. The order of each sum follows from the rows
/// alone.
template <architecture Arch, field Value>
class block_products {
public:
    using blocks = array_ref<const vector_block<Value>*>;

    /// V^H W
    [[nodiscard]] QUADSPARSE_NOINLINE static dense_matrix<Value> inner(int threads, blocks V,
                                                                       const vector_block<Value>& W) {
        const std::size_t size = V.size() * block_width * block_width;
        buffer<Value> sums(size * parts_of(W), Value{});
        for_each_chunk(threads, W, V.size(), [&](std::size_t part, interval rows, Value*) {
            for (std::size_t b = 0; b < V.size(); ++b) {
                add_inner(V[b]->values.data(), W.values.data(), rows,
                          &sums[part * size + b * block_width * block_width]);
            }
        });
        dense_matrix<Value> total(V.size() * block_width, block_width);
        for (std::size_t k = 0; k < sums.size(); ++k) {
            total(k % size / block_width, k % block_width) += sums[k];
        }
        return total;
    }

    /// Sets the blocks `to` to V C, and zeros where C has no column. They may be blocks of V.
    QUADSPARSE_NOINLINE static void combine(int threads, blocks V, const dense_matrix<Value>& C,
                                            std::span<vector_block<Value>> to) {
        const std::size_t depth = V.size() * block_width;
        buffer<Value> factors(to.size() * depth * block_width, Value{});
        for (std::size_t col = 0; col < to.size() * block_width; ++col) {
            to[col / block_width].in_use[col % block_width] = col < C.cols();
            for (std::size_t k = 0; k < C.rows() && col < C.cols(); ++k) {
                factors[(col / block_width * depth + k) * block_width + col % block_width] = C(k, col);
            }
        }
        for_each_chunk(
            threads, *V[0], V.size() * to.size(),
            [&](std::size_t, interval rows, Value* room) {
                // One block alone can be written at once, since a row is read before it is written.
                for (std::size_t b = 0; b < to.size(); ++b) {
                    Value* const result = to.size() == 1 ? &to[0].values[rows.first * block_width]
                                                         : room + b * chunk * block_width;
                    multiply_rows(V, rows, &factors[b * depth * block_width], result);
                }
                for (std::size_t b = 0; b < to.size() && to.size() > 1; ++b) {
                    std::copy_n(room + b * chunk * block_width, rows.size() * block_width,
                                &to[b].values[rows.first * block_width]);
                }
            },
            to.size() * chunk * block_width);
    }

private:
    using Pack = strip_pack<Value, Arch>;
    /// The sums that fill half of the registers.
    static constexpr std::size_t together =
        std::max<std::size_t>(8 / strip_tile<Value, Arch>::registers_a_strip, 1);
    /// The rows of two blocks that stay in the first-level cache.
    static constexpr std::size_t chunk = 128;

    static std::size_t parts_of(const vector_block<Value>& W) {
        return std::min<std::size_t>(divide_up(W.rows, 16 * chunk), 64);
    }

    /// visit(part, rows, room) sees the chunks of one part in order.
    static void for_each_chunk(int threads, const vector_block<Value>& W, std::size_t weight,
                               function_ref<void(std::size_t, interval, Value*)> visit,
                               std::size_t elements = 0) {
        const std::size_t rows = W.values.size() / block_width;
        const std::size_t step = divide_up(divide_up(rows, chunk), parts_of(W)) * chunk;
        for_each_range(
            threads, parts_of(W), [&](std::size_t part) { return part * step * weight * block_width; },
            [&](std::size_t first, std::size_t last) {
                buffer<Value> room(elements);
                for (std::size_t row = first * step; row < std::min<>(last * step, rows); row += chunk) {
                    visit(row / step, {row, std::min<>(row + chunk, rows)}, room.data());
                }
            });
    }

    QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN static void add_inner(const Value* V, const Value* W,
                                                                 interval rows, Value* total) {
        for (std::size_t first = 0; first < block_width; first += together) {
            Pack sums[together];
            unrolled<together>(
                [&](std::size_t j) { sums[j] = Pack::load(total + (first + j) * block_width); });
            for (std::size_t k = rows.first * block_width; k < rows.last * block_width; k += block_width) {
                const Pack own = in_registers(Pack::load(W + k));
                unrolled<together>([&](std::size_t j) {
                    sums[j] = sums[j].plus_product(own, Pack::broadcast(conjugated(V[k + first + j])));
                });
            }
            unrolled<together>([&](std::size_t j) { sums[j].store(total + (first + j) * block_width); });
        }
    }

    QUADSPARSE_NOINLINE QUADSPARSE_FLATTEN static void multiply_rows(blocks V, interval rows,
                                                                     const Value* factors, Value* to) {
        for (std::size_t row = rows.first; row < rows.last; row += together, to += together * block_width) {
            Pack sums[together];
            unrolled<together>([&](std::size_t i) { sums[i] = Pack::broadcast(Value{}); });
            for (std::size_t b = 0; b < V.size(); ++b) {
                const Value* const own = V[b]->values.data() + row * block_width;
                QUADSPARSE_UNROLL
                for (std::size_t k = 0; k < block_width; ++k) {
                    const Pack factor =
                        in_registers(Pack::load(factors + (b * block_width + k) * block_width));
                    unrolled<together>([&](std::size_t i) {
                        sums[i] = sums[i].plus_product(factor, Pack::broadcast(own[i * block_width + k]));
                    });
                }
            }
            unrolled<together>([&](std::size_t i) { sums[i].store(to + i * block_width); });
        }
    }
};

} // namespace quadsparse::detail
