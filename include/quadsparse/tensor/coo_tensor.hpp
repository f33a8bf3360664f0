#pragma once

#include <quadsparse/core/all_or_nothing.hpp>
#include <quadsparse/core/buffer.hpp>
#include <quadsparse/tensor/entry_order.hpp>
#include <quadsparse/tensor/integer_list.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace quadsparse {

/// A list of entries, in any order, each with one index for every mode. Entries for one place add up.
template <detail::number Value, detail::integer Index = std::int32_t>
class coo_tensor {
public:
    /// The type of the values.
    using value_type = Value;
    /// The type of the indices.
    using index_type = Index;

    /// Of order 0: it has one place, which has no indices.
    coo_tensor() = default;

    /// A tensor of these extents, with no entries.
    explicit coo_tensor(detail::braced_integers extents) { set_extents(extents); }
    /// A tensor of these extents, with no entries.
    template <detail::index_array Extents>
    explicit coo_tensor(const Extents& extents) {
        set_extents(extents);
    }

    /// Takes an array of indices for each mode, and checks them all.
    template <detail::integer_list Extents = detail::braced_integers>
    coo_tensor(const Extents& extents, std::vector<std::vector<Index>> indices, std::vector<Value> values)
        : coo_tensor(extents) {
        if (indices.size() != order()) {
            detail::fail<std::invalid_argument>("coo_tensor: ", indices.size(), " arrays of indices for ",
                                                order(), " modes");
        }
        for (std::size_t mode = 0; mode < order(); ++mode) {
            if (indices[mode].size() != values.size()) {
                detail::fail<std::invalid_argument>("coo_tensor: mode ", mode, " has ", indices[mode].size(),
                                                    " indices for ", values.size(), " values");
            }
            for (const Index index : indices[mode]) {
                if (!detail::within(index, own_.extents[mode])) {
                    detail::fail<std::out_of_range>("coo_tensor: the index ", index, " of mode ", mode,
                                                    " is outside a tensor of ",
                                                    detail::joined(own_.extents, " x "));
                }
            }
        }
        own_.indices = std::move(indices);
        own_.values = std::move(values);
        for (std::size_t k = 1; own_.sorted && k < own_.values.size(); ++k) {
            own_.sorted = follows_previous(k);
        }
    }

    /// Appends an entry. Throws std::out_of_range for a place outside the tensor.
    template <detail::integer_list Place = detail::braced_integers>
    void add(const Place& place, Value value) {
        if (detail::size_of(place) != order()) {
            detail::fail<std::invalid_argument>("coo_tensor::add: ", detail::size_of(place),
                                                " indices for a tensor of ",
                                                detail::joined(own_.extents, " x "));
        }
        if (!std::equal(std::begin(place), std::end(place), own_.extents.begin(),
                        [](detail::any_integer index, Index extent) { return index.below(extent); })) {
            detail::fail<std::out_of_range>("coo_tensor::add: (", detail::joined(place, ", "),
                                            ") is outside a tensor of ", detail::joined(own_.extents, " x "));
        }
        // All arrays grow before any is written, so that running out of memory changes nothing.
        const auto full = [](const auto& array) { return array.size() == array.capacity(); };
        if (full(own_.values) || std::ranges::any_of(own_.indices, full)) {
            reserve(2 * own_.values.size() + 8);
        }
        for (std::size_t mode = 0; mode < order(); ++mode) {
            own_.indices[mode].push_back(
                static_cast<Index>(detail::any_integer(std::data(place)[mode]).position()));
        }
        own_.values.push_back(value);
        own_.sorted = own_.values.size() == 1 || (own_.sorted && follows_previous(own_.values.size() - 1));
    }

    /// Makes room for so many entries.
    template <detail::integer Count>
    void reserve(Count entries) {
        const auto count = detail::checked_size<std::size_t>(entries, "coo_tensor::reserve: the count");
        for (std::vector<Index>& indices : own_.indices) {
            indices.reserve(count);
        }
        own_.values.reserve(count);
    }

    /// Sorts the entries by mode 0, then mode 1 and so on, and sums those for one place in the order given.
    void sort() {
        if (!own_.sorted) {
            const auto entries = detail::sorted_entries(*this, detail::all_modes(order()));
            // Copied rather than moved, so that spans of the arrays stay valid.
            std::ranges::copy(entries.indices, own_.indices.begin());
            own_.values = entries.values;
            own_.sorted = true;
        }
    }

    /// The number of modes.
    [[nodiscard]] std::size_t order() const noexcept { return own_.extents.size(); }
    /// Counts duplicates separately.
    [[nodiscard]] std::int64_t nnz() const noexcept { return std::ssize(own_.values); }
    /// The memory that it holds.
    [[nodiscard]] std::size_t bytes() const noexcept {
        return own_.values.size() * (sizeof(Value) + order() * sizeof(Index));
    }
    /// Whether sort() would change nothing.
    [[nodiscard]] bool sorted() const noexcept { return own_.sorted; }

    /// The size of each mode.
    [[nodiscard]] std::span<const Index> extents() const& noexcept { return own_.extents; }
    /// Throws std::out_of_range if there is no such mode.
    [[nodiscard]] std::span<const Index> indices(detail::any_integer mode) const& {
        return own_.indices[detail::checked_mode(mode, order(), "indices")];
    }
    /// Each entry's value.
    [[nodiscard]] std::span<const Value> values() const& noexcept { return own_.values; }
    /// The same, writable.
    [[nodiscard]] std::span<Value> values() & noexcept { return own_.values; }
    void extents() const&& = delete;
    void indices(detail::any_integer) const&& = delete;
    void values() const&& = delete;

private:
    template <detail::integer_list Extents>
    void set_extents(const Extents& extents) {
        for (const detail::any_integer extent : extents) {
            own_.extents.push_back(extent.visit([](auto size) {
                detail::checked_size<std::ptrdiff_t>(size, "coo_tensor: an extent");
                return detail::checked_size<Index>(size, "coo_tensor: an extent");
            }));
        }
        own_.indices.resize(own_.extents.size());
    }

    [[nodiscard]] bool follows_previous(std::size_t k) const {
        for (const std::vector<Index>& indices : own_.indices) {
            if (indices[k] != indices[k - 1]) {
                return indices[k] > indices[k - 1];
            }
        }
        return false;
    }

    struct members {
        std::vector<Index> extents;
        std::vector<std::vector<Index>> indices;
        std::vector<Value> values;
        bool sorted = true;
    };

    detail::all_or_nothing<members> own_;
};

} // namespace quadsparse
