#pragma once

#include <quadsparse/formats/csr_view.hpp>

namespace quadsparse::detail {

/// Calls visit(k, j) where columns[k] is own[j], for the entries k of another row, by a search for each of
/// `own`. For that row far longer than `own`: a pass over all of it would take time that grows with the
/// square of a dense row.
template <callable<std::size_t, std::size_t> Visit>
void for_each_match(const std::int32_t* columns, interval entries, std::span<const std::int32_t> own,
                    const Visit& visit) {
    for (const std::int32_t col : own) {
        entries.first = first_from(columns, entries, as_size(col));
        if (entries.size() > 0 && columns[entries.first] == col) {
            visit(entries.first, as_size(col));
        }
    }
}

constexpr bool is_far_longer(std::size_t other, std::size_t own) {
    return other > 64 + 8 * own;
}

} // namespace quadsparse::detail
