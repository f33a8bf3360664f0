#pragma once

#include <quadsparse/algorithms/assembly/finite_elements.hpp>
#include <quadsparse/convert/to_csr.hpp>

#include <array>

inline quadsparse::csr_matrix<double> grid_laplacian(int side) {
    quadsparse::coo_matrix<double> coo(side * side, side * side);
    const std::array spring{1.0, -1.0, -1.0, 1.0};
    for (int line = 0; line < side; ++line) {
        // Springs at the ends are tied to the wall, which is the index -1.
        const auto node = [&](int i, bool across) {
            return i < 0 || i >= side ? -1 : across ? line * side + i : i * side + line;
        };
        for (int i = 0; i <= side; ++i) {
            quadsparse::add_block(coo, std::array{node(i - 1, true), node(i, true)}, spring);
            quadsparse::add_block(coo, std::array{node(i - 1, false), node(i, false)}, spring);
        }
    }
    return quadsparse::to_csr(coo);
}
