#pragma once

#include <quadsparse/dense/vector_passes.hpp>

namespace quadsparse::detail {

/// Orthonormal vectors, which it borrows.
template <architecture Arch, field Value>
class orthonormal_basis {
public:
    using real = real_of<Value>;

    explicit orthonormal_basis(vector_passes<Arch, Value>& passes) : passes_(passes) {}

    buffer<const Value*> vectors;

    /// Classical Gram-Schmidt, and once more where most of w has cancelled. Writes w's parts along the
    /// vectors to `parts`, and returns the length of the rest.
    QUADSPARSE_NOINLINE real orthogonalise(Value* w, Value* parts) {
        const std::size_t count = vectors.size();
        std::fill_n(parts, count, Value{});
        found_.resize(count + 1);
        for (int pass = 0;; ++pass) {
            passes_.run_blocks(found_.data(), count + 1,
                               [&](std::size_t first, std::size_t last, Value* sums) {
                                   for (std::size_t j = 0; j <= count; ++j) {
                                       sums[j] = inner_over<Arch>(first, last, j < count ? vectors[j] : w, w);
                                   }
                               });
            const real squares = add_to(w, found_.data(), Value{-1});
            for (std::size_t j = 0; j < count; ++j) {
                parts[j] += found_[j];
            }
            if (pass == 1 || !(squares * 1024 < std::real(found_[count]))) {
                return std::sqrt(squares);
            }
        }
    }

    /// w += sign * vectors * factors. Returns w^H w.
    QUADSPARSE_NOINLINE real add_to(Value* w, const Value* factors, Value sign) {
        Value squares{};
        passes_.run_blocks(&squares, 1, [&](std::size_t first, std::size_t last, Value* sums) {
            for (std::size_t j = 0; j < vectors.size(); ++j) {
                add_scaled_over<Arch>(first, last, w, sign * factors[j], vectors[j], w);
            }
            *sums = inner_over<Arch>(first, last, w, w);
        });
        return std::real(squares);
    }

private:
    vector_passes<Arch, Value>& passes_;
    buffer<Value> found_;
};

} // namespace quadsparse::detail
