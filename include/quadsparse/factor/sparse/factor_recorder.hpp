#pragma once

#include <quadsparse/factor/sparse/scalar_pattern.hpp>

namespace quadsparse::detail {

/// Writes down the sums that compute a very sparse factor.
class factor_recorder {
public:
    explicit factor_recorder(const scalar_pattern& F)
        : F_(F), sorter_(F.pivot_place(F.rows.size())), targets_(F.rows.size()),
          cursors_(F.pivot_place(F.rows.size()), 0), ready_(cursors_), ready_rows_(F.rows.size(), 0) {}

    QUADSPARSE_NOINLINE sum_list run() {
        for (std::size_t row = 0; row < F_.rows.size(); ++row) {
            std::size_t updates = 0;
            std::size_t terms = 0;
            std::uint32_t ready = 0;
            F_.for_each_update(row, [&](node_index col, value_place /*left*/, interval right) {
                ++updates;
                terms += right.size();
                ready = std::max<>(ready, ready_rows_[col]);
            });
            if (terms > long_update * updates || terms_.size() > scalar_pattern::max_entries) {
                ready_rows_[row] =
                    sorter_.add({sum_kind::whole_row, static_cast<value_place>(row), 0, 0, 0}, ready);
            } else {
                record_row(row, ready);
            }
        }
        sum_list sorted;
        const buffer<recorded_sum> sums = sorter_.sorted();
        sorted.words.reserve(2 * (sums.size() + terms_.size()));
        for (const recorded_sum& sum : sums) {
            sorted.start(sum);
            for (std::uint32_t k = sum.first; k < sum.last; ++k) {
                std::ranges::copy(terms_[k], sorted.words.extend(2));
            }
        }
        return sorted;
    }

private:
    /// With more terms than this for each multiple of an earlier row, a loop over those is as fast as a list.
    static constexpr std::size_t long_update = 6;

    /// The rows that it takes multiples of are done before the run `ready`.
    void record_row(std::size_t row, std::uint32_t ready) {
        const value_place pivot = F_.pivot_place(row);
        const scalar_pattern::row_span span = F_.spans[row];
        const auto for_each_term = [&](const auto& visit) {
            F_.for_each_update(row, [&](node_index /*col*/, value_place left, interval right) {
                for (std::size_t k = right.first; k < right.last; ++k) {
                    visit(targets_[F_.places[k]], left, static_cast<value_place>(k));
                }
            });
        };
        const auto for_each_sum = [&](const auto& visit) {
            for (value_place k = span.lower; k < span.end; ++k) {
                visit(sum_kind::stored, k);
            }
            visit(sum_kind::inverted, pivot);
            for (value_place k = span.upper; k < span.last; ++k) {
                visit(sum_kind::divided, k);
            }
        };
        F_.find_targets(row, targets_);
        auto first = static_cast<std::uint32_t>(terms_.size());
        std::uint32_t end = first;
        for_each_term([&](value_place to, value_place, value_place) { ++cursors_[to]; });
        for_each_sum([&](sum_kind, value_place to) { end += std::exchange(cursors_[to], end); });
        terms_.resize(end);
        for_each_term([&](value_place to, value_place left, value_place right) {
            terms_[cursors_[to]++] = {left, right};
        });
        for_each_sum([&](sum_kind kind, value_place to) {
            const recorded_sum sum{kind, to, pivot, std::exchange(first, cursors_[to]), cursors_[to]};
            std::uint32_t run = std::max<>(ready, ready_[pivot]);
            for (std::uint32_t k = sum.first; k < sum.last && !F_.is_symmetric; ++k) {
                run = std::max<>(run, ready_[terms_[k][0]]);
            }
            ready_[to] = sorter_.add(sum, run);
            ready_rows_[row] = std::max<>(ready_rows_[row], ready_[to]);
        });
    }

    const scalar_pattern& F_;
    sum_sorter sorter_;
    by_node<value_place> targets_;
    /// For each value, first the number of its terms, and then where the next one goes.
    buffer<std::uint32_t> cursors_;
    /// The first run that may use a value of the row at hand, or any of an earlier row.
    buffer<std::uint32_t> ready_;
    by_node<std::uint32_t> ready_rows_;
    buffer<std::array<value_place, 2>> terms_;
};

} // namespace quadsparse::detail
