#pragma once

#include <quadsparse/system/status.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace quadsparse {

/// A matrix's values cannot be factored: they are not finite, or not of the kind that the factorisation is
/// for.
class factor_error : public std::invalid_argument {
public:
    /// The message names the row too.
    factor_error(const std::string& message, std::int64_t row) : std::invalid_argument(message), row_(row) {}

    /// Where it was found, counted from 0 in the caller's own numbering.
    [[nodiscard]] std::int64_t row() const noexcept { return row_; }

private:
    std::int64_t row_;
};

namespace detail {

/// Unless the status is fine.
inline void raise_factor_error(const char* caller, const status& found) {
    if (!found.ok()) {
        throw factor_error(join(caller, ": ", found.message()), static_cast<std::int64_t>(found.row));
    }
}

} // namespace detail

} // namespace quadsparse
