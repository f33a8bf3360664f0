#pragma once

// The sparse accumulator from which multigrid's set-up makes each row of a product.

#include <quadsparse/convert/build_rows.hpp>
#include <quadsparse/simd/pack.hpp>
#include <quadsparse/solvers/square_rows.hpp>

#include <vector>

namespace quadsparse::detail {

/// A sum of `stride` values for each column in a range, and a list of those in use.
template <field Value>
class row_sums {
    /// Not a character type, whose stores the compiler must fear everywhere.
    enum class use : std::int8_t { free = 0, listed = -1 };

public:
    /// A copy that can live in registers for one row.
    struct cursor {
        Value* sums;
        use* uses;
        std::int32_t* first;
        std::int32_t* last;
        /// The end of the notes, which follow the list.
        std::int32_t* noted;
        std::int32_t base;
        std::size_t columns;

        [[nodiscard]] QUADSPARSE_INLINE std::size_t place_of(std::int32_t col) const {
            return as_size(col - base);
        }

        /// Notes a column, and returns its number for `sums`. No store's address waits for a load, so the
        /// next sum need not either; that makes two passes twice as fast as one.
        QUADSPARSE_INLINE std::size_t touch(std::int32_t col) {
            const std::size_t place = place_of(col);
            *noted++ = col | static_cast<std::int32_t>(std::exchange(uses[place], use::listed));
            return place;
        }

        /// Moves the new columns among the notes to the list.
        QUADSPARSE_INLINE void list_new() {
            for (const std::int32_t* note = last; note != noted; ++note) {
                const std::int32_t col = *note;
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
        QUADSPARSE_INLINE std::size_t release(std::int32_t col) const {
            uses[place_of(col)] = use::free;
            return place_of(col);
        }

        [[nodiscard]] std::size_t size() const { return as_size(last - first); }

        void sort_into(std::int32_t* sorted) const {
            // Counting the smaller ones vectorises, and mispredicts nothing.
            constexpr std::size_t max_counted = 128;
            const std::size_t count = size();
            if (count > max_counted) {
                return std::sort(sorted, std::copy(first, last, sorted));
            }
            std::fill_n(last, step, INT32_MAX);
            for (std::size_t k = 0; k < count; ++k) {
                std::size_t smaller = 0;
                for (std::size_t j = 0; j < count; j += step) {
                    smaller += count_below(first + j, first[k]);
                }
                sorted[smaller] = first[k];
            }
        }
    };

    /// `notes` is the most that may come between two calls of make_room(), if that is more than the columns.
    row_sums(interval columns, std::size_t stride, std::size_t notes = 0)
        : base_(static_cast<std::int32_t>(columns.first)), sums_(columns.size() * stride, Value{}),
          uses_(columns.size(), use::free), list_(3 * columns.size() + notes + step) {}

    [[nodiscard]] cursor start() {
        return {sums_.data(), uses_.data(), list_.data(), list_.data(), list_.data(), base_, uses_.size()};
    }

private:
    static constexpr std::size_t step = 8;

    QUADSPARSE_INLINE static std::size_t count_below(const std::int32_t* columns, std::int32_t limit) {
        std::uint32_t count = 0;
        for (std::size_t j = 0; j < step; ++j) {
            count += columns[j] < limit ? 1U : 0U;
        }
        return count;
    }

    std::int32_t base_;
    buffer<Value> sums_;
    buffer<use> uses_;
    buffer<std::int32_t> list_;
};

/// Builds rows whose lengths are not known beforehand. append(first, last, draft) adds the rows of those
/// items to a draft that starts with none.
template <field Value>
rows_draft<Value> rows_in_parts(int allowed, std::size_t items, cumulative_work work_before,
                                function_ref<void(std::size_t, std::size_t, rows_draft<Value>&)> append) {
    const std::size_t parts = as_size(threads_for(work_before(items), allowed));
    return joined_parts<Value, std::int32_t, std::int64_t>(
        parts, [&](std::size_t part, rows_draft<Value>& draft) {
            draft.offsets.push_back(0);
            append(part_start(part, parts, items, work_before),
                   part_start(part + 1, parts, items, work_before), draft);
        });
}

template <field Value>
QUADSPARSE_INLINE interval entries_of(const rows_draft<Value>& A, std::size_t row) {
    return {as_size(A.offsets[row]), as_size(A.offsets[row + 1])};
}

template <field Value>
void end_row(rows_draft<Value>& A) {
    A.offsets.push_back(static_cast<std::int64_t>(A.columns.size()));
}

} // namespace quadsparse::detail
