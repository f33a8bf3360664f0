#pragma once

#include <quadsparse/core/field.hpp>

namespace quadsparse::detail {

/// A sum of products in twice the precision of `Value` (Ogita, Rump and Oishi, 2005).
template <field Value>
class accurate_sum {
public:
    void add(Value a, Value b) {
        parts_[0].add(std::real(a), std::real(b));
        if constexpr (complex_number<Value>) {
            parts_[0].add(-a.imag(), b.imag());
            parts_[1].add(a.real(), b.imag());
            parts_[1].add(a.imag(), b.real());
        }
    }

    [[nodiscard]] Value value() const {
        if constexpr (complex_number<Value>) {
            return {parts_[0].value(), parts_[1].value()};
        } else {
            return parts_[0].value();
        }
    }

private:
    using real = real_of<Value>;

    struct part {
        double_of<real> high = 0;
        real low = 0;

        void add(real a, real b) {
            if constexpr (std::same_as<real, float>) {
                high += static_cast<double>(a) * static_cast<double>(b);
            } else {
                const real product = a * b;
                const real sum = high + product;
                const real taken = sum - high;
                low += (high - (sum - taken)) + (product - taken) + std::fma(a, b, -product);
                high = sum;
            }
        }

        [[nodiscard]] real value() const { return static_cast<real>(high) + low; }
    };

    part parts_[complex_number<Value> ? 2 : 1];
};

} // namespace quadsparse::detail
