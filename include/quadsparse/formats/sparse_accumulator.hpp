#pragma once

#include <quadsparse/core/arithmetic.hpp>
#include <quadsparse/core/buffer.hpp>
#include <quadsparse/core/interval.hpp>

#include <algorithm>
#include <array>

namespace quadsparse::detail {

/// Sums one row of a sparse product at a time. It has a sum of `stride` values for each column in a range,
/// and a list of those in use.
template <number Value, std::signed_integral Index = std::int32_t>
class sparse_accumulator {
    /// Not a character type, whose stores the compiler must fear everywhere.
    enum class use : std::int8_t { free = 0, listed = -1 };

public:
    /// A copy that can live in registers for one row.
    struct cursor {
        Value* sums;
        use* uses;
        Index* first;
        Index* last;
        /// The end of the notes, which follow the list.
        Index* noted;
        Index base;
        std::size_t columns;
        std::uint64_t* bitmap;

        [[nodiscard]] QUADSPARSE_INLINE std::size_t place_of(Index col) const { return as_size(col - base); }

        /// Notes a column, and returns its number for `sums`. No store's address waits for a load, so the
        /// next sum need not either; that makes two passes twice as fast as one.
        QUADSPARSE_INLINE std::size_t touch(Index col) {
            const std::size_t place = place_of(col);
            *noted++ = col | static_cast<Index>(std::exchange(uses[place], use::listed));
            return place;
        }

        /// Moves the new columns among the notes to the list.
        QUADSPARSE_INLINE void list_new() {
            for (const Index* note = last; note != noted; ++note) {
                const Index col = *note;
                *last = col;
                last += col >= 0 ? 1 : 0;
            }
            noted = last;
        }

        /// Makes room to note each column once more.
        QUADSPARSE_INLINE void make_room() {
            if (as_size(noted - last) > columns) {
                list_new();
            }
        }

        /// Frees a listed column, whose sums the caller must clear. Returns its number for `sums`.
        QUADSPARSE_INLINE std::size_t release(Index col) const {
            uses[place_of(col)] = use::free;
            return place_of(col);
        }

        [[nodiscard]] std::size_t size() const { return as_size(last - first); }

        template <integer Sorted>
        void sort_into(Sorted* sorted) const {
            // Counting the smaller ones vectorises, and mispredicts nothing.
            constexpr std::size_t max_counted = 64;
            const std::size_t count = size();
            if (count > max_counted) {
                return sort_many(sorted);
            }
            std::fill_n(last, step, Index{});
            std::array<Index, max_counted> ranks;
            for (std::size_t k = 0; k < count; k += step) {
                std::array<Index, step> smaller{};
                for (const Index* col = first; col != last; ++col) {
                    count_above(*col, first + k, smaller);
                }
                std::ranges::copy(smaller, &ranks[k]);
            }
            for (std::size_t k = 0; k < count; ++k) {
                sorted[ranks[k]] = static_cast<Sorted>(first[k]);
            }
        }

        /// Through a bitmap, unless the columns are too thinly spread for that.
        template <integer Sorted>
        QUADSPARSE_NOINLINE void sort_many(Sorted* sorted) const {
            constexpr std::size_t max_words_per_column = 16;
            interval words{SIZE_MAX, 0};
            for (const Index* col = first; col != last; ++col) {
                words = {std::min<>(words.first, place_of(*col) / 64),
                         std::max<>(words.last, place_of(*col) / 64 + 1)};
            }
            if (words.size() > max_words_per_column * size()) {
                return std::sort(sorted, std::transform(first, last, sorted,
                                                        [](Index col) { return static_cast<Sorted>(col); }));
            }
            for (const Index* col = first; col != last; ++col) {
                bitmap[place_of(*col) / 64] |= std::uint64_t{1} << place_of(*col) % 64;
            }
            for (std::size_t word = words.first; word < words.last; ++word) {
                for (std::uint64_t bits = std::exchange(bitmap[word], 0); bits != 0; bits &= bits - 1) {
                    *sorted++ =
                        static_cast<Sorted>(as_size(base) + 64 * word + as_size(std::countr_zero(bits)));
                }
            }
        }
    };

    /// `notes` is the most that may come between two calls of make_room(), if that is more than the columns.
    sparse_accumulator(interval columns, std::size_t stride, std::size_t notes = 0, Value empty = {})
        : base_(static_cast<Index>(columns.first)), sums_(columns.size() * stride, empty),
          uses_(columns.size(), use::free), list_(3 * columns.size() + notes + step),
          bitmap_(columns.size() / 64 + 1, 0) {}

    [[nodiscard]] cursor start() {
        return {sums_.data(), uses_.data(), list_.data(), list_.data(),
                list_.data(), base_,        uses_.size(), bitmap_.data()};
    }

private:
    static constexpr std::size_t step = 16;

    QUADSPARSE_INLINE static void count_above(Index limit, const Index* columns,
                                              std::array<Index, step>& counts) {
        QUADSPARSE_KEEP_LOOP
        for (std::size_t j = 0; j < step; ++j) {
            counts[j] += columns[j] > limit ? 1 : 0;
        }
    }

    Index base_;
    buffer<Value> sums_;
    buffer<use> uses_;
    buffer<Index> list_;
    buffer<std::uint64_t> bitmap_;
};

} // namespace quadsparse::detail
