#pragma once

// Householder reflections to a tridiagonal matrix, and then the QR method with Wilkinson's shift.

#include <quadsparse/dense/matrix.hpp>
#include <quadsparse/dense/vector_passes.hpp>

namespace quadsparse::detail {

/// The eigenvalues of a small Hermitian matrix, in no order, and orthonormal eigenvectors.
template <architecture Arch, field Value>
class hermitian_eigen {
public:
    using real = real_of<Value>;

    buffer<real> values;
    dense_matrix<Value> vectors;

    /// A is finite, and has both triangles.
    QUADSPARSE_NOINLINE explicit hermitian_eigen(dense_matrix<Value> A)
        : values(A.rows()), vectors(A.rows(), A.rows()) {
        const std::span<Value> all(A.column(0), size() * size());
        real scale = smallest_of<real>;
        for (const Value entry : all) {
            scale = std::max<>(scale, rough_size(entry));
        }
        for (Value& entry : all) {
            entry /= scale;
        }
        reduce(A);
        for (std::size_t last = size(), steps = 0; last > 1 && steps < 100 * size(); ++steps) {
            std::size_t first = last - 1;
            for (; first > 0 && !is_negligible(first - 1); --first) {
            }
            first + 1 == last ? static_cast<void>(--last) : chase_bulge(first, last);
        }
        for (real& value : values) {
            value *= scale;
        }
    }

private:
    static constexpr real epsilon = std::numeric_limits<real>::epsilon();

    [[nodiscard]] std::size_t size() const { return values.size(); }

    static Value phase_of(Value value) { return value == Value{} ? Value{1} : value / std::abs(value); }

    [[nodiscard]] bool is_negligible(std::size_t k) const {
        return std::abs(beside_[k]) <= epsilon * (std::abs(values[k]) + std::abs(values[k + 1]) + epsilon);
    }

    /// Leaves a real tridiagonal matrix in `values` and `beside_`, and its basis in `vectors`.
    void reduce(dense_matrix<Value>& A) {
        const std::size_t n = size();
        buffer<Value> w(n);
        Value phase{1};
        for (std::size_t k = 0; k < n; ++k) {
            values[k] = std::real(A(k, k));
            vectors(k, k) = phase;
            Value* const v = A.column(k);
            const real length = std::sqrt(std::real(inner_over<Arch>(k + 1, n, v, v)));
            beside_.push_back(length);
            if (length < epsilon * epsilon) {
                std::fill(v + k + 1, v + n, Value{});
                continue;
            }
            // The reflection is I - v v^H.
            const Value first = phase_of(v[k + 1]);
            const real factor = 1 / std::sqrt(length * (length + std::abs(v[k + 1])));
            phase = phase_of(-first * phase);
            v[k + 1] += first * length;
            std::transform(v + k + 1, v + n, v + k + 1, [=](Value part) { return part * factor; });
            for (std::size_t j = k + 1; j < n; ++j) {
                w[j] = inner_over<Arch>(k + 1, n, A.column(j), v);
            }
            add_scaled_over<Arch>(k + 1, n, w.data(), inner_over<Arch>(k + 1, n, v, w.data()) / real{-2}, v,
                                  w.data());
            for (std::size_t j = k + 1; j < n; ++j) {
                add_scaled_over<Arch>(k + 1, n, A.column(j), -conjugated(w[j]), v, A.column(j));
                add_scaled_over<Arch>(k + 1, n, A.column(j), -conjugated(v[j]), w.data(), A.column(j));
            }
        }
        for (std::size_t k = n; k-- > 0;) {
            for (std::size_t j = k + 1; j < n; ++j) {
                Value* const column = vectors.column(j);
                add_scaled_over<Arch>(k + 1, n, column, -inner_over<Arch>(k + 1, n, A.column(k), column),
                                      A.column(k), column);
            }
        }
    }

    /// One step on the rows [first, last).
    void chase_bulge(std::size_t first, std::size_t last) {
        const real half = (values[last - 2] - values[last - 1]) / 2;
        const real corner = beside_[last - 2];
        real kept = values[first] - values[last - 1] +
                    corner * (corner / (half + std::copysign(std::hypot(half, corner), half)));
        real bulge = beside_[first];
        for (std::size_t k = first; k + 1 < last; ++k) {
            const real squares = kept * kept + bulge * bulge;
            const real length = squares > epsilon * epsilon ? std::sqrt(squares) : std::hypot(kept, bulge);
            const real c = length == 0 ? 1 : kept / length;
            const real s = length == 0 ? 0 : bulge / length;
            if (k > first) {
                beside_[k - 1] = length;
            }
            const real turned = s * (values[k + 1] - values[k]) + 2 * c * beside_[k];
            values[k] += s * turned;
            values[k + 1] -= s * turned;
            kept = beside_[k] = c * turned - beside_[k];
            bulge = s * beside_[k + 1];
            beside_[k + 1] *= k + 2 < last ? c : 1;
            sum_over<Arch, Value, 0>(
                0, size(),
                [c, s, u = vectors.column(k), v = vectors.column(k + 1)]<class Pack>(std::size_t i, Pack*) {
                    const Pack a = Pack::load(u + i);
                    const Pack b = Pack::load(v + i);
                    (a * Pack::broadcast(c)).plus_product(b, Pack::broadcast(s)).store(u + i);
                    (b * Pack::broadcast(c)).plus_product(a, Pack::broadcast(-s)).store(v + i);
                });
        }
    }

    buffer<real> beside_;
};

} // namespace quadsparse::detail
