#pragma once

#include <quadsparse/core/type_list.hpp>
#include <quadsparse/qcsr/encodings/column_order.hpp>
#include <quadsparse/qcsr/encodings/diagonals.hpp>
#include <quadsparse/qcsr/encodings/local_csr.hpp>
#include <quadsparse/qcsr/encodings/row_groups.hpp>
#include <quadsparse/qcsr/encodings/slices.hpp>

namespace quadsparse {

/// How the positions of a leaf's entries are stored.
enum class leaf_encoding : std::uint8_t { automatic, csr, slices, diagonals, row_groups, column_order };

namespace detail {

/// In each turn, they are offered a leaf in this order.
using encodings = type_list<listed<leaf_encoding::csr, local_csr>,            //
                            listed<leaf_encoding::slices, slices>,            //
                            listed<leaf_encoding::row_groups, row_groups>,    //
                            listed<leaf_encoding::diagonals, diagonals>,      //
                            listed<leaf_encoding::column_order, column_order> //
                            >;

struct listed_shape : run_shape {
    /// A position in `encodings`.
    std::size_t encoding = 0;
};

/// The shapes of all encodings, one after another.
inline constexpr auto run_shapes = []<class... Encodings>(type_list<Encodings...>) {
    std::array<listed_shape, (Encodings::shapes.size() + ...)> all{};
    std::size_t next = 0;
    const auto add = [&](const auto& shapes, leaf_encoding id) {
        for (const run_shape& shape : shapes) {
            all[next++] = {shape, encodings::position_of(id)};
        }
    };
    (add(Encodings::shapes, Encodings::id), ...);
    return all;
}(encodings{});

} // namespace detail
} // namespace quadsparse
