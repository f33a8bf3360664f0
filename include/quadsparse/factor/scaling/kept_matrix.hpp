#pragma once

#include <quadsparse/factor/analysis/entry_places.hpp>
#include <quadsparse/system/row_sizes.hpp>
#include <quadsparse/system/rows.hpp>
#include <quadsparse/system/status.hpp>

namespace quadsparse::detail {

/// A factorisation's copy of A + shift I, against which it checks its answers.
template <field Value>
class kept_matrix {
public:
    using real = real_of<Value>;

    /// The caller's pattern.
    pattern<> given;
    buffer<Value> values;
    bool is_symmetric = false;
    /// Whether each entry off the diagonal stands for its mirror image too, and whether for the conjugate of
    /// that.
    bool mirrors = false;
    bool conjugates = false;

    /// Those with far more entries than most.
    node_list long_rows;
    node_list long_cols;

    /// Call it once, before take().
    QUADSPARSE_NOINLINE void take_pattern(int threads, const rows_view<Value>& A, bool symmetric) {
        given = pattern_of(threads, A);
        is_symmetric = symmetric;
        mirrors = symmetric && stored_part_of(A.row_offsets(), A.col_indices().data()) != stored_part::both;
        by_node<std::uint32_t> col_lengths(rows(), 0);
        if (mirrors || !symmetric) {
            for (const node_index col : given.columns) {
                ++col_lengths[col];
            }
        }
        const std::size_t long_length =
            std::max<std::size_t>(64, 8 * given.columns.size() / std::max<std::size_t>(rows(), 1));
        for (std::size_t k = 0; k < rows(); ++k) {
            const std::size_t row_length = given.row(k).size() + (mirrors ? col_lengths[k] : 0);
            if (row_length > long_length) {
                long_rows.push_back(static_cast<node_index>(k));
            }
            if ((symmetric ? row_length : col_lengths[k]) > long_length) {
                long_cols.push_back(static_cast<node_index>(k));
            }
        }
    }

    /// With the diagonal entries that a shift has needed.
    [[nodiscard]] const pattern<>& places() const { return extended_.rows() > 0 ? extended_ : given; }
    [[nodiscard]] std::size_t rows() const { return given.rows(); }
    [[nodiscard]] std::size_t bytes() const {
        return given.bytes() + extended_.bytes() + bytes_of(values, sums_[0], sums_[1]);
    }
    [[nodiscard]] double norm() const {
        return static_cast<double>((std::ranges::max)(sums_[is_symmetric ? 0 : 1]));
    }
    /// Of the sizes in each row of A, or of its adjoint.
    [[nodiscard]] const buffer<real>& row_sums(bool adjoint = false) const {
        return sums_[adjoint && !is_symmetric ? 1 : 0];
    }
    [[nodiscard]] rows_view<Value> view() const { return places().with_values(values); }

    /// Returns whether places() has changed.
    QUADSPARSE_NOINLINE bool take(const rows_view<Value>& A, real shift) {
        const std::size_t before = places().columns.size();
        values.clear();
        if (shift == 0 && extended_.rows() == 0) {
            values.append(A.values());
        } else {
            take_shifted(A, shift);
        }
        sums_ = {buffer<real>(rows(), 0), buffer<real>(is_symmetric ? 0 : rows(), 0)};
        add_row_sums<Value>(1, view(), mirrors, sums_[0].data());
        for (std::size_t k = 0; !is_symmetric && k < values.size(); ++k) {
            sums_[1][as_size(places().columns[k])] += std::abs(values[k]);
        }
        return places().columns.size() != before;
    }

    [[nodiscard]] status check_finite() const {
        for (std::size_t row = 0; row < rows(); ++row) {
            if (!std::isfinite(sums_[0][row])) {
                return {"row ", row, " holds NaN or infinity"};
            }
        }
        return {};
    }

    /// Calls visit(row, column, value), for the mirror images too.
    template <callable<std::size_t, std::size_t, Value> Visit>
    QUADSPARSE_INLINE void for_each_entry(const Visit& visit) const {
        const pattern<>& A = places();
        for (std::size_t row = 0; row < rows(); ++row) {
            for (interval k = A.entries(row); k.size() > 0; ++k.first) {
                const std::size_t col = as_size(A.columns[k.first]);
                visit(row, col, values[k.first]);
                if (mirrors && col != row) {
                    visit(col, row, conjugates ? conjugated(values[k.first]) : values[k.first]);
                }
            }
        }
    }

    /// The same for A or its adjoint.
    template <callable<std::size_t, std::size_t, Value> Visit>
    QUADSPARSE_INLINE void for_each_entry(bool adjoint, const Visit& visit) const {
        for_each_entry([&](std::size_t row, std::size_t col, Value value) {
            adjoint ? visit(col, row, conjugated(value)) : visit(row, col, value);
        });
    }

    /// r = b - A x, or the same for the adjoint, where cancellation loses nothing. r may be b.
    QUADSPARSE_NOINLINE void accurate_residual(bool adjoint, const Value* b, const Value* x, Value* r) const {
        buffer<accurate_sum<Value>> sums(rows(), {});
        for_each_entry(adjoint,
                       [&](std::size_t row, std::size_t col, Value value) { sums[row].add(-value, x[col]); });
        for (std::size_t row = 0; row < rows(); ++row) {
            sums[row].add(b[row], Value{1});
            r[row] = sums[row].value();
        }
    }

private:
    void take_shifted(const rows_view<Value>& A, real shift) {
        extended_ = {};
        extended_.end_row();
        for (std::size_t row = 0; row < rows(); ++row) {
            const interval all = given.entries(row);
            const std::size_t cut = first_from(given.columns.data(), all, row);
            const std::size_t after = first_from(given.columns.data(), {cut, all.last}, row + 1);
            extended_.columns.append(given.columns.data() + all.first, cut - all.first);
            extended_.columns.push_back(static_cast<node_index>(row));
            extended_.columns.append(given.columns.data() + after, all.last - after);
            extended_.end_row();
            values.append(A.values().data() + all.first, cut - all.first);
            values.push_back((after > cut ? A.values()[cut] : Value{}) + shift);
            values.append(A.values().data() + after, all.last - after);
        }
    }

    pattern<> extended_;
    /// Of the sizes in each row, and in each column.
    std::array<buffer<real>, 2> sums_;
};

} // namespace quadsparse::detail
