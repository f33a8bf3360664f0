#pragma once

// Left-looking Cholesky: a supernode gathers the updates of those before it, always in the same order. So no
// bit depends on the threads.

#include <quadsparse/dense/strip_kernels.hpp>
#include <quadsparse/factor/analysis/entry_places.hpp>
#include <quadsparse/factor/analysis/factor_tasks.hpp>
#include <quadsparse/factor/cholesky/signed_pivots.hpp>

namespace quadsparse::detail {

/// The rows of a supernode that are summed up together: few enough for the second-level cache. Threads share
/// a supernode by these.
struct row_blocks {
    std::size_t height;
    std::size_t first_size;
    std::size_t size;

    row_blocks(const factor_layout& layout, const supernode& s, int threads)
        : height(layout.padded(s.height)) {
        constexpr std::size_t min_rows = 64;
        const std::size_t own = layout.padded(as_size(s.width));
        const std::size_t most = std::clamp<std::size_t>(
            threads == 1 ? height : layout.padded(height / as_size(3 * threads)), min_rows, max_rows);
        size = layout.padded(divide_up(height, divide_up(height, most)));
        first_size = std::max<>(own, size);
    }

    static constexpr std::size_t max_rows = 384;

    [[nodiscard]] std::size_t count() const { return 1 + divide_up(height - first_size, size); }
    [[nodiscard]] interval operator[](std::size_t b) const {
        return {b == 0 ? 0 : first_size + (b - 1) * size, std::min<>(first_size + b * size, height)};
    }
};

template <field Value>
class cholesky_factoriser {
public:
    using real = real_of<Value>;

    struct workspace {
        buffer<Value> values;
        node_list places;
        panel<Value> sums;
        buffer<Value> signed_rows;
    };

    /// `diagonal` takes the place of the matrix's own. With `signs`, it factors into L S L^H.
    cholesky_factoriser(const factor_layout& layout, const entry_places& places,
                        const strip_kernels<Value>& kernels, const Value* given, const Value* diagonal,
                        factor_values<Value>& L, signed_pivots<Value>* signs)
        : layout_(layout), places_(places), kernels_(kernels), given_(given), diagonal_(diagonal),
          entries_(L.stores[0].data()), inverses_(L.inverses.data()), L_(L.reader(layout)), signs_(signs),
          failed_(layout.size()) {}

    /// Returns the first column whose pivot is not positive and finite, or else their number.
    QUADSPARSE_NOINLINE std::size_t run(int allowed, const monitor& watch, std::vector<workspace>& spaces) {
        spaces.resize(as_size(layout_.threads_among(allowed)));
        const std::size_t width = std::min<>(max_supernode_width, layout_.size());
        for (workspace& own : spaces) {
            own.values.resize(
                (std::min<>(row_blocks::max_rows, factor_layout::padded(layout_.size())) + strip_height) *
                width);
            own.signed_rows.resize(signs_ != nullptr ? (factor_layout::padded(width) + strip_height) * width
                                                     : 0);
            own.places.resize(layout_.size() + 1);
        }
        run_factor_tasks(
            allowed, layout_, watch, [&](const task_thread& thread, std::size_t /*task*/, interval range) {
                for (std::size_t s = range.first; s < range.last && is_wanted(layout_.supernodes[s]); ++s) {
                    factor_supernode(s, thread, spaces.data());
                }
            });
        return failed_;
    }

private:
    /// What follows a failure would be thrown away.
    [[nodiscard]] bool is_wanted(const supernode& s) const {
        return as_size(s.first_col) < failed_.load(std::memory_order_relaxed);
    }

    void check_pivots(const supernode& s) {
        for (std::size_t col = as_size(s.first_col); col < as_size(s.first_col + s.width); ++col) {
            for (std::size_t known = SIZE_MAX;
                 !(inverses_[col] > 0) && col < known && !failed_.compare_exchange_weak(known, col);) {
            }
        }
    }

    /// The first block has the supernode's own rows, which the others wait for once they have their sums.
    void factor_supernode(std::size_t s, const task_thread& thread, workspace* spaces) {
        const supernode& own = layout_.supernodes[s];
        const row_blocks blocks(layout_, own, thread.team);
        const auto sum = [&](std::size_t worker, std::size_t b) {
            spaces[worker].sums = sum_rows(s, blocks[b], spaces[worker]);
        };
        thread.share(blocks.count(), sum, [&](std::size_t worker, std::size_t b) {
            const panel<Value>& sums = spaces[worker].sums;
            if (layout_.is_kept[s]) {
                keep_rows(own, blocks[b], sums);
            } else if (is_wanted(own)) {
                factor_rows(s, blocks[b], sums);
                if (b == 0) {
                    check_pivots(own);
                }
            }
        });
    }

    /// Stores the sums as they are. With no inverses, a solve leaves zeros in these rows, and so solves with
    /// the others.
    void keep_rows(const supernode& own, interval rows, const panel<Value>& sums) {
        for (std::size_t j = 0; j < as_size(own.width); ++j) {
            for (std::size_t top = rows.first; top < rows.last; top += strip_height) {
                std::copy_n(sums.values + j * sums.stride + (top - rows.first), strip_height,
                            entries_ + layout_.place_of(own, top, j));
            }
        }
        std::fill_n(inverses_ + own.first_col, rows.first == 0 ? own.width : 0, 0);
    }

    void factor_rows(std::size_t s, interval rows, panel<Value> sums) {
        const supernode& own = layout_.supernodes[s];
        Value* const values = entries_ + own.first_value;
        if (signs_ != nullptr && rows.first == 0) {
            signs_->factor_own_rows(L_[s], sums, values, inverses_ + own.first_col);
            rows.first = factor_layout::padded(as_size(own.width));
            sums.values += rows.first;
        }
        kernels_.factor_panel(L_[s], rows, sums, values, inverses_ + own.first_col);
        if (signs_ != nullptr) {
            signs_->take_off_signs(L_[s], rows, values);
        }
    }

    /// The matrix's entries, less the updates of earlier supernodes.
    QUADSPARSE_NOINLINE panel<Value> sum_rows(std::size_t s, interval block, workspace& space) const {
        const supernode& own = layout_.supernodes[s];
        const node_index* const rows = layout_.rows_of(own);

        const panel<Value> target{space.values.data(), block.size() + strip_height, space.places.data(),
                                  own.first_col};
        const interval reach{as_size(rows[block.first]),
                             as_size(rows[std::min<>(block.last, own.height) - 1]) + 1};
        for (std::size_t k = block.first; k < block.last; ++k) {
            space.places[as_size(rows[k])] = static_cast<node_index>(k - block.first);
        }
        std::memset(static_cast<void*>(target.values), 0, target.stride * as_size(own.width) * sizeof(Value));
        if (!layout_.is_kept[s]) {
            load_entries(own, reach, target);
        }
        for (const auto [from, first] : layout_.updates_of(s)) {
            const supernode_view<Value> source = L_[as_size(from)];
            interval part{as_size(first), source.height};
            const interval cols{
                part.first,
                first_from(source.rows, {part.first, std::min<>(part.last, part.first + as_size(own.width))},
                           as_size(own.first_col + own.width))};
            part.first = block.first > 0 ? first_from(source.rows, part, reach.first) : part.first;
            part.last = block.last < own.height ? first_from(source.rows, part, reach.last) : part.last;
            if (part.size() > 0 && is_wanted(own)) {
                strips_from<Value> right{source};
                if (signs_ != nullptr) {
                    right = signs_->signed_rows(source, cols, space.signed_rows.data(),
                                                /*adds_terms=*/block.first == 0);
                }
                kernels_.update_panel(source, right, part, cols, target);
            }
        }
        return target;
    }

    /// The panel has the matrix's rows in `reach`.
    void load_entries(const supernode& own, interval reach, const panel<Value>& target) const {
        for (std::size_t j = 0; j < as_size(own.width); ++j) {
            Value* const column = target.values + j * target.stride;
            for (interval k = places_.by_column.entries(as_size(own.first_col) + j); k.size() > 0;
                 ++k.first) {
                if (const std::size_t row = as_size(places_.by_column.columns[k.first]);
                    row - reach.first < reach.size()) {
                    column[target.places[row]] = places_.value(k.first, given_);
                }
            }
            if (reach.first == as_size(own.first_col)) {
                column[j] = diagonal_[layout_.matrix_rows[as_size(own.first_col) + j]];
            }
        }
    }

    const factor_layout& layout_;
    const entry_places& places_;
    const strip_kernels<Value>& kernels_;
    const Value* given_;
    const Value* diagonal_;
    Value* entries_;
    real* inverses_;
    supernode_reader<Value> L_;
    signed_pivots<Value>* signs_;
    std::atomic<std::size_t> failed_;
};

} // namespace quadsparse::detail
