#pragma once

// One level's matrix, as B = D^-1 A in single precision, and Chebyshev's smoother of degree two on it. That
// is two steps of Jacobi's method with different step sizes, so each is a product with a start of its own.

#include <quadsparse/convert/to_qcsr.hpp>
#include <quadsparse/dense/lanczos.hpp>
#include <quadsparse/precondition/multigrid/scaled_values.hpp>
#include <quadsparse/product/scheduling.hpp>

#include <functional>

namespace quadsparse::detail {

template <field Value>
class smoother {
public:
    using real = real_of<Value>;
    using stored = single_of<Value>;

    /// `places` are the same at each call.
    QUADSPARSE_NOINLINE void set_values(int threads, const pattern<>& places, scaled_values<Value>& given,
                                        bool finest) {
        if (B_.updatable()) {
            B_.update_values(parallel(threads), given.values);
        } else {
            const rows_view<stored> view = places.with_values(given.values);
            // With both triangles, a product's actions get whole bands, and so round alike on any number of
            // threads.
            B_ = builder_for(view)(threads, view,
                                   {.updatable = !finest || !may_be_coded(view.values()),
                                    .symmetry = symmetric_storage::both_triangles});
            qcsr_access::kept_pattern(B_).columns = {};
        }
        diagonal_ = std::move(given.diagonal);
        radius_ = given.bound;
        // The bound is tight on short stencils with a dominant diagonal.
        if (radius_ > real{2.01F} || entries() > 8 * rows()) {
            radius_ = std::min<>(radius_, real{1.1F} * estimate_radius(threads));
        }
    }

    [[nodiscard]] std::size_t rows() const { return diagonal_.size(); }
    [[nodiscard]] std::size_t entries() const { return as_size(B_.nnz()); }
    [[nodiscard]] std::size_t bytes() const { return B_.bytes() + bytes_of(diagonal_); }
    [[nodiscard]] const buffer<Value>& diagonal() const { return diagonal_; }
    /// A bound on the eigenvalues of B.
    [[nodiscard]] real radius() const { return radius_; }

    /// c = D^-1 b, which is the right-hand side that the functions below take.
    void scale(int threads, const Value* b, Value* c) const {
        vector_passes<default_arch, Value>(threads, rows())
            .run_blocks(nullptr, 0, [&](std::size_t first, std::size_t last, Value*) {
                if constexpr (complex_number<Value>) {
                    std::transform(b + first, b + last, &diagonal_[first], c + first, std::divides{});
                } else {
                    sum_over<default_arch, Value, 0>(
                        first, last, [b, c, d = diagonal_.data()]<class Pack>(std::size_t i, Pack*) {
                            Pack::load(b + i).combine(Pack::load(d + i), std::divides{}).store(c + i);
                        });
                }
            });
    }

    template <architecture Arch>
    void smooth_from_zero(int threads, const Value* c, Value* x) const {
        const auto [one, two] = step_sizes();
        const auto start = [&, factor = one + two](std::size_t first, std::size_t last) {
            copy_scaled<Value>(factor, c + first, last - first, x + first);
        };
        add_product<Arch>(threads, start, Value{-one * two}, c, x);
    }

    template <architecture Arch>
    void smooth(int threads, const Value* c, Value* x, Value* spare) const {
        for (const real step_size : step_sizes()) {
            const auto start = [&](std::size_t first, std::size_t last) {
                add_scaled_over<baseline_of<Arch>, Value>(first, last, x, step_size, c, spare);
            };
            add_product<Arch>(threads, start, Value{-step_size}, x, spare);
            std::swap(x, spare);
        }
    }

    /// r = b - A x
    template <architecture Arch>
    void residual(int threads, const Value* c, const Value* x, Value* r) const {
        const auto start = [&](std::size_t first, std::size_t last) {
            std::copy(c + first, c + last, r + first);
        };
        const auto finish = [&](std::size_t first, std::size_t last) {
            scale_each_over<baseline_of<Arch>>(first, last, diagonal_.data(), r, r);
        };
        add_product<Arch>(threads, start, Value{-1}, x, r, finish);
    }

private:
    /// y = start + alpha B x, and then `finish`. B has both triangles, so the mirrored kernels are not
    /// compiled.
    template <architecture Arch>
    QUADSPARSE_NOINLINE void add_product(int threads, range_action start, Value alpha, const Value* x,
                                         Value* y, range_action finish = {}) const {
        using algebra = plus_times_of<Value, qcsr_matrix<stored>>;
        schedule_bands<Arch, flow::forward>(threads,
                                            operation<algebra, vectors::one>{{{alpha}, x, y}, start, finish},
                                            qcsr_access::storage(B_));
    }

    /// Such a matrix multiplies faster if it is not updatable, and is built again for new values.
    static bool may_be_coded([[maybe_unused]] std::span<const stored> values) {
        if constexpr (std::same_as<stored, float>) {
            return values.size() >= 64 * value_table::capacity && has_few_values(values);
        }
        return false;
    }

    /// The inverses of Chebyshev's roots on the part of the spectrum that the next level cannot reach.
    [[nodiscard]] std::array<real, 2> step_sizes() const {
        const real low = radius_ / 4;
        const real middle = (radius_ + low) / 2;
        const real offset = (radius_ - low) / std::sqrt(real{8});
        return {1 / (middle + offset), 1 / (middle - offset)};
    }

    /// B is Hermitian in the inner product of |D|.
    [[nodiscard]] real estimate_radius(int threads) const {
        buffer<Value> sizes(rows());
        std::ranges::transform(diagonal_, sizes.begin(), [](Value entry) { return rough_size(entry); });
        const auto multiply = [&](const Value* x, Value factor, Value* y) {
            const auto start = [=](std::size_t first, std::size_t last) {
                copy_scaled(factor, y + first, last - first, y + first);
            };
            add_product<default_arch>(threads, start, Value{1}, x, y);
        };
        // The eigenvalues' mean is 1.
        return std::max<>(real{1}, largest_by_lanczos<default_arch, Value, real>(threads, sizes, radius_,
                                                                                 noise<stored>, multiply));
    }

    buffer<Value> diagonal_;
    qcsr_matrix<stored> B_;
    real radius_ = 1;
};

} // namespace quadsparse::detail
