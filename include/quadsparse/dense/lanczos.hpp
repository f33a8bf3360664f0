#pragma once

#include <quadsparse/core/pseudo_random.hpp>
#include <quadsparse/dense/vector_passes.hpp>

namespace quadsparse::detail {

/// The largest eigenvalue of a symmetric tridiagonal matrix, by bisection below `bound`.
template <std::floating_point Real>
Real largest_by_bisection(const buffer<Real>& diagonal, const buffer<Real>& beside, Real bound) {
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

/// An estimate from below of the largest eigenvalue of B, which is at most `bound`. B is Hermitian in the
/// inner product of the positive `metric`, and accurate to `precision`. multiply(x, factor, y) sets y = B x +
/// factor y.
template <architecture Arch, field Value, class Real = real_of<Value>>
Real largest_by_lanczos(int threads, const buffer<Value>& metric, Real bound, Real precision,
                        function_ref<void(const Value*, Value, Value*)> multiply) {
    constexpr std::size_t steps = 8;
    vector_passes<Arch, Value> passes(threads, metric.size());
    buffer<Value> last(metric.size(), Value{});
    buffer<Value> next(metric.size());
    for (std::size_t row = 0; row < metric.size(); ++row) {
        next[row] = pseudo_random<Real>(row) / std::sqrt(std::real(metric[row]));
    }
    const auto inner = [&](const Value* a, const Value* b) {
        return std::real(
            passes.template run<1>([a, b, d = metric.data()]<class Pack>(std::size_t i, Pack* sum) {
                *sum = plus_inner(*sum, Pack::load(a + i), Pack::load(d + i) * Pack::load(b + i));
            })[0]);
    };
    buffer<Real> diagonal;
    buffer<Real> beside;
    while (diagonal.size() < steps) {
        const Real length = std::sqrt(inner(next.data(), next.data()));
        if (!(length > precision)) {
            break;
        }
        beside.push_back(diagonal.empty() ? 0 : length);
        passes.scale(1 / length, next.data(), next.data());
        std::swap(last, next);
        multiply(last.data(), -length, next.data());
        diagonal.push_back(inner(last.data(), next.data()));
        passes.add_scaled(next.data(), -diagonal.back(), last.data(), next.data());
    }
    return largest_by_bisection(diagonal, beside, bound);
}

} // namespace quadsparse::detail
