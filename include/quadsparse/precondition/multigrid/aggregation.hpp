#pragma once

// Which rows become one unknown, or one node, of the next level.

#include <quadsparse/system/rows.hpp>

namespace quadsparse::detail {

/// Which entries tie their rows to their columns: those that couple nearly as strongly as the row's
/// strongest.
template <field Value>
class strong_entries {
public:
    using real = real_of<Value>;

    /// `share` is of the strongest coupling.
    strong_entries(int threads, const rows_view<Value>& A, const buffer<Value>& diagonal, real share)
        : diagonal_(diagonal), least_(diagonal.size()) {
        for_each_range(
            threads, diagonal.size(), work_before_row(A), [&](std::size_t first, std::size_t last) {
                for (std::size_t row = first; row < last; ++row) {
                    const Value direction = direction_of(row);
                    real strongest = 0;
                    real total = 0;
                    for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
                        const real own = std::max<>(coupling(direction, A.values()[k.first]), real{});
                        const real other = as_size(A.col_indices()[k.first]) == row ? 0 : own;
                        strongest = std::max<>(strongest, other);
                        total += other;
                    }
                    // The smoother alone settles a row that its diagonal dominates.
                    least_[row] = total * dominance > rough_size(diagonal[row])
                                      ? share * strongest
                                      : std::numeric_limits<real>::infinity();
                }
            });
    }

    /// The test for one row's entries. The diagonal may pass it.
    struct row_test {
        Value direction;
        real least;

        [[nodiscard]] QUADSPARSE_INLINE real coupling_of(Value entry) const {
            return coupling(direction, entry);
        }
        [[nodiscard]] QUADSPARSE_INLINE bool operator()(Value entry) const {
            return coupling_of(entry) >= least;
        }
    };

    [[nodiscard]] row_test in_row(std::size_t row) const { return {direction_of(row), least_[row]}; }
    [[nodiscard]] bool any_in(std::size_t row) const { return least_[row] <= largest_of<real>; }

private:
    static constexpr real dominance = 4;

    [[nodiscard]] Value direction_of(std::size_t row) const {
        return -conjugated(diagonal_[row]) / rough_size(diagonal_[row]);
    }

    /// It is negative for an entry of the diagonal's own sign.
    QUADSPARSE_INLINE static real coupling(Value direction, Value entry) {
        return std::real(times(direction, entry));
    }

    const buffer<Value>& diagonal_;
    buffer<real> least_;
};

struct aggregates {
    static constexpr std::int32_t none = -1;

    /// For each row. One with no strong entry may be in none.
    buffer<std::int32_t> owners;
    std::size_t count = 0;
};

/// Each row whose strong neighbours are all free takes them. Each row that is left joins the neighbour with
/// the strongest coupling.
template <field Value>
aggregates aggregate(int threads, const rows_view<Value>& A, const strong_entries<Value>& strong) {
    const std::size_t rows = as_size(A.rows());
    const std::int32_t* const cols = A.col_indices().data();
    const Value* const values = A.values().data();
    buffer<std::int32_t> taken(rows, aggregates::none);
    std::int32_t count = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        if (taken[row] != aggregates::none || !strong.any_in(row)) {
            continue;
        }
        const auto is_strong = strong.in_row(row);
        const interval entries = entries_of(A, row);
        std::size_t k = entries.first;
        while (k < entries.last && (taken[as_size(cols[k])] == aggregates::none || !is_strong(values[k]))) {
            ++k;
        }
        if (k == entries.last) {
            for (k = entries.first; k < entries.last; ++k) {
                taken[as_size(cols[k])] = is_strong(values[k]) ? count : taken[as_size(cols[k])];
            }
            taken[row] = count++;
        }
    }
    aggregates result{buffer<std::int32_t>(rows), as_size(count)};
    for_each_range(threads, rows, work_before_row(A), [&](std::size_t first, std::size_t last) {
        for (std::size_t row = first; row < last; ++row) {
            std::int32_t owner = taken[row];
            if (owner == aggregates::none) {
                auto best = strong.in_row(row);
                for (interval k = entries_of(A, row); k.size() > 0; ++k.first) {
                    const std::int32_t other = taken[as_size(cols[k.first])];
                    if (other != aggregates::none && best(values[k.first])) {
                        best.least = best.coupling_of(values[k.first]);
                        owner = other;
                    }
                }
            }
            result.owners[row] = owner;
        }
    });
    return result;
}

} // namespace quadsparse::detail
