#pragma once

#include <quadsparse/qcsr/codings/coding.hpp>

#include <cmath>

namespace quadsparse::detail {

/// A float for each double.
struct narrow_coding {
    static constexpr const char* name = "narrow";
    static constexpr bool only_if_large = false;

    template <number Value>
    static constexpr bool suits(run_shape shape) {
        return std::same_as<Value, double> && !shape.plain && (shape.lanes || shape.height == 1);
    }

    static std::size_t write(const run_values<double>& values, buffer<double>& stream) {
        return values.all([](double value) { return fits_float(value); }) ? values.append_to<float>(stream)
                                                                          : inexact;
    }

    QUADSPARSE_INLINE static listed_values<float> source(const double* first, std::size_t /*entries*/) {
        return {reinterpret_cast<const float*>(first)};
    }

private:
    /// Subnormal floats are left out: a processor set to flush them would change the value.
    static bool fits_float(double value) {
        const double size = std::abs(value);
        return is_zero(value) || (size >= 0x1p-126 && size <= 0x1.fffffep127 &&
                                  static_cast<double>(static_cast<float>(value)) == value);
    }
};

} // namespace quadsparse::detail
