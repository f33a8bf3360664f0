#pragma once

#include <cfenv>

namespace quadsparse::detail {

/// While it lives, this thread rounds to nearest and keeps subnormal numbers, whatever the program has set.
/// For code that stores, converts or compares values. Sums and products follow the program's setting.
class default_arithmetic {
public:
    default_arithmetic() {
        std::fegetenv(&before_);
        std::fesetenv(FE_DFL_ENV);
    }
    default_arithmetic(const default_arithmetic&) = delete;
    default_arithmetic& operator=(const default_arithmetic&) = delete;
    ~default_arithmetic() { std::fesetenv(&before_); }

private:
    std::fenv_t before_{};
};

} // namespace quadsparse::detail
