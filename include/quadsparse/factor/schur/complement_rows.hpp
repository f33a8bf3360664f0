#pragma once

#include <quadsparse/factor/cholesky/cholesky_engine.hpp>
#include <quadsparse/factor/schur/interior_factor.hpp>
#include <quadsparse/formats/sparse_accumulator.hpp>

namespace quadsparse::detail {

/// Sums a Schur complement row by row: the matrix's kept block, and the dense blocks that a factorisation has
/// left.
template <field Value>
class complement_rows {
public:
    /// How the blocks are stored.
    enum class form : std::uint8_t { square, triangle, strips };

    /// It borrows all, and the blocks too.
    complement_rows(const rows_view<Value>& A, const row_partition& partition)
        : A_(A), partition_(partition) {}

    void add(const fixed_order_factor<Value>& F) {
        form_ = form::strips;
        const factor_layout& layout = F.analysis.layout;
        for (std::size_t s = 0; s < layout.supernodes.size(); ++s) {
            if (const supernode& own = layout.supernodes[s]; layout.is_kept[s]) {
                add_block(F.L.stores[0].data() + own.first_value, as_size(own.width), layout,
                          {layout.rows_of(own), own.height}, {});
            }
        }
    }

    void add(const interior_factor<Value>& F) {
        form_ = F.A.is_symmetric ? form::triangle : form::square;
        conjugates_ = F.A.conjugates;
        const factor_layout& layout = F.analysis.layout;
        for (std::size_t s = 0; size() > 0 && s < layout.supernodes.size(); ++s) {
            const supernode& own = layout.supernodes[s];
            const std::size_t below = own.height - as_size(own.width);
            if (const buffer<Value>& values = F.fronts.contribution_of(s); !values.empty()) {
                add_block(values.data(), below, layout, {layout.rows_of(own) + own.width, below},
                          F.whole_scales);
            }
        }
    }

    template <field Result>
    [[nodiscard]] rows_draft<Result> summed(int threads) {
        counting_sort<std::int64_t> by_row(size());
        std::ranges::for_each(lines_, [&](const line& own) { by_row.count(as_size(own.place)); });
        lines_of_rows_.columns.resize(by_row.start_placing());
        for (std::size_t k = 0; k < lines_.size(); ++k) {
            lines_of_rows_.columns[by_row.place(as_size(lines_[k].place))] = static_cast<std::int64_t>(k);
        }
        lines_of_rows_.offsets = by_row.take_offsets();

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
        /// It has the columns of so many of its first lines.
        std::size_t width;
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

    void add_block(const Value* values, std::size_t width, const factor_layout& layout,
                   array_ref<node_index> rows, const matrix_scales<Value>& scales) {
        blocks_.push_back({values, {lines_.size(), lines_.size() + rows.size()}, width});
        for (const node_index listed : rows) {
            const std::size_t row = as_size(layout.matrix_rows[as_size(listed)]);
            lines_.push_back({partition_.places[row], blocks_.size() - 1,
                              scales.rows.empty() ? 1 : 1 / scales.rows[row],
                              scales.cols.empty() ? 1 : 1 / scales.cols[row]});
        }
    }

    [[nodiscard]] Value entry_of(const block& B, std::size_t i, std::size_t j) const {
        if (form_ == form::square) {
            return B.values[j * B.width + i];
        }
        const std::size_t row = std::max<>(i, j);
        const std::size_t col = std::min<>(i, j);
        const Value stored = form_ == form::strips
                                 ? strips<Value>{B.values, B.width}.row(row)[col * strip_height]
                                 : B.values[values_before(/*is_symmetric=*/true, B.width, col) + row - col];
        return !conjugates_ || i > j ? stored : i == j ? std::real(stored) : conjugated(stored);
    }

    void add_terms(std::size_t row, typename sparse_accumulator<Value>::cursor& sums) const {
        for (interval k = entries_of(A_, as_size(partition_.kept[row])); k.size() > 0; ++k.first) {
            if (const node_index col = A_.col_indices()[k.first]; partition_.is_kept[col]) {
                sums.sums[sums.touch(partition_.places[col])] += A_.values()[k.first];
            }
        }
        for (const std::int64_t k : lines_of_rows_.row(row)) {
            const line own = lines_[as_size(k)];
            const block B = blocks_[own.block];
            const std::size_t i = as_size(k) - B.lines.first;
            sums.make_room();
            for (std::size_t j = 0, end = i < B.width ? B.lines.size() : B.width; j < end; ++j) {
                if (const Value value = entry_of(B, i, j); value != Value{}) {
                    const line& other = lines_[B.lines.first + j];
                    sums.sums[sums.touch(other.place)] += value * own.row_factor * other.col_factor;
                }
            }
        }
        sums.list_new();
    }

    const rows_view<Value>& A_;
    const row_partition& partition_;
    form form_ = form::square;
    bool conjugates_ = true;
    buffer<block> blocks_;
    buffer<line> lines_;
    pattern<std::int64_t> lines_of_rows_;
};

} // namespace quadsparse::detail
