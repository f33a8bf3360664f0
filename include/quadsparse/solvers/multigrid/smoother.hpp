#pragma once

// One level's matrix, as B = D^-1 A in single precision, and Chebyshev's smoother of degree two on it. That
// is two steps of Jacobi's method with different weights, so each is a product with a start of its own.

#include <functional>
#include <quadsparse/convert/to_qcsr.hpp>
#include <quadsparse/solvers/multigrid/transfers.hpp>
#include <quadsparse/solvers/vector_passes.hpp>

namespace quadsparse::detail {

/// The largest eigenvalue of a symmetric tridiagonal matrix, by bisection below `bound`.
template <std::floating_point Real>
Real largest_eigenvalue(const buffer<Real>& diagonal, const buffer<Real>& beside, Real bound) {
    Real low = 0;
    for (int halving = 0; halving < 20; ++halving) {
        const Real middle = (low + bound) / 2;
        Real pivot = 1;
        for (std::size_t i = 0; i < diagonal.size() && pivot > 0; ++i) {
            pivot = middle - diagonal[i] - beside[i] * beside[i] / pivot;
        }
        (pivot > 0 ? bound : low) = middle;
    }
    return bound;
}

/// The values of B, on A's pattern.
template <field Value>
struct scaled_values {
    buffer<Value> diagonal;
    buffer<single_of<Value>> values;
    /// Gershgorin's, on the eigenvalues.
    real_of<Value> bound = 0;

    scaled_values(int threads, const rows_view<Value>& A, buffer<Value> given)
        : diagonal(std::move(given)), values(as_size(A.nnz())) {
        buffer<real_of<Value>> row_sizes(diagonal.size());
        for_each_range(threads, diagonal.size(), work_before_row(A),
                       [&](std::size_t first, std::size_t last) {
                           for (std::size_t row = first; row < last; ++row) {
                               const Value inverse = Value{1} / diagonal[row];
                               real_of<Value> size = 0;
                               for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
                                   const Value ratio = times(A.values()[k.first], inverse);
                                   values[k.first] = static_cast<single_of<Value>>(ratio);
                                   size += rough_size(ratio);
                               }
                               row_sizes[row] = size;
                           }
                       });
        for (std::size_t row = 0; row < diagonal.size(); ++row) {
            if (!(row_sizes[row] <= real_of<Value>{std::numeric_limits<float>::max()})) {
                fail<std::invalid_argument>("multigrid: row ", row, " of a level of ", diagonal.size(),
                                            " rows is not finite, or far too large for its diagonal");
            }
            bound = std::max(bound, row_sizes[row]);
        }
    }
};

template <field Value>
class smoother {
public:
    using real = real_of<Value>;
    using stored = single_of<Value>;

    /// `pattern` is the same at each call.
    void set_values(int threads, const rows_draft<Value>& pattern, scaled_values<Value> given, bool finest) {
        if (B_.updatable()) {
            B_.update_values(parallel(threads), given.values);
        } else {
            const rows_view<stored> view(given.diagonal.size(), given.diagonal.size(), pattern.offsets,
                                         pattern.columns, given.values, unchecked);
            // With both triangles, a product's actions get whole bands, and so round alike on any number of
            // threads.
            B_ = builder_for(view)(threads, view,
                                   {.updatable = !finest || !may_be_coded(view.values()),
                                    .symmetry = symmetric_storage::both_triangles});
            qcsr_access::pattern(B_).columns = {};
        }
        diagonal_ = std::move(given.diagonal);
        radius_ = given.bound;
        // The bound is tight on short stencils with a dominant diagonal.
        if (radius_ > real{2.01F} || entries() > 8 * rows()) {
            radius_ = std::min(radius_, real{1.1F} * estimate_radius(threads));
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
        const auto [one, two] = weights();
        const auto start = [&, factor = one + two](std::size_t first, std::size_t last) {
            copy_scaled<Value>(factor, c + first, last - first, x + first);
        };
        add_product<Arch>(threads, start, Value{-one * two}, B_, c, x);
    }

    template <architecture Arch>
    void smooth(int threads, const Value* c, Value* x, Value* spare) const {
        for (const real weight : weights()) {
            const auto start = [&](std::size_t first, std::size_t last) {
                sum_over<baseline_of<Arch>, Value, 0>(first, last, [=]<class Pack>(std::size_t i, Pack*) {
                    Pack::load(x + i)
                        .plus_product(Pack::broadcast(weight), Pack::load(c + i))
                        .store(spare + i);
                });
            };
            add_product<Arch>(threads, start, Value{-weight}, B_, x, spare);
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
            sum_over<baseline_of<Arch>, Value, 0>(
                first, last, [r, d = diagonal_.data()]<class Pack>(std::size_t i, Pack*) {
                    (Pack::load(d + i) * Pack::load(r + i)).store(r + i);
                });
        };
        add_product<Arch>(threads, start, Value{-1}, B_, x, r, finish);
    }

private:
    /// Such a matrix multiplies faster if it is not updatable, and is built again for new values.
    static bool may_be_coded([[maybe_unused]] std::span<const stored> values) {
        if constexpr (std::same_as<stored, float>) {
            return values.size() >= 64 * value_table::capacity && has_few_values(values);
        }
        return false;
    }

    /// The inverses of Chebyshev's roots on the part of the spectrum that the next level cannot reach.
    [[nodiscard]] std::array<real, 2> weights() const {
        const real low = radius_ / 4;
        const real middle = (radius_ + low) / 2;
        const real offset = (radius_ - low) / std::sqrt(real{8});
        return {1 / (middle + offset), 1 / (middle - offset)};
    }

    /// Lanczos' method, in the inner product of |D|.
    [[nodiscard]] real estimate_radius(int threads) const {
        constexpr std::size_t steps = 8;
        vector_passes<default_arch, Value> passes(threads, rows());
        buffer<Value> sizes(rows());
        buffer<Value> last(rows(), Value{});
        buffer<Value> next(rows());
        for (std::size_t row = 0; row < rows(); ++row) {
            sizes[row] = rough_size(diagonal_[row]);
            next[row] = scattered<real>(row) / std::sqrt(std::real(sizes[row]));
        }
        const auto inner = [&](const Value* a, const Value* b) {
            return std::real(
                passes.template run<1>([a, b, d = sizes.data()]<class Pack>(std::size_t i, Pack* sum) {
                    *sum = plus_inner(*sum, Pack::load(a + i), Pack::load(d + i) * Pack::load(b + i));
                })[0]);
        };
        buffer<real> diagonal;
        buffer<real> beside;
        for (real length = std::sqrt(inner(next.data(), next.data()));
             diagonal.size() < steps && length > noise<stored>;
             length = std::sqrt(inner(next.data(), next.data()))) {
            beside.push_back(diagonal.empty() ? 0 : length);
            passes.scale(1 / length, next.data(), next.data());
            std::swap(last, next);
            const auto start = [&](std::size_t first, std::size_t end) {
                copy_scaled<Value>(-length, &next[first], end - first, &next[first]);
            };
            add_product<default_arch>(threads, start, Value{1}, B_, last.data(), next.data());
            diagonal.push_back(inner(last.data(), next.data()));
            passes.add_scaled(next.data(), -diagonal.back(), last.data(), next.data());
        }
        // The eigenvalues' mean is 1.
        return std::max(real{1}, largest_eigenvalue(diagonal, beside, radius_));
    }

    buffer<Value> diagonal_;
    qcsr_matrix<stored> B_;
    real radius_ = 1;
};

} // namespace quadsparse::detail
