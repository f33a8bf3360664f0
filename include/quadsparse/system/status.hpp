#pragma once

#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/field.hpp>

namespace quadsparse::detail {

/// Whether a matrix's values were taken. If not, the cause is `before`, the row, any column, and `after`.
struct [[nodiscard]] status {
    const char* before = nullptr;
    std::size_t row = 0;
    const char* after = "";
    std::size_t col = SIZE_MAX;

    [[nodiscard]] bool ok() const { return before == nullptr; }

    [[nodiscard]] std::string message() const {
        return join(before, row, col == SIZE_MAX ? "" : join(", ", col), after);
    }

    void throw_if_refused(const char* caller) const {
        if (!ok()) {
            fail<std::invalid_argument>(caller, ": ", message());
        }
    }
};

/// For a value that is no pivot.
template <field Value>
status refuse_pivot(const char* before, std::size_t row, Value value) {
    return {before, row, is_finite(value) ? " is zero or missing" : " is not finite"};
}

template <field Value>
status check_diagonal(const buffer<Value>& diagonal) {
    for (std::size_t row = 0; row < diagonal.size(); ++row) {
        if (!is_pivot(diagonal[row])) {
            return refuse_pivot("the diagonal entry in row ", row, diagonal[row]);
        }
    }
    return {};
}

} // namespace quadsparse::detail
