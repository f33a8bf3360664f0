#pragma once

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/field.hpp>
#include <quadsparse/core/function_ref.hpp>

namespace quadsparse::detail {

/// An estimate from below of the one-norm of a matrix, from a few products in place with it and its adjoint
/// (Hager, 1984; Higham, 1988).
template <field Value>
double estimate_one_norm(std::size_t size, function_ref<void(Value*)> multiply,
                         function_ref<void(Value*)> multiply_adjoint) {
    using real = real_of<Value>;
    constexpr int max_steps = 5;
    buffer<Value> x(size, Value{1 / static_cast<real>(size)});
    const auto norm_of_product = [&] {
        multiply(x.data());
        double sum = 0;
        for (const Value value : x) {
            sum += static_cast<double>(std::abs(value));
        }
        return sum;
    };
    double estimate = 0;
    for (int step = 0; step < max_steps; ++step) {
        const double found = norm_of_product();
        if (found <= estimate) {
            break;
        }
        estimate = found;
        // The gradient points to the column that promises most.
        for (Value& value : x) {
            value = value == Value{} ? Value{1} : value / std::abs(value);
        }
        multiply_adjoint(x.data());
        std::size_t best = 0;
        for (std::size_t i = 0; i < size; ++i) {
            best = std::abs(x[i]) > std::abs(x[best]) ? i : best;
        }
        for (std::size_t i = 0; i < size; ++i) {
            x[i] = Value(i == best ? 1 : 0);
        }
    }
    // Signs in turn catch the matrices that mislead the gradient.
    for (std::size_t i = 0; i < size; ++i) {
        x[i] = (i % 2 == 0 ? 1 : -1) * (1 + static_cast<real>(i) / static_cast<real>(size)) /
               (real{1.5F} * static_cast<real>(size));
    }
    const double alternating = norm_of_product();
    return alternating > estimate ? alternating : estimate;
}

} // namespace quadsparse::detail
