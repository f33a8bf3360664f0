#pragma once

#include <quadsparse/core/field.hpp>
#include <quadsparse/dense/matrix.hpp>

namespace quadsparse::detail {

/// The eigenvalues of a small Hermitian matrix that is nearly diagonal, by Jacobi's rotations. Unlike the QR
/// method, they keep the digits of a value that is tiny beside the others (Demmel and Veselic, 1992).
template <field Value>
class jacobi_eigen {
public:
    using real = real_of<Value>;

    buffer<real> values;
    dense_matrix<Value> vectors;

    /// A is finite, and has both triangles.
    QUADSPARSE_NOINLINE explicit jacobi_eigen(dense_matrix<Value> A)
        : values(A.rows()), vectors(A.rows(), A.rows()) {
        constexpr int max_sweeps = 30;
        for (std::size_t k = 0; k < A.rows(); ++k) {
            values[k] = std::real(A(k, k));
            vectors(k, k) = 1;
        }
        bool has_turned = true;
        for (int sweep = 0; has_turned && sweep < max_sweeps; ++sweep) {
            has_turned = false;
            for (std::size_t q = 1; q < A.rows(); ++q) {
                for (std::size_t p = 0; p < q; ++p) {
                    if (std::abs(A(p, q)) > 4 * std::numeric_limits<real>::epsilon() *
                                                std::min<>(std::abs(values[p]), std::abs(values[q]))) {
                        turn(A, p, q);
                        has_turned = true;
                    }
                }
            }
        }
    }

private:
    /// Makes the entry at (p, q) zero.
    void turn(dense_matrix<Value>& A, std::size_t p, std::size_t q) {
        const real size = std::abs(A(p, q));
        const real half = (values[q] - values[p]) / 2;
        const real tangent = size / (half + std::copysign(std::hypot(half, size), half));
        const real cosine = 1 / std::sqrt(1 + tangent * tangent);
        const Value sine = A(p, q) / size * (tangent * cosine);
        values[p] -= tangent * size;
        values[q] += tangent * size;
        for (dense_matrix<Value>* const own : {&A, &vectors}) {
            Value* const u = own->column(p);
            Value* const v = own->column(q);
            for (std::size_t k = 0; k < A.rows(); ++k) {
                const Value old = u[k];
                u[k] = cosine * old - times(conjugated(sine), v[k]);
                v[k] = cosine * v[k] + times(sine, old);
            }
        }
        for (std::size_t k = 0; k < A.rows(); ++k) {
            A(p, k) = conjugated(A(k, p));
            A(q, k) = conjugated(A(k, q));
        }
        A(p, q) = A(q, p) = Value{};
    }
};

} // namespace quadsparse::detail
