#pragma once

#include <quadsparse/core/counting_sort.hpp>

#include <algorithm>
#include <array>

namespace quadsparse::detail {

/// Where a value lies in a very sparse factor.
using value_place = std::uint32_t;

/// What becomes of v[to], less its terms.
enum class sum_kind : std::uint8_t {
    stored,
    /// It is multiplied by the inverse of a pivot.
    divided,
    inverted,
    /// It stands for all sums of a row, which has too many terms to list.
    whole_row
};

struct recorded_sum {
    sum_kind kind;
    value_place to;
    value_place pivot;
    /// Its part of some list of terms.
    std::uint32_t first;
    std::uint32_t last;
};

/// Sums in the order of their use, as runs of one kind and length. Each sum is a few words: `to`, `pivot` if
/// it is divided, and its terms.
struct sum_list {
    struct run {
        sum_kind kind;
        std::uint32_t length;
        std::uint32_t count;
    };

    buffer<run> runs;
    buffer<std::uint32_t> words;

    /// The caller adds the terms.
    void start(const recorded_sum& sum) {
        if (runs.empty() || runs.back().kind != sum.kind || runs.back().length != sum.last - sum.first) {
            runs.push_back({sum.kind, sum.last - sum.first, 0});
        }
        ++runs.back().count;
        words.push_back(sum.to);
        if (sum.kind == sum_kind::divided) {
            words.push_back(sum.pivot);
        }
    }

    [[nodiscard]] std::size_t bytes() const { return bytes_of(runs, words); }
};

/// Calls act(length), with a constant where it is small.
template <class Act>
QUADSPARSE_INLINE void with_length(std::uint32_t length, const Act& act) {
    switch (length) {
    case 0:
        return act(std::integral_constant<std::uint32_t, 0>{});
    case 1:
        return act(std::integral_constant<std::uint32_t, 1>{});
    case 2:
        return act(std::integral_constant<std::uint32_t, 2>{});
    case 3:
        return act(std::integral_constant<std::uint32_t, 3>{});
    default:
        return act(length);
    }
}

/// With a few terms a sum, a wrongly foreseen branch costs more than the arithmetic, and so does a wait for
/// the last result. This gathers sums of one length and kind into runs, whose members do not depend on each
/// other.
class sum_sorter {
public:
    explicit sum_sorter(std::size_t room) {
        sums_.reserve(room);
        runs_.reserve(room);
    }

    /// Puts a sum into the first run that suits it, from `ready` on. Returns the first run that may use its
    /// result.
    std::uint32_t add(const recorded_sum& sum, std::uint32_t ready) {
        if (sums_.size() % window == 0) {
            window_start_ = static_cast<std::uint32_t>(shapes_.size());
        }
        const auto shape = static_cast<std::uint8_t>(kinds * std::min<>(sum.last - sum.first, longest) +
                                                     static_cast<std::uint32_t>(sum.kind));
        std::uint32_t run = std::max<>(ready, window_start_);
        if (run < ends_[shape]) {
            run = static_cast<std::uint32_t>(
                static_cast<const std::uint8_t*>(std::memchr(&shapes_[run], shape, ends_[shape] - run)) -
                shapes_.data());
        } else {
            run = static_cast<std::uint32_t>(shapes_.size());
            shapes_.push_back(shape);
            ends_[shape] = run + 1;
        }
        sums_.push_back(sum);
        runs_.push_back(run);
        return run + 1;
    }

    [[nodiscard]] QUADSPARSE_NOINLINE buffer<recorded_sum> sorted() const {
        counting_sort<std::uint32_t> by_run(shapes_.size());
        for (const std::uint32_t run : runs_) {
            by_run.count(run);
        }
        buffer<recorded_sum> all(by_run.start_placing());
        for (std::size_t k = 0; k < all.size(); ++k) {
            all[by_run.place(runs_[k])] = sums_[k];
        }
        return all;
    }

private:
    /// Sums move only among so many, whose operands stay in the cache.
    static constexpr std::size_t window = 1024;
    static constexpr std::uint32_t kinds = 4;
    static constexpr std::uint32_t longest = 31;

    buffer<recorded_sum> sums_;
    buffer<std::uint32_t> runs_;
    /// For each run; and for each shape, the end of its last run.
    buffer<std::uint8_t> shapes_;
    std::array<std::uint32_t, std::size_t{kinds} * (longest + 1)> ends_{};
    std::uint32_t window_start_ = 0;
};

} // namespace quadsparse::detail
