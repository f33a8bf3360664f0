#pragma once

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/core/selectors.hpp>

#include <algorithm>

namespace quadsparse::detail {

/// Sorts rows by column, in linear time. Entries of one column keep their order.
template <number Value, integer Index>
class row_sorter {
public:
    QUADSPARSE_NOINLINE void sort(Index* columns, Value* values, std::size_t length) {
        if (length <= max_inserted) {
            return sort_by_insertion(columns, values, length);
        }
        if (std::is_sorted(columns, columns + length)) {
            return;
        }
        Index low = columns[0];
        Index high = columns[0];
        for (std::size_t k = 0; k < length; ++k) {
            low = std::min<>(low, columns[k]);
            high = std::max<>(high, columns[k]);
        }
        for (std::size_t shift = 0, rest = as_size(high - low); rest > 0; shift += 8, rest >>= 8U) {
            sort_by_digit(columns, values, length, std::min<std::size_t>(rest + 1, 256),
                          [=](Index column) { return as_size(column - low) >> shift & 255U; });
        }
    }

private:
    /// Up to this length, moving entries costs less than a radix sort's counts.
    static constexpr std::size_t max_inserted = 32;

    static void sort_by_insertion(Index* columns, Value* values, std::size_t length) {
        for (std::size_t next = 1; next < length; ++next) {
            const Index column = columns[next];
            const Value value = values[next];
            std::size_t place = next;
            for (; place > 0 && columns[place - 1] > column; --place) {
                columns[place] = columns[place - 1];
                values[place] = values[place - 1];
            }
            columns[place] = column;
            values[place] = value;
        }
    }

    template <callable<Index> Digit>
    void sort_by_digit(Index* columns, Value* values, std::size_t length, std::size_t digits,
                       const Digit& digit) {
        old_columns_.clear();
        old_values_.clear();
        old_columns_.append(columns, length);
        old_values_.append(values, length);
        by_digit_.restart(digits);
        for (const Index column : old_columns_) {
            by_digit_.count(digit(column));
        }
        by_digit_.start_placing();
        for (std::size_t k = 0; k < length; ++k) {
            const std::size_t place = by_digit_.place(digit(old_columns_[k]));
            columns[place] = old_columns_[k];
            values[place] = old_values_[k];
        }
    }

    counting_sort<std::size_t> by_digit_;
    buffer<Index> old_columns_;
    buffer<Value> old_values_;
};

template <number Value>
Value combined(duplicates rule, Value earlier, Value later, std::size_t row, std::size_t col) {
    switch (rule) {
    case duplicates::sum:
        return checked_plus(earlier, later);
    case duplicates::keep_first:
        return earlier;
    case duplicates::keep_last:
        return later;
    case duplicates::refuse:
        fail<std::invalid_argument>("(", row, ", ", col, ") is given more than once");
    default:
        if constexpr (complex_number<Value>) {
            fail<std::invalid_argument>(
                "(", row, ", ", col,
                ") is given more than once, and complex values have no minimum or maximum");
        } else {
            // A NaN wins wherever it stands.
            const bool replaces = rule == duplicates::minimum ? later < earlier : later > earlier;
            return replaces || std::isnan(later) ? later : earlier;
        }
    }
}

/// Sorts every row of valid CSR arrays and combines duplicates. Returns how many entries remain.
template <number Value, integer Index, integer Offset>
QUADSPARSE_NOINLINE std::size_t sort_rows(std::span<Offset> offsets, Index* columns, Value* values,
                                          duplicates rule) {
    row_sorter<Value, Index> sorter;
    std::size_t kept = 0;
    std::size_t first = 0;
    for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
        const std::size_t last = as_size(offsets[row + 1]);
        sorter.sort(columns + first, values + first, last - first);
        for (std::size_t k = first; k < last; ++k) {
            if (k > first && columns[k] == columns[kept - 1]) {
                values[kept - 1] = combined(rule, values[kept - 1], values[k], row, as_size(columns[k]));
            } else {
                columns[kept] = columns[k];
                values[kept++] = values[k];
            }
        }
        offsets[row + 1] = static_cast<Offset>(kept);
        first = last;
    }
    return kept;
}

} // namespace quadsparse::detail
