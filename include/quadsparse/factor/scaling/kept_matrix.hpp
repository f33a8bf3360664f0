#pragma once

#include <quadsparse/core/counting_sort.hpp>
#include <quadsparse/factor/analysis/options.hpp>
#include <quadsparse/graph/weighted_graph.hpp>
#include <quadsparse/system/prepared_matrix.hpp>

namespace quadsparse::detail {

/// A factorisation's copy of its matrix, against which it checks its answers. It has any shifts, and both
/// triangles.
template <field Value>
class kept_matrix {
public:
    using real = real_of<Value>;

    /// The caller's pattern.
    pattern<> given;
    bool is_symmetric;
    /// Whether symmetric means Hermitian.
    bool conjugates = true;
    /// Empty until take(). Only a symmetric matrix is sure to have the diagonal.
    buffer<Value> values;
    buffer<Value> diagonal;

    kept_matrix(const prepared_matrix<Value>& A, bool symmetric)
        : given(pattern_of(A.threads, A)), is_symmetric(symmetric) {}

    [[nodiscard]] const pattern<>& places() const { return sources_.empty() ? given : extended_; }
    [[nodiscard]] std::size_t rows() const { return given.rows(); }
    [[nodiscard]] rows_view<Value> view() const { return places().with_values(values); }
    [[nodiscard]] std::size_t bytes() const {
        return given.bytes() + extended_.bytes() + bytes_of(values, diagonal, sources_);
    }

    /// Of the absolute values.
    [[nodiscard]] real row_sum(std::size_t row) const {
        real sum = 0;
        for (interval k = places().entries(row); k.size() > 0; ++k.first) {
            sum += std::abs(values[k.first]);
        }
        return sum;
    }
    [[nodiscard]] real largest_row_sum() const {
        real largest = 0;
        for (std::size_t row = 0; row < rows(); ++row) {
            largest = std::max<>(largest, row_sum(row));
        }
        return largest;
    }

    /// Gives places() both triangles, and room for shifts.
    void extend_for(const prepared_matrix<Value>& A, bool is_shifted) {
        const bool mirrors = is_symmetric && A.part() != stored_part::both;
        if ((mirrors && sources_.empty()) || (is_shifted && !has_diagonal_)) {
            extend(mirrors, is_shifted);
        }
    }

    /// Sets only the diagonal, which gets any shifts.
    void take_diagonal(const prepared_matrix<Value>& A, const direct_options& options) {
        diagonal = A.diagonal();
        const std::vector<double>& shifts = options.shifts.items;
        const bool is_shifted = has_shift(options);
        for (std::size_t row = 0; is_shifted && row < diagonal.size(); ++row) {
            diagonal[row] += static_cast<real>(options.shift + (shifts.empty() ? 0 : shifts[row]));
        }
    }

    /// Takes A's values, with any shifts. Returns whether places() has changed.
    QUADSPARSE_NOINLINE bool take(const prepared_matrix<Value>& A, const direct_options& options) {
        const std::size_t before = places().columns.size();
        const bool is_shifted = has_shift(options);
        if (is_symmetric || is_shifted || !sources_.empty()) {
            take_diagonal(A, options);
        }
        extend_for(A, is_shifted);
        values.clear();
        sources_.empty() ? values.append(A.values()) : gather(A.values().data());
        return places().columns.size() != before;
    }

private:
    static bool has_shift(const direct_options& options) {
        return options.shift != 0 || !options.shifts.items.empty();
    }

    /// Adds the mirror images, or each diagonal entry.
    void extend(bool mirrors, bool with_diagonal) {
        // In this order, each row gets its columns sorted.
        const auto for_each_place = [&](function_ref<void(std::size_t, node_index, std::int64_t)> visit) {
            for (node_index row = 0; as_size(row) < rows(); ++row) {
                bool lacks_diagonal = with_diagonal;
                for (interval k = given.entries(as_size(row)); k.size() > 0; ++k.first) {
                    const node_index col = given.columns[k.first];
                    if (col >= row && std::exchange(lacks_diagonal, false) && col > row) {
                        visit(as_size(row), row, 0);
                    }
                    visit(as_size(row), col, static_cast<std::int64_t>(k.first));
                    if (mirrors && col != row) {
                        visit(as_size(col), row, ~static_cast<std::int64_t>(k.first));
                    }
                }
                if (lacks_diagonal) {
                    visit(as_size(row), row, 0);
                }
            }
        };
        counting_sort<std::int64_t> by_row(rows());
        for_each_place([&](std::size_t row, node_index, std::int64_t) { by_row.count(row); });
        node_list columns(by_row.start_placing());
        buffer<std::int64_t> sources(columns.size());
        for_each_place([&](std::size_t row, node_index col, std::int64_t source) {
            const std::size_t place = by_row.place(row);
            columns[place] = col;
            sources[place] = source;
        });
        extended_ = {by_row.take_offsets(), std::move(columns)};
        sources_ = std::move(sources);
        has_diagonal_ = with_diagonal;
    }

    void gather(const Value* stored) {
        values.resize(sources_.size());
        for (std::size_t row = 0; row < rows(); ++row) {
            for (interval k = extended_.entries(row); k.size() > 0; ++k.first) {
                const std::int64_t source = sources_[k.first];
                const Value value = as_size(extended_.columns[k.first]) == row
                                        ? diagonal[row]
                                        : stored[source < 0 ? ~source : source];
                values[k.first] = source < 0 && conjugates ? conjugated(value) : value;
            }
        }
    }

    pattern<> extended_;
    /// For each of its entries, the place of the caller's value, or for a mirror image the complement of
    /// that.
    buffer<std::int64_t> sources_;
    bool has_diagonal_ = false;
};

} // namespace quadsparse::detail
