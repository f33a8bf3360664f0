#pragma once

#include <quadsparse/core/errors.hpp>

#include <functional>
#include <vector>

namespace quadsparse {
namespace detail {

/// A field of an options struct that takes an array of any integer type.
struct order_option {
    std::vector<std::int64_t> rows;

    order_option() = default;
    order_option(index_list given) : rows(given) {}
    template <index_array Order>
    order_option(const Order& given) : rows(std::ranges::begin(given), std::ranges::end(given)) {}
};

} // namespace detail

/// For a factorisation, and for its updates.
struct direct_options {
    /// The rows in the order of their elimination, as minimum_degree() gives them. If empty, one is picked.
    /// An update keeps the first.
    detail::order_option order = {};
    /// Factors A + shift I. Each update has its own.
    double shift = 0;
    /// A factor that needs more bytes is refused before it is allocated. With 0, that is the machine's
    /// memory.
    detail::size_option max_bytes = 0;
    /// Called on the calling thread with the share of the work that is done, after each hundredth or so. It
    /// may throw, to cancel.
    std::function<void(double)> progress = nullptr;
};

} // namespace quadsparse
