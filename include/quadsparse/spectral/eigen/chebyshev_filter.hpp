#pragma once

#include <quadsparse/dense/vector_blocks.hpp>
#include <quadsparse/dense/vector_passes.hpp>

namespace quadsparse::detail {

/// Chebyshev's polynomial of an odd degree, which is at most 1 between `cut` and `far_end`, and rises fast
/// beyond `cut`. Products are cheaper than orthogonalising, so a Lanczos method on it ends sooner where the
/// wanted eigenvalues lie close together.
template <std::floating_point Real>
struct chebyshev_filter {
    Real cut;
    Real far_end;
    int degree = 1;

    [[nodiscard]] Real argument_of(Real value) const { return (2 * value - cut - far_end) / (cut - far_end); }

    /// The value that it turns into this image. Images between -1 and 1 tell nothing, but for degree 1.
    [[nodiscard]] Real value_of(Real image) const {
        const Real argument =
            degree == 1 ? image
                        : (image < -1 ? -1 : 1) * std::cosh(std::acosh(std::max<Real>(std::abs(image), 1)) /
                                                            static_cast<Real>(degree));
        return (argument * (cut - far_end) + cut + far_end) / 2;
    }

    /// The highest degree at which the image of `value` is about e^growth or less.
    [[nodiscard]] int degree_for(Real value, double growth) const {
        constexpr double most = 201;
        const double rate = std::acosh(std::max<>(static_cast<double>(argument_of(value)), 1.0));
        return static_cast<int>(growth < most * rate ? growth / rate : most) | 1;
    }

    /// Y = p(B) X, where multiply(X, Y) sets Y = B X. The two `rooms` have X's size.
    template <architecture Arch, field Value>
    QUADSPARSE_NOINLINE void
    apply(int threads, function_ref<void(const vector_block<Value>&, vector_block<Value>&)> multiply,
          const vector_block<Value>& X, vector_block<Value>& Y, std::span<vector_block<Value>> rooms) const {
        vector_passes<Arch, Value> passes(threads, X.values.size());
        const vector_block<Value>* before = &X;
        const vector_block<Value>* last = &X;
        for (int left = degree - 1; left >= 0; --left) {
            vector_block<Value>& next = left % 3 == 0 ? Y : rooms[as_size(left % 3 - 1)];
            multiply(*last, next);
            const Real twice = left == degree - 1 ? 1 : 2;
            passes.run([slope = twice * 2 / (cut - far_end), offset = twice * argument_of(0), old = 1 - twice,
                        to = next.values.data(), x = last->values.data(),
                        older = before->values.data()]<class Pack>(std::size_t i, Pack*) {
                (Pack::broadcast(slope) * Pack::load(to + i))
                    .plus_product(Pack::broadcast(offset), Pack::load(x + i))
                    .plus_product(Pack::broadcast(old), Pack::load(older + i))
                    .store(to + i);
            });
            before = std::exchange(last, &next);
        }
    }
};

} // namespace quadsparse::detail
