#pragma once

// A run that is the first to reach all its rows stores its sums, and does not add them. Where such runs cover
// most of a band, a product need not clear y beforehand, which on a large matrix is a pass through memory of
// its own.

#include <quadsparse/qcsr/storage.hpp>

namespace quadsparse::detail {

class opened_rows {
public:
    void start(std::size_t rows) {
        states_.resize(rows);
        std::memset(static_cast<void*>(states_.data()), 0, rows);
        opened_ = 0;
    }

    /// Takes the rows of the band's next run, and tells whether it opens them.
    bool add(const buffer<local_index>& rows) {
        state* const states = states_.data();
        bool opens = !rows.empty();
        for (std::size_t i = 0; opens && i < rows.size(); ++i) {
            opens = states[rows[i]] == state::untouched;
        }
        for (const local_index row : rows) {
            states[row] = std::max<>(states[row], opens ? state::opened : state::added_to);
        }
        opened_ += opens ? rows.size() : 0;
        return opens;
    }

    /// With more than a quarter left, clearing the whole band is faster than a list.
    void list_unopened(band& b, buffer<local_index>& words) const {
        const std::size_t left = states_.size() - opened_;
        if (4 * left <= states_.size()) {
            b.lists_unopened = true;
            b.unopened = static_cast<std::uint32_t>(left);
            b.first_unopened = words.size();
            for (std::size_t row = 0; words.size() < b.first_unopened + left; ++row) {
                if (states_[row] != state::opened) {
                    words.push_back(static_cast<local_index>(row));
                }
            }
        }
    }

private:
    enum class state : std::uint8_t { untouched, added_to, opened };

    buffer<state> states_;
    std::size_t opened_ = 0;
};

} // namespace quadsparse::detail
