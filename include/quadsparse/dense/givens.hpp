#pragma once

#include <quadsparse/core/field.hpp>

namespace quadsparse::detail {

/// A plane rotation whose sine is real.
template <field Value>
struct givens_rotation {
    Value cosine;
    real_of<Value> sine;

    /// The one that turns (upper, lower) into (length, 0).
    static givens_rotation onto_first(Value upper, real_of<Value> lower, real_of<Value> length) {
        return {upper / length, lower / length};
    }

    void turn(Value& upper, Value& lower) const {
        const Value turned = conjugated(cosine) * upper + sine * lower;
        lower = cosine * lower - sine * upper;
        upper = turned;
    }
};

} // namespace quadsparse::detail
