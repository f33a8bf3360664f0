#pragma once

#include <quadsparse/factor/schur/interior_factor.hpp>
#include <quadsparse/formats/sparse_accumulator.hpp>

namespace quadsparse::detail {

/// Sums a Schur complement row by row: the matrix's kept block, and the contribution of each connected part
/// of the interior.
template <field Value>
class complement_rows {
public:
    /// It borrows all. F is null where there is no interior.
    complement_rows(const rows_view<Value>& A, const row_partition& partition,
                    const interior_factor<Value>* F)
        : A_(A), partition_(partition), F_(F) {
        counting_sort<std::int64_t> by_row(size());
        for (std::size_t s = 0; F != nullptr && size() > 0 && s < F->analysis.layout.supernodes.size(); ++s) {
            const factor_layout& layout = F->analysis.layout;
            const supernode& own = layout.supernodes[s];
            if (const buffer<Value>& values = F->fronts.contribution_of(s); !values.empty()) {
                blocks_.push_back(
                    {values.data(), {lines_.size(), lines_.size() + own.height - as_size(own.width)}});
                for (std::size_t k = as_size(own.width); k < own.height; ++k) {
                    const std::size_t row = as_size(layout.matrix_rows[as_size(layout.rows_of(own)[k])]);
                    lines_.push_back({partition.places[row], blocks_.size() - 1,
                                      1 / F->whole_scales.rows[row], 1 / F->whole_scales.cols[row]});
                    by_row.count(as_size(lines_.back().place));
                }
            }
        }
        lines_of_rows_.columns.resize(by_row.start_placing());
        for (std::size_t k = 0; k < lines_.size(); ++k) {
            lines_of_rows_.columns[by_row.place(as_size(lines_[k].place))] = static_cast<std::int64_t>(k);
        }
        lines_of_rows_.offsets = by_row.take_offsets();
    }

    template <field Result>
    [[nodiscard]] rows_draft<Result> summed(int threads) const {
        buffer<std::size_t> room_before(1, 0);
        for (std::size_t row = 0; row < size(); ++row) {
            std::size_t terms = entries_of(A_, as_size(partition_.kept[row])).size();
            for (const std::int64_t k : lines_of_rows_.row(row)) {
                terms += blocks_[lines_[as_size(k)].block].lines.size();
            }
            room_before.push_back(room_before.back() + std::min<>(terms, size()));
        }
        return rows_in_parts<Result>(
            threads, size(), [&](std::size_t row) { return room_before[row]; },
            [&](std::size_t first, std::size_t last, rows_draft<Result>& S) {
                S.columns.reserve(room_before[last] - room_before[first]);
                S.values.reserve(room_before[last] - room_before[first]);
                sparse_accumulator<Value> accumulator({0, size()}, 1);
                for (std::size_t row = first; row < last; ++row) {
                    auto sums = accumulator.start();
                    add_terms(row, sums);
                    node_index* const cols = S.columns.extend(sums.size());
                    sums.sort_into(cols);
                    std::transform(
                        cols, cols + sums.size(), S.values.extend(sums.size()), [&](node_index col) {
                            return static_cast<Result>(std::exchange(sums.sums[sums.release(col)], Value{}));
                        });
                    end_row(S);
                }
            });
    }

private:
    struct block {
        const Value* values;
        interval lines;
    };

    /// A row and column of a block.
    struct line {
        node_index place;
        std::size_t block;
        /// They take the scales off.
        real_of<Value> row_factor;
        real_of<Value> col_factor;
    };

    [[nodiscard]] std::size_t size() const { return partition_.kept.size(); }

    void add_terms(std::size_t row, typename sparse_accumulator<Value>::cursor& sums) const {
        for (interval k = entries_of(A_, as_size(partition_.kept[row])); k.size() > 0; ++k.first) {
            if (const node_index col = A_.col_indices()[k.first]; partition_.is_kept[col]) {
                sums.sums[sums.touch(partition_.places[col])] += A_.values()[k.first];
            }
        }
        for (const std::int64_t k : lines_of_rows_.row(row)) {
            const line own = lines_[as_size(k)];
            const auto [values, lines] = blocks_[own.block];
            const std::size_t i = as_size(k) - lines.first;
            const bool is_symmetric = F_->A.is_symmetric;
            const bool conjugates = F_->A.conjugates;
            sums.make_room();
            for (std::size_t j = 0; j < lines.size(); ++j) {
                const bool is_mirrored = is_symmetric && j > i;
                const Value value =
                    is_mirrored
                        ? values[values_before(true, lines.size(), i) + j - i]
                        : values[values_before(is_symmetric, lines.size(), j) + (is_symmetric ? i - j : i)];
                if (const line& other = lines_[lines.first + j]; value != Value{}) {
                    const Value mirrored = conjugates && is_mirrored ? conjugated(value)
                                           : conjugates && i == j    ? std::real(value)
                                                                     : value;
                    sums.sums[sums.touch(other.place)] += mirrored * own.row_factor * other.col_factor;
                }
            }
        }
        sums.list_new();
    }

    const rows_view<Value>& A_;
    const row_partition& partition_;
    const interior_factor<Value>* F_;
    buffer<block> blocks_;
    buffer<line> lines_;
    pattern<std::int64_t> lines_of_rows_;
};

} // namespace quadsparse::detail
