#pragma once

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/counting_sort.hpp>

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <vector>

namespace quadsparse::detail {

using mode_list = std::vector<std::size_t>;

inline mode_list all_modes(std::size_t order) {
    mode_list modes(order);
    std::iota(modes.begin(), modes.end(), std::size_t{0});
    return modes;
}

inline mode_list other_modes(std::size_t order, std::size_t mode) {
    mode_list modes = all_modes(order);
    std::erase(modes, mode);
    return modes;
}

/// The entries of a coo_tensor, in stable order of their indices in some modes, the first mode foremost.
/// A radix sort, so its cost does not follow the extents.
template <class Tensor>
buffer<std::size_t> entry_order(const Tensor& X, const mode_list& modes) {
    buffer<std::size_t> order(X.values().size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    if (order.empty() || (X.sorted() && modes == all_modes(modes.size()))) {
        return order;
    }
    const auto digit_bits = std::clamp<std::size_t>(as_size(std::bit_width(order.size())), 4, 16);
    buffer<std::size_t> next(order.size());
    const std::size_t digits = std::size_t{1} << digit_bits;
    counting_sort<std::size_t> by_digit;
    for (std::size_t m = modes.size(); m-- > 0;) {
        const auto indices = X.indices(modes[m]);
        const std::size_t bits = as_size(std::bit_width(as_size(X.extents()[modes[m]]) - 1));
        for (std::size_t shift = 0; shift < bits; shift += digit_bits) {
            const auto digit = [&](std::size_t k) { return as_size(indices[k]) >> shift & (digits - 1); };
            by_digit.restart(digits);
            for (std::size_t k = 0; k < order.size(); ++k) {
                by_digit.count(digit(k));
            }
            by_digit.start_placing();
            for (const std::size_t k : order) {
                next[by_digit.place(digit(k))] = k;
            }
            std::swap(order, next);
        }
    }
    return order;
}

/// An array of indices for each of some modes, and a value for each place.
template <integer Index, class Value>
struct entry_arrays {
    std::vector<std::vector<Index>> indices;
    std::vector<Value> values;
};

/// Groups a coo_tensor's entries by their indices in some modes. fold(values) gives each group's value.
template <class Result, class Tensor, class Fold>
entry_arrays<typename Tensor::index_type, Result> grouped_entries(const Tensor& X, const mode_list& modes,
                                                                  const Fold& fold) {
    using Index = typename Tensor::index_type;
    using Value = typename Tensor::value_type;
    const buffer<std::size_t> order = entry_order(X, modes);
    const auto in_order = [&]<class T>(std::span<const T> items) {
        std::vector<T> result(order.size());
        std::transform(order.begin(), order.end(), result.begin(), [&](std::size_t k) { return items[k]; });
        return result;
    };
    entry_arrays<Index, Result> groups;
    for (const std::size_t mode : modes) {
        groups.indices.push_back(in_order(X.indices(mode)));
    }
    const std::vector<Value> values = in_order(X.values());
    for (std::size_t first = 0, last = 1; first < values.size(); first = last++) {
        const auto same_index = [&](const std::vector<Index>& indices) {
            return indices[last] == indices[first];
        };
        while (last < values.size() &&
               std::all_of(groups.indices.begin(), groups.indices.end(), same_index)) {
            ++last;
        }
        for (std::vector<Index>& indices : groups.indices) {
            indices[groups.values.size()] = indices[first];
        }
        groups.values.push_back(fold(std::span(values).subspan(first, last - first)));
    }
    for (std::vector<Index>& indices : groups.indices) {
        indices.resize(groups.values.size());
        indices.shrink_to_fit();
    }
    groups.values.shrink_to_fit();
    return groups;
}

/// One entry for each stored place. `modes` lists every mode, in the order to sort by.
template <class Tensor>
auto sorted_entries(const Tensor& X, const mode_list& modes) {
    using Value = typename Tensor::value_type;
    return grouped_entries<Value>(X, modes, [](std::span<const Value> duplicates) {
        return std::accumulate(duplicates.begin() + 1, duplicates.end(), duplicates.front(),
                               checked_plus<Value>);
    });
}

} // namespace quadsparse::detail
