#pragma once

// F-COO divides the modes. Index modes name an output row, and the entries that share one form a segment.
// Product modes pick rows of dense factors.

#include <quadsparse/core/all_or_nothing.hpp>
#include <quadsparse/execution/policy.hpp>
#include <quadsparse/tensor/coo_tensor.hpp>

namespace quadsparse {

/// The product that an fcoo_tensor is laid out for.
enum class tensor_product : std::uint8_t { mttkrp, ttm };

namespace detail {

/// Threads take whole chunks, so the order of a sum does not depend on their number.
inline constexpr std::size_t fcoo_chunk = 2048;
/// How many entries ahead the kernel fetches rows of the factors.
inline constexpr std::size_t fcoo_lookahead = 12;

template <number Value, integer Index>
struct fcoo_storage {
    std::vector<Index> extents;
    std::size_t mode = 0;
    tensor_product product = tensor_product::mttkrp;
    mode_list index_modes;
    mode_list product_modes;

    std::vector<Value> values;
    /// Entry by entry, and then zeros for the lookahead.
    buffer<Index> product_indices;
    /// A bit for each entry that starts a segment.
    buffer<std::uint64_t> starts;
    /// For each index mode, the index of each segment.
    std::vector<std::vector<Index>> segment_indices;
    /// For each chunk, how many segments start before it; then their total.
    buffer<std::size_t> segments_before;

    [[nodiscard]] bool starts_segment(std::size_t entry) const {
        return (starts[entry / 64] >> entry % 64 & 1U) != 0;
    }
    [[nodiscard]] std::size_t segments() const {
        return segments_before.empty() ? 0 : segments_before.back();
    }

    /// Takes sorted entries, with the arrays of the index modes first.
    void fill(entry_arrays<Index, Value> entries) {
        values = std::move(entries.values);
        const std::span<const std::vector<Index>> keys = std::span(entries.indices).first(index_modes.size());
        const std::span<const std::vector<Index>> others =
            std::span(entries.indices).last(product_modes.size());
        product_indices.resize((values.size() + fcoo_lookahead) * others.size(), 0);
        starts.resize(divide_up(values.size(), 64), 0);
        segment_indices.resize(keys.size());
        std::size_t count = 0;
        for (std::size_t k = 0; k < values.size(); ++k) {
            if (k % fcoo_chunk == 0) {
                segments_before.push_back(count);
            }
            if (k == 0 || std::ranges::any_of(
                              keys, [k](const std::vector<Index>& key) { return key[k] != key[k - 1]; })) {
                starts[k / 64] |= std::uint64_t{1} << k % 64;
                ++count;
                for (std::size_t m = 0; m < keys.size(); ++m) {
                    segment_indices[m].push_back(keys[m][k]);
                }
            }
            for (std::size_t m = 0; m < others.size(); ++m) {
                product_indices[k * others.size() + m] = others[m][k];
            }
        }
        segments_before.push_back(count);
        for (std::vector<Index>& indices : segment_indices) {
            indices.shrink_to_fit();
        }
    }
};

struct fcoo_access;

} // namespace detail

/// A tensor laid out for one product in one mode. Made by to_fcoo().
template <detail::number Value, detail::integer Index = std::int32_t>
class fcoo_tensor {
public:
    /// The type of the values.
    using value_type = Value;
    /// The type of the indices.
    using index_type = Index;

    fcoo_tensor() = default;
    /// Made by to_fcoo().
    explicit fcoo_tensor(detail::fcoo_storage<Value, Index> storage) : storage_(std::move(storage)) {}

    /// The number of modes.
    [[nodiscard]] std::size_t order() const noexcept { return storage_.extents.size(); }
    /// The mode that it is sorted for.
    [[nodiscard]] std::size_t mode() const noexcept { return storage_.mode; }
    /// The number of stored entries.
    [[nodiscard]] std::int64_t nnz() const noexcept { return std::ssize(storage_.values); }
    /// For MTTKRP, the slices that hold entries; for TTM, the fibres that do.
    [[nodiscard]] std::size_t segments() const noexcept { return storage_.segments(); }
    /// The memory that it holds.
    [[nodiscard]] std::size_t bytes() const noexcept {
        return detail::bytes_of(storage_.values, storage_.product_indices, storage_.starts,
                                storage_.segments_before) +
               segments() * storage_.index_modes.size() * sizeof(Index);
    }

    /// The size of each mode.
    [[nodiscard]] std::span<const Index> extents() const& noexcept { return storage_.extents; }

    /// Each segment's index in a mode. Throws std::out_of_range for a mode that the product sums over.
    [[nodiscard]] std::span<const Index> segment_indices(detail::any_integer mode) const& {
        const detail::mode_list& modes = storage_.index_modes;
        const auto found = std::ranges::find(modes, detail::checked_mode(mode, order(), "segment_indices"));
        if (found == modes.end()) {
            detail::fail<std::out_of_range>("segment_indices: the product sums over mode ", mode.position());
        }
        return storage_.segment_indices[detail::as_size(found - modes.begin())];
    }
    void extents() const&& = delete;
    void segment_indices(detail::any_integer) const&& = delete;

private:
    friend detail::fcoo_access;

    detail::all_or_nothing<detail::fcoo_storage<Value, Index>> storage_;
};

namespace detail {

struct fcoo_access {
    /// Throws std::invalid_argument unless F is laid out for this product.
    template <number Value, integer Index>
    static const fcoo_storage<Value, Index>& storage(const fcoo_tensor<Value, Index>& F,
                                                     tensor_product product) {
        if (F.order() == 0 || F.storage_.product != product) {
            const char* const name = product == tensor_product::ttm ? "ttm" : "mttkrp";
            fail<std::invalid_argument>(
                name, ": the tensor must come from to_fcoo(X, mode, tensor_product::", name, ")");
        }
        return F.storage_;
    }
};

} // namespace detail

/// Lays X out for mttkrp() or ttm() in one mode, with its duplicates summed.
template <detail::number Value, detail::integer Index>
[[nodiscard]] fcoo_tensor<Value, Index> to_fcoo(const coo_tensor<Value, Index>& X, detail::any_integer mode,
                                                tensor_product product = tensor_product::mttkrp) {
    detail::fcoo_storage<Value, Index> F;
    F.extents.assign(X.extents().begin(), X.extents().end());
    F.mode = detail::checked_mode(mode, X.order(), "to_fcoo");
    F.product = product;
    F.index_modes = {F.mode};
    F.product_modes = detail::other_modes(X.order(), F.mode);
    if (product == tensor_product::ttm) {
        std::swap(F.index_modes, F.product_modes);
    }
    // A segment then walks its largest factor in order.
    std::ranges::sort(F.product_modes, std::greater<>{},
                      [&](std::size_t m) { return std::pair(F.extents[m], m); });
    detail::mode_list modes = F.index_modes;
    modes.insert(modes.end(), F.product_modes.begin(), F.product_modes.end());
    F.fill(detail::sorted_entries(X, modes));
    return fcoo_tensor<Value, Index>(std::move(F));
}

/// A policy is accepted. The conversion runs on one thread.
template <execution_policy Policy, detail::number Value, detail::integer Index>
[[nodiscard]] fcoo_tensor<Value, Index> to_fcoo(const Policy& /*policy*/, const coo_tensor<Value, Index>& X,
                                                detail::any_integer mode,
                                                tensor_product product = tensor_product::mttkrp) {
    return to_fcoo(X, mode, product);
}

} // namespace quadsparse
