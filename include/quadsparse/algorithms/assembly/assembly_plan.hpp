#pragma once

#include <quadsparse/convert/to_csr.hpp>
#include <quadsparse/core/all_or_nothing.hpp>
#include <quadsparse/core/vector_adapter.hpp>
#include <quadsparse/execution/partition.hpp>
#include <quadsparse/graph/pattern.hpp>

#include <numeric>
#include <vector>

namespace quadsparse {

/// Remembers where each entry of a COO matrix goes in to_csr(), so that new values get there with no sort.
template <detail::integer Index = std::int32_t>
class assembly_plan {
public:
    assembly_plan() = default;

    /// Sorts the places of these entries, once.
    template <detail::number Value>
    explicit assembly_plan(const coo_matrix<Value, Index>& coo) {
        own_.shape = {coo.rows(), coo.cols()};
        std::vector<std::size_t> positions(detail::as_size(coo.nnz()));
        std::iota(positions.begin(), positions.end(), 0);
        auto sorted = detail::sort_by_row<std::size_t>(coo_matrix<std::size_t, Index>(
            coo.rows(), coo.cols(), {coo.row_indices().begin(), coo.row_indices().end()},
            {coo.col_indices().begin(), coo.col_indices().end()}, std::move(positions)));
        detail::row_sorter<std::size_t, Index> sorter;
        for (std::size_t row = 0; row < detail::as_size(coo.rows()); ++row) {
            const std::size_t first = sorted.offsets[row];
            sorter.sort(sorted.columns.data() + first, sorted.values.data() + first,
                        sorted.offsets[row + 1] - first);
            own_.pattern.end_row();
            for (std::size_t k = first; k < sorted.offsets[row + 1]; ++k) {
                if (k == first || sorted.columns[k] != sorted.columns[k - 1]) {
                    own_.pattern.columns.push_back(sorted.columns[k]);
                    own_.first_sources.push_back(k);
                }
            }
        }
        own_.pattern.end_row();
        own_.first_sources.push_back(sorted.values.size());
        own_.sources = std::move(sorted.values);
    }

    /// A policy is accepted. Planning runs on one thread.
    template <execution_policy Policy, detail::number Value>
    assembly_plan(const Policy& /*policy*/, const coo_matrix<Value, Index>& coo) : assembly_plan(coo) {}

    /// Gives A the bits that to_csr() would make of these values, which follow the order of the COO matrix.
    /// Nothing can check that order here. Throws std::invalid_argument, and changes nothing, unless A has
    /// that matrix's pattern.
    template <execution_policy Policy, detail::number Value, detail::integer Offset,
              detail::input_vector<Value> Values>
    void refill(const Policy& policy, csr_matrix<Value, Index, Offset>& A, const Values& values) const {
        const std::span<const Value> given = detail::span_of(values);
        check(A.view(), given);
        const auto sum_for = [&](std::size_t entry) {
            Value sum = given[own_.sources[own_.first_sources[entry]]];
            for (std::size_t k = own_.first_sources[entry] + 1; k < own_.first_sources[entry + 1]; ++k) {
                sum = detail::checked_plus(sum, given[own_.sources[k]]);
            }
            return sum;
        };
        const std::span<Value> stored = A.values();
        // An integer sum may overflow, and must do so before anything is written.
        for (std::size_t entry = 0; detail::integer<Value> && entry < stored.size(); ++entry) {
            static_cast<void>(sum_for(entry));
        }
        detail::for_each_range(
            policy.threads(), stored.size(), [&](std::size_t entry) { return own_.first_sources[entry]; },
            [&](std::size_t first, std::size_t last) {
                for (std::size_t entry = first; entry < last; ++entry) {
                    stored[entry] = sum_for(entry);
                }
            });
    }

    /// The same on one thread.
    template <detail::number Value, detail::integer Offset, detail::input_vector<Value> Values>
    void refill(csr_matrix<Value, Index, Offset>& A, const Values& values) const {
        refill(serial<>{}, A, values);
    }

    /// The same with the values of `coo`, after checking that it lists the plan's places in the plan's order.
    template <execution_policy Policy, detail::number Value, detail::integer Offset>
    void refill(const Policy& policy, csr_matrix<Value, Index, Offset>& A,
                const coo_matrix<Value, Index>& coo) const {
        check_sizes(coo.rows(), coo.cols(), coo.values().size());
        const auto entries_before = [&](std::size_t row) {
            return own_.first_sources[detail::as_size(own_.pattern.offsets[row])];
        };
        detail::for_each_range(policy.threads(), detail::as_size(own_.shape.rows), entries_before,
                               [&](std::size_t first, std::size_t last) {
                                   for (std::size_t row = first; row < last; ++row) {
                                       check_places(row, coo.row_indices(), coo.col_indices());
                                   }
                               });
        refill(policy, A, coo.values());
    }

    /// The same on one thread.
    template <detail::number Value, detail::integer Offset>
    void refill(csr_matrix<Value, Index, Offset>& A, const coo_matrix<Value, Index>& coo) const {
        refill(serial<>{}, A, coo);
    }

private:
    void check_sizes(Index rows, Index cols, std::size_t values) const {
        if (rows != own_.shape.rows || cols != own_.shape.cols || values != own_.sources.size()) {
            detail::fail<std::invalid_argument>("refill: ", values, " values for ", rows, " x ", cols,
                                                ", but the plan has ", own_.sources.size(), " for ",
                                                own_.shape.rows, " x ", own_.shape.cols);
        }
    }

    void check_places(std::size_t row, std::span<const Index> rows, std::span<const Index> cols) const {
        for (auto [entry, last] = own_.pattern.entries(row); entry < last; ++entry) {
            for (std::size_t s = own_.first_sources[entry]; s < own_.first_sources[entry + 1]; ++s) {
                const std::size_t k = own_.sources[s];
                if (detail::as_size(rows[k]) != row || cols[k] != own_.pattern.columns[entry]) {
                    detail::fail<std::invalid_argument>(
                        "refill: entry ", k, " is at (", rows[k], ", ", cols[k],
                        "), but the plan has it at (", row, ", ", own_.pattern.columns[entry],
                        "); add the entries in the same order, or make a new plan");
                }
            }
        }
    }

    template <detail::number Value, detail::integer Offset>
    void check(const csr_view<Value, Index, Offset>& A, std::span<const Value> values) const {
        using std::invalid_argument;
        check_sizes(A.rows(), A.cols(), values.size());
        if (const std::size_t row = own_.pattern.first_differing_row(1, A); row < detail::as_size(A.rows())) {
            detail::fail<invalid_argument>("refill: the matrix differs from the plan's pattern in row ", row);
        }
        if (detail::overlap(values, A.values())) {
            detail::fail<invalid_argument>("refill: the values overlap the matrix");
        }
    }

    struct members {
        detail::shape<Index> shape;
        detail::pattern<Index> pattern;
        /// Entry e of the CSR matrix sums the COO entries
        /// sources[first_sources[e]] up to the next entry's first.
        detail::buffer<std::size_t> first_sources;
        detail::buffer<std::size_t> sources;
    };

    detail::all_or_nothing<members> own_;
};

} // namespace quadsparse
