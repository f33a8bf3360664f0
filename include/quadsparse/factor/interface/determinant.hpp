#pragma once

#include <quadsparse/core/field.hpp>
#include <quadsparse/graph/weighted_graph.hpp>

namespace quadsparse::detail {

template <field Value>
struct determinant_parts {
    /// Of the absolute value.
    double log = 0;
    Value sign{1};

    /// 0 stands for the inverse of a zero pivot.
    void divide_by(Value inverse) {
        const real_of<Value> size = std::abs(inverse);
        log = size == 0 ? -HUGE_VAL : log - std::log(static_cast<double>(size));
        sign = size == 0 ? Value{} : sign * (conjugated(inverse) / size);
    }

    void permute(node_list order) {
        for (std::size_t k = 0; k < order.size(); ++k) {
            for (; as_size(order[k]) != k; sign = -sign) {
                std::swap(order[k], order[as_size(order[k])]);
            }
        }
    }
};

} // namespace quadsparse::detail
