#pragma once

#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/precondition/triangular/layout.hpp>

#include <algorithm>
#include <cstring>

namespace quadsparse::detail {

/// Orders the rows of windows, and writes their tiles.
class window_tiler {
public:
    explicit window_tiler(const triangle_pattern& T) : T_(T), lower_(T.lower()) {}

    QUADSPARSE_NOINLINE void write(sweep_window& window, std::uint32_t* sources) {
        window_ = &window;
        sources_ = sources;
        const interval used = find_groups();
        sort_groups();
        words_.resize(window.entries.size() + 5 * window.rows.size());
        next_ = words_.data();
        window.base = used.first;
        for (std::size_t g = 0; g < groups_.size();) {
            if (fills_lanes(g)) {
                write_lanes(&groups_[g]);
                g += sweep_lanes;
            } else {
                write_group(groups_[g++]);
            }
        }
        const auto count = static_cast<std::size_t>(next_ - words_.data());
        if (used.size() <= UINT16_MAX) {
            std::uint16_t* const words = window.short_words.extend(count);
            for (std::size_t k = 0; k < count; ++k) {
                words[k] = static_cast<std::uint16_t>(words_[k]);
            }
        } else {
            window.long_words.append(words_.data(), count);
        }
    }

private:
    /// Shorter rows gain nothing from lanes along them.
    static constexpr std::size_t min_long_row = 12;
    /// Up to this length, equal rows go side by side.
    static constexpr std::size_t max_lane_row = 16;
    /// Unknowns this near were just stored one by one. A wider load of them would stall, and a horizontal sum
    /// would stand between one row and the next.
    static constexpr std::size_t recent = 3;

    /// Neighbouring rows, each with the columns of the one before and that row itself.
    struct group {
        /// The first in the sweep.
        std::uint32_t row;
        std::uint32_t length;
        /// The longest chain of groups in the window that it waits for.
        std::uint16_t level;
        std::uint16_t height;

        [[nodiscard]] std::size_t shape() const { return height == 1 && length <= max_lane_row ? length : 0; }
    };

    [[nodiscard]] std::size_t row_after(std::size_t row, std::size_t steps) const {
        return lower_ ? row + steps : row - steps;
    }

    [[nodiscard]] bool continues(std::size_t row) const {
        const interval own = T_.entries(row);
        const interval next = T_.entries(row_after(row, 1));
        return next.size() == own.size() + 1 && T_.near_col(next, 0) == row &&
               std::memcmp(&T_.columns[own.first], &T_.columns[next.first + (lower_ ? 0 : 1)],
                           own.size() * sizeof(std::int32_t)) == 0;
    }

    /// Returns the part of x that the window uses.
    interval find_groups() {
        const interval rows = window_->rows;
        interval used = rows;
        groups_.clear();
        levels_.resize(rows.size());
        for (std::size_t done = 0, height = 0; done < rows.size(); done += height) {
            const std::size_t row = lower_ ? rows.first + done : rows.last - 1 - done;
            const interval entries = T_.entries(row);
            height = 1;
            while (entries.size() >= 2 && height < 6 && done + height < rows.size() &&
                   continues(row_after(row, height - 1))) {
                ++height;
            }
            height = height > max_sweep_group ? 3 : height;
            std::uint16_t level = entries.size() > 0 ? 1 : 0;
            for (std::size_t k = 0; k < entries.size(); ++k) {
                const std::size_t inside = T_.near_col(entries, k) - rows.first;
                if (inside >= rows.size()) {
                    break;
                }
                level = std::max<>(level, static_cast<std::uint16_t>(levels_[inside] + 1));
            }
            for (std::size_t i = 0; i < height; ++i) {
                levels_[row_after(row, i) - rows.first] = level;
            }
            if (entries.size() > 0) {
                const std::size_t farthest = T_.near_col(entries, entries.size() - 1);
                used = {std::min<>(used.first, farthest), std::max<>(used.last, farthest + 1)};
                groups_.push_back({static_cast<std::uint32_t>(row),
                                   static_cast<std::uint32_t>(entries.size()), level,
                                   static_cast<std::uint16_t>(height)});
            }
        }
        return used;
    }

    /// By level, and within one by shape.
    void sort_groups() {
        by_shape_.restart(max_lane_row + 1);
        by_level_.restart(window_->rows.size() + 1);
        for (const group& g : groups_) {
            by_shape_.count(g.shape());
            by_level_.count(g.level);
        }
        spare_.resize(by_shape_.start_placing());
        by_level_.start_placing();
        for (const group& g : groups_) {
            spare_[by_shape_.place(g.shape())] = g;
        }
        for (const group& g : spare_) {
            groups_[by_level_.place(g.level)] = g;
        }
    }

    [[nodiscard]] bool fills_lanes(std::size_t g) const {
        const std::size_t last = g + sweep_lanes - 1;
        return last < groups_.size() && groups_[g].shape() > 0 &&
               groups_[last].shape() == groups_[g].shape() && groups_[last].level == groups_[g].level;
    }

    void put(std::size_t word) { *next_++ = static_cast<std::uint32_t>(word); }
    void put(sweep_tile kind) { put(static_cast<std::size_t>(kind)); }
    void put_column(std::size_t entry) { put(as_size(T_.columns[entry]) - window_->base); }
    void put_source(std::size_t entry) {
        *sources_++ = static_cast<std::uint32_t>(entry - window_->entries.first);
    }

    void write_lanes(const group* rows) {
        put(sweep_tile::lanes);
        put(rows->length);
        std::size_t first[sweep_lanes];
        for (std::size_t i = 0; i < sweep_lanes; ++i) {
            put(rows[i].row - window_->base);
            first[i] = T_.entries(rows[i].row).first;
        }
        for (std::size_t k = 0; k < rows->length; ++k) {
            for (const std::size_t entry : first) {
                put_column(entry + far_first(k, rows->length));
                put_source(entry + far_first(k, rows->length));
            }
        }
    }

    /// The newest unknown comes last, so that the rest need not wait for it.
    [[nodiscard]] std::size_t far_first(std::size_t k, std::size_t length) const {
        return lower_ ? k : length - 1 - k;
    }

    void write_group(const group& g) {
        const interval entries = T_.entries(g.row);
        if (g.height == 1 && g.length < min_long_row) {
            put(sweep_tile::short_row);
            put(g.length);
            put(g.row - window_->base);
            for (std::size_t k = 0; k < g.length; ++k) {
                put_column(entries.first + far_first(k, g.length));
                put_source(entries.first + far_first(k, g.length));
            }
            return;
        }
        // Where each row has the first of the shared columns.
        std::size_t first[max_sweep_group];
        for (std::size_t i = 0; i < g.height; ++i) {
            first[i] = T_.entries(row_after(g.row, i)).first + (lower_ ? 0 : i);
        }
        put(g.height);
        put(g.row - window_->base);
        std::uint32_t* const counts = std::exchange(next_, next_ + 3);
        const std::size_t older = write_spans(g, first, counts[0]);
        const std::size_t quads = older / sweep_lanes;
        counts[1] = static_cast<std::uint32_t>(quads);
        counts[2] = static_cast<std::uint32_t>(rest_.size() - quads * sweep_lanes);
        for (std::size_t k = 0, width = 0; k < rest_.size(); k += width) {
            width = k < quads * sweep_lanes ? sweep_lanes : 1;
            for (std::size_t lane = 0; lane < width; ++lane) {
                put_column(entries.first + rest_[k + lane]);
            }
            for (std::size_t i = 0; i < g.height; ++i) {
                for (std::size_t lane = 0; lane < width; ++lane) {
                    put_source(first[i] + rest_[k + lane]);
                }
            }
        }
        for (std::size_t i = 1; i < g.height; ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                put_source(lower_ ? first[i] + g.length + j : first[i] - 1 - j);
            }
        }
    }

    /// Leaves the other entries in rest_, and returns how many of them are not recent.
    std::size_t write_spans(const group& g, const std::size_t* first, std::uint32_t& spans) {
        const interval entries = T_.entries(g.row);
        const std::int32_t* const cols = &T_.columns[entries.first];
        std::size_t older = g.length;
        while (older > 0 && T_.flip(T_.near_col(entries, g.length - older)) + recent >= T_.flip(g.row)) {
            --older;
        }
        rest_.resize(g.length);
        std::size_t left = 0;
        spans = 0;
        for (std::size_t k = 0; k < g.length;) {
            const std::size_t start = lower_ ? k : g.length - k - sweep_lanes;
            if (k + sweep_lanes <= older &&
                as_size(cols[start + sweep_lanes - 1] - cols[start]) == sweep_lanes - 1) {
                put_column(entries.first + start);
                for (std::size_t i = 0; i < g.height; ++i) {
                    for (std::size_t lane = 0; lane < sweep_lanes; ++lane) {
                        put_source(first[i] + start + lane);
                    }
                }
                ++spans;
                k += sweep_lanes;
            } else {
                rest_[left++] = static_cast<std::uint32_t>(far_first(k++, g.length));
            }
        }
        rest_.resize(left);
        return older - spans * sweep_lanes;
    }

    const triangle_pattern& T_;
    bool lower_;
    sweep_window* window_ = nullptr;
    std::uint32_t* sources_ = nullptr;
    std::uint32_t* next_ = nullptr;
    buffer<std::uint32_t> words_;
    buffer<group> groups_;
    buffer<group> spare_;
    buffer<std::uint16_t> levels_;
    buffer<std::uint32_t> rest_;
    counting_sort<std::uint32_t> by_shape_;
    counting_sort<std::uint32_t> by_level_;
};

} // namespace quadsparse::detail
