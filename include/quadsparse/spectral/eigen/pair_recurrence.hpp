#pragma once

#include <quadsparse/dense/vector_blocks.hpp>
#include <quadsparse/dense/vector_passes.hpp>

namespace quadsparse::detail {

inline constexpr std::size_t pair_width = 2;

/// The Lanczos recurrence on two vectors at a time. It keeps them orthogonal only to the two before, and
/// passes over nothing else.
template <architecture Arch, field Value>
class pair_recurrence {
public:
    using real = real_of<Value>;
    using block = vector_block<Value>;
    /// By rows.
    using square = std::array<Value, 4>;

    pair_recurrence(int threads, std::size_t rows)
        : now(rows, pair_width), before(rows, pair_width), next_(rows, pair_width), passes_(threads, rows) {
        std::ranges::fill(before.values, Value{});
    }

    /// Of the operator's product with `now`, `before` times `coupling`^H is known already.
    block now;
    block before;
    square coupling{};
    /// The weights of the last `now` in that product.
    square diagonal{};

    /// Copies two vectors, from `first` on, to the start of another block.
    void copy(const block& from, std::size_t first, block& to) {
        passes_.run_blocks(nullptr, 0, [&](std::size_t row, std::size_t last, Value*) {
            for (; row < last; ++row) {
                std::copy_n(&from.values[row * from.width + first], pair_width, &to.values[row * to.width]);
            }
        });
    }

    /// Sets the next two vectors, also in `wide_copy` from the vector `first` on. Returns false where they
    /// are mostly rounding, or out of range.
    bool advance(function_ref<void(const block&, block&)> multiply, block& wide_copy, std::size_t first) {
        multiply(now, next_);
        const square adjoint{conjugated(coupling[0]), conjugated(coupling[2]), conjugated(coupling[1]),
                             conjugated(coupling[3])};
        diagonal = subtract(before, adjoint, now);
        const square gram = subtract(now, diagonal, next_);
        const real top = std::sqrt(std::real(gram[0]));
        const Value corner = gram[1] / top;
        const real bottom = std::sqrt(std::real(gram[3]) - std::norm(corner));
        const real size = rough_size(diagonal[0]) + rough_size(diagonal[3]) + rough_size(coupling[0]) + top +
                          rough_size(corner);
        if (!(std::min<>(top, bottom) > std::sqrt(std::sqrt(std::numeric_limits<real>::epsilon())) * size) ||
            !is_pivot(top * bottom * std::numeric_limits<real>::epsilon())) {
            return false;
        }
        coupling = {top, corner, Value{}, bottom};
        std::swap(before, now);
        passes_.run_blocks(nullptr, 0,
                           [=, from = next_.values.data(), to = now.values.data(),
                            wide = wide_copy.values.data() + first, upper = 1 / top,
                            lower = 1 / bottom](std::size_t row, std::size_t last, Value*) {
                               for (; row < last; ++row) {
                                   const Value own = from[2 * row] * upper;
                                   const Value other = (from[2 * row + 1] - times(own, corner)) * lower;
                                   to[2 * row] = wide[row * block_width] = own;
                                   to[2 * row + 1] = wide[row * block_width + 1] = other;
                               }
                           });
        return true;
    }

private:
    /// Takes X times `weights` from next_, and returns left^H next_.
    square subtract(const block& X, const square& weights, const block& left) {
        square total;
        passes_.run_blocks(total.data(), total.size(),
                           [weights, x = X.values.data(), u = left.values.data(),
                            w = next_.values.data()](std::size_t row, std::size_t last, Value* found) {
                               square sums{};
                               for (const square own = weights; row < last; ++row) {
                                   const Value first =
                                       w[2 * row] - times(x[2 * row], own[0]) - times(x[2 * row + 1], own[2]);
                                   const Value second = w[2 * row + 1] - times(x[2 * row], own[1]) -
                                                        times(x[2 * row + 1], own[3]);
                                   w[2 * row] = first;
                                   w[2 * row + 1] = second;
                                   unrolled<4>([&](std::size_t k) {
                                       sums[k] +=
                                           times(conjugated(u[2 * row + k / 2]), k % 2 == 0 ? first : second);
                                   });
                               }
                               std::ranges::copy(sums, found);
                           });
        return total;
    }

    block next_;
    vector_passes<Arch, Value> passes_;
};

} // namespace quadsparse::detail
