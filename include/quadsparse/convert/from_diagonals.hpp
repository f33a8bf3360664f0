#pragma once

#include <quadsparse/convert/build_rows.hpp>

#include <algorithm>

#include <vector>

namespace quadsparse {
namespace detail {

template <number Value>
struct given_diagonal {
    std::int64_t offset;
    const Value* values;
    /// 0 where one value stands for all.
    std::size_t step;
};

/// One value for a whole diagonal, or an array of its values.
template <class T>
concept value_or_array = number<T> || value_array<T>;

template <value_or_array Given>
struct diagonal_element {
    using type = Given;
};
template <value_or_array Given>
    requires value_array<Given>
struct diagonal_element<Given> {
    using type = std::ranges::range_value_t<Given>;
};

template <value_or_array Given, integer Offset, number Value = typename diagonal_element<Given>::type>
given_diagonal<Value> checked_diagonal(std::int64_t rows, std::int64_t cols, Offset offset,
                                       const Given& values) {
    if (std::cmp_less(offset, -rows) || std::cmp_greater(offset, cols)) {
        fail<std::out_of_range>("from_diagonals: the offset ", offset, " is outside a matrix of ", rows,
                                " x ", cols);
    }
    const auto above =
        static_cast<std::int64_t>(offset); // NOLINT(bugprone-signed-char-misuse): it is a number
    if constexpr (number<Given>) {
        return {above, &values, 0};
    } else {
        const std::int64_t length =
            above < 0 ? std::min<>(rows + above, cols) : std::min<>(rows, cols - above);
        if (std::cmp_not_equal(size_of(values), length)) {
            fail<std::invalid_argument>(
                "from_diagonals: there are ", size_of(values), " values for the offset ", above,
                ", but that diagonal of a matrix of ", rows, " x ", cols, " has ", length);
        }
        return {above, std::data(values), 1};
    }
}

template <number Value, integer Index, integer Offset>
csr_matrix<Value, Index, Offset> rows_of_diagonals(shape<Index> size,
                                                   std::vector<given_diagonal<Value>> diagonals) {
    using diagonal = given_diagonal<Value>;
    std::ranges::sort(diagonals, {}, &diagonal::offset);
    if (const auto twice = std::ranges::adjacent_find(diagonals, {}, &diagonal::offset);
        twice != diagonals.end()) {
        fail<std::invalid_argument>("from_diagonals: the offset ", twice->offset, " is given twice");
    }
    const auto crossing = [&](std::size_t row) {
        const auto first_from = [&](std::int64_t col) {
            return std::ranges::lower_bound(diagonals, col - static_cast<std::int64_t>(row), {},
                                            &diagonal::offset);
        };
        return std::span(first_from(0), first_from(static_cast<std::int64_t>(size.cols)));
    };
    const auto write = [&](std::size_t first, std::size_t last, csr_draft<Value, Index, Offset>& draft) {
        for (std::size_t row = first, next = as_size(draft.offsets[first]); row < last; ++row) {
            for (const diagonal& own : crossing(row)) {
                const std::size_t col = as_size(static_cast<std::int64_t>(row) + own.offset);
                draft.columns[next] = static_cast<Index>(col);
                draft.values[next++] = own.values[std::min<>(row, col) * own.step];
            }
        }
    };
    return {size.rows, size.cols,
            build_sized_rows<Value, Index, Offset>(
                1, as_size(size.rows), [&](std::size_t row) { return crossing(row).size(); }, write)};
}

} // namespace detail

/// A matrix with these diagonals, zeros included. A positive offset is above the main diagonal. `values` has
/// one value for each offset, or else an array for each that is as long as its diagonal. Throws
/// std::invalid_argument if a length is wrong or an offset repeats, and std::out_of_range if one is outside.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, detail::integer Rows,
          detail::integer Cols, detail::index_array Offsets = detail::index_list,
          detail::array_range Values = std::initializer_list<double>>
    requires detail::value_or_array<std::ranges::range_value_t<Values>>
[[nodiscard]] auto from_diagonals(Rows rows, Cols cols, const Offsets& offsets, const Values& values) {
    using Value = typename detail::diagonal_element<std::ranges::range_value_t<Values>>::type;
    const detail::shape<Index> size(rows, cols);
    if (detail::size_of(offsets) != detail::size_of(values)) {
        detail::fail<std::invalid_argument>("from_diagonals: there are ", detail::size_of(offsets),
                                            " offsets, but values for ", detail::size_of(values));
    }
    std::vector<detail::given_diagonal<Value>> diagonals;
    diagonals.reserve(detail::size_of(offsets));
    for (std::size_t k = 0; k < detail::size_of(offsets); ++k) {
        diagonals.push_back(detail::checked_diagonal(static_cast<std::int64_t>(size.rows),
                                                     static_cast<std::int64_t>(size.cols),
                                                     std::data(offsets)[k], std::data(values)[k]));
    }
    return detail::rows_of_diagonals<Value, Index, Offset>(size, std::move(diagonals));
}

/// The same for a braced list of values or of arrays.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, detail::integer Rows,
          detail::integer Cols, detail::index_array Offsets = detail::index_list,
          detail::value_or_array Given>
[[nodiscard]] auto from_diagonals(Rows rows, Cols cols, const Offsets& offsets,
                                  std::initializer_list<Given> values) {
    return from_diagonals<Index, Offset>(rows, cols, offsets, std::span(values));
}

/// The same for a braced list of braced lists.
template <detail::integer Index = std::int32_t, detail::integer Offset = Index, detail::integer Rows,
          detail::integer Cols, detail::index_array Offsets = detail::index_list, detail::number Value>
[[nodiscard]] auto from_diagonals(Rows rows, Cols cols, const Offsets& offsets,
                                  std::initializer_list<std::initializer_list<Value>> values) {
    return from_diagonals<Index, Offset>(rows, cols, offsets, std::span(values));
}

} // namespace quadsparse
