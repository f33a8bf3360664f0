#pragma once

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/buffer.hpp>

namespace quadsparse::detail {

/// Orders items by a small key, keeping the order of those with the same one. Call count() for every item,
/// then start_placing(), then place() for every item. `Count` must hold their number.
template <integer Count>
class counting_sort {
public:
    counting_sort() = default;
    explicit counting_sort(std::size_t keys) { restart(keys); }

    /// Forgets all items. Keys are below `keys`.
    void restart(std::size_t keys) {
        ends_.resize(keys + 2);
        std::memset(ends_.data(), 0, bytes_of(ends_));
    }

    void count(std::size_t key) { ++ends_[key + 2]; }

    /// Returns the number of items.
    QUADSPARSE_NOINLINE std::size_t start_placing() {
        Count total = 0;
        for (Count& end : ends_) {
            end = total = plus(total, end);
        }
        return as_size(total);
    }

    /// Where the next item with this key goes.
    std::size_t place(std::size_t key) { return as_size(ends_[key + 1]++); }

    /// Once all are placed: where the items of each key start, and where the last end.
    buffer<Count> take_offsets() {
        ends_.resize(ends_.size() - 1);
        return std::move(ends_);
    }

private:
    /// While placing, element key + 1 moves from the start of that key's items to their end.
    buffer<Count> ends_;
};

} // namespace quadsparse::detail
