#include "support/catch.hpp"

#include <quadsparse/dense/gram_schmidt.hpp>
#include <quadsparse/dense/matrix.hpp>

TEST_CASE("Gram-Schmidt makes nearly parallel vectors orthonormal", "[dense]") {
    using namespace quadsparse::detail;
    using complex = std::complex<double>;
    constexpr std::size_t rows = 3000;
    dense_matrix<complex> V(rows, 4);
    vector_passes<default_arch, complex> passes(1, rows);
    orthonormal_basis basis(passes);
    for (std::size_t col = 0; col < V.cols(); ++col) {
        for (std::size_t row = 0; row < rows; ++row) {
            V(row, col) = complex(1, 2) + std::polar(1e-7, static_cast<double>(row * (col + 1)));
        }
        std::array<complex, 4> parts;
        passes.scale(1 / basis.orthogonalise(V.column(col), parts.data()), V.column(col), V.column(col));
        basis.vectors.push_back(V.column(col));
        for (std::size_t other = 0; other <= col; ++other) {
            complex inner;
            for (std::size_t row = 0; row < rows; ++row) {
                inner += std::conj(V(row, other)) * V(row, col);
            }
            CHECK(std::abs(inner - (other == col ? 1.0 : 0.0)) < 1e-13);
        }
    }
}
