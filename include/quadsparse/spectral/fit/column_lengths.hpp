#pragma once

#include <quadsparse/core/pseudo_random.hpp>
#include <quadsparse/dense/vector_passes.hpp>
#include <quadsparse/spectral/basis/operand.hpp>

namespace quadsparse::detail {

/// With the damping. An operator's columns all count as the mean one.
template <field Value>
QUADSPARSE_NOINLINE buffer<real_of<Value>> column_lengths(const operand<Value>& A, real_of<Value> damping) {
    using real = real_of<Value>;
    buffer<real> lengths(A.cols(), 0);
    if (A.entries == nullptr) {
        buffer<Value> x(A.cols());
        buffer<Value> y(A.rows());
        std::generate(x.begin(), x.end(),
                      [k = std::size_t{0}]() mutable { return pseudo_random<real>(k++); });
        A.products(x.data(), y.data());
        using passes = vector_passes<default_arch, Value>;
        std::ranges::fill(lengths, passes(1, y.size()).norm(y.data()) / passes(1, x.size()).norm(x.data()));
    } else {
        real largest = smallest_of<real>;
        for (const Value entry : A.entries->values()) {
            largest = std::max<>(largest, rough_size(entry));
        }
        const real unit = 1 / largest;
        for (std::size_t k = 0; k < A.entries->values().size(); ++k) {
            lengths[as_size(A.entries->col_indices()[k])] += std::norm(A.entries->values()[k] * unit);
        }
        std::ranges::transform(lengths, lengths.begin(),
                               [=](real squares) { return largest * std::sqrt(squares); });
    }
    if (damping > 0) {
        std::ranges::transform(lengths, lengths.begin(),
                               [=](real length) { return std::hypot(length, damping); });
    }
    return lengths;
}

/// Whether the sizes that are not zero differ by more than this factor.
template <std::floating_point Real>
bool are_uneven(const buffer<Real>& sizes, Real factor) {
    Real least = largest_of<Real>;
    Real most = 0;
    for (const Real size : sizes) {
        least = size > 0 ? std::min<>(least, size) : least;
        most = std::max<>(most, size);
    }
    return most / factor > least;
}

/// What to divide the columns by. Those near the middle length stay as they are, so that a solution is mostly
/// the shortest already.
template <std::floating_point Real>
buffer<Real> column_scales(const buffer<Real>& lengths) {
    buffer<Real> scales;
    for (const Real length : lengths) {
        if (length > 0) {
            scales.push_back(length);
        }
    }
    std::nth_element(scales.begin(), scales.begin() + scales.size() / 2, scales.end());
    const Real middle = scales[scales.size() / 2];
    scales.clear();
    for (const Real length : lengths) {
        scales.push_back(length > 4 * middle || (length > 0 && 4 * length < middle) ? length / middle : 1);
    }
    return scales;
}

} // namespace quadsparse::detail
