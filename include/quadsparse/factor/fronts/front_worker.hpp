#pragma once

#include <quadsparse/factor/analysis/analysis.hpp>
#include <quadsparse/factor/fronts/pivoted_factor.hpp>

namespace quadsparse::detail {

/// Holds contributions: what is left of a front for its parent.
template <field Value>
struct contribution_store {
    /// Of each a square, or the columns of its lower triangle.
    buffer<Value> values;
    /// Of each the rows, and then the columns, that found no pivot.
    node_list delayed;
};

/// Where one lies in its store.
struct contribution {
    std::size_t first_value;
    std::size_t first_index;
    std::size_t delayed;
};

/// The values before a column, in a contribution of this size.
inline std::size_t values_before(bool is_symmetric, std::size_t size, std::size_t col) {
    return is_symmetric ? col * (2 * size - col + 1) / 2 : col * size;
}

/// What all threads of a multifrontal factorisation read.
template <field Value>
struct front_task {
    const symbolic_factor& analysis;
    const factor_kernels<Value>& kernels;
    const monitor& watch;
    /// The matrix's, scaled.
    const Value* values;
    bool is_symmetric;
    bool conjugates;
    real_of<Value> tiny;
    real_of<Value> threshold;

    bool tests_rows = false;
};

/// One thread's fronts: the stack of their contributions, and the blocks of the factor that it has made.
/// Those have the analysis's numbering.
template <field Value>
class front_worker {
public:
    std::array<node_list, 2> indices;
    buffer<supernode> blocks;
    buffer<inverse_pivot<Value>> inverses;
    contribution_store<Value> stack;
    real_of<Value> growth = 0;

    /// The blocks' values go to these stores, of L and of U^H.
    void restart(buffer<Value>& lower, buffer<Value>& upper) {
        triangles_ = {&lower, &upper};
        for (std::size_t side = 0; side < 2; ++side) {
            triangles_[side]->clear();
            indices[side].clear();
        }
        blocks.clear();
        inverses.clear();
        stack.values.clear();
        stack.delayed.clear();
        growth = 0;
    }

    /// Starts a front with the matrix's own entries. The columns that its children delayed come first.
    QUADSPARSE_NOINLINE void start(const front_task<Value>& task, const task_thread& thread,
                                   const supernode& own, std::size_t delays, bool is_last) {
        const std::size_t size = delays + own.height;
        const std::size_t stride =
            divide_up(size, strip_height) * strip_height + front_padding + strip_height;
        values_.clear();
        values_.resize(stride * size);
        // It starts as zeros, since vector loops read a little past what they need.
        panels_.resize(std::max<>(panels_.size(), 2 * stride * (block_width(size) + 2)), Value{});
        lists_.resize(2 * size);
        places_.resize(task.analysis.layout.size());
        front_ = {values_.data(),
                  stride,
                  size,
                  delays + as_size(own.width),
                  lists_.data(),
                  task.is_symmetric ? nullptr : lists_.data() + size,
                  task.conjugates,
                  task.tiny,
                  task.threshold,
                  task.tests_rows,
                  is_last,
                  panels_.data(),
                  panels_.data() + stride * (block_width(size) + 2),
                  nullptr};
        share_lines(thread, {0, size}, size, [&](interval cols) {
            // Of a large symmetric front, only the lower triangle is touched.
            const std::size_t together = task.is_symmetric && size > 64 ? 1 : cols.size();
            for (std::size_t col = cols.first; col < cols.last; col += together) {
                const std::size_t skipped =
                    together == 1 && task.is_symmetric ? col - std::min<>(col, front_padding) : 0;
                std::memset(static_cast<void*>(&at(skipped, col)), 0,
                            (together * stride - skipped) * sizeof(Value));
            }
        });
        const node_index* const rows = task.analysis.layout.rows_of(own);
        for (std::size_t k = 0; k < own.height; ++k) {
            lists_[delays + k] = lists_[size + delays + k] = rows[k];
            places_[rows[k]] = static_cast<node_index>(delays + k);
        }
        const entry_places& entries = task.analysis.places;
        for (std::size_t j = 0; j < as_size(own.width); ++j) {
            for (interval k = entries.by_column.entries(as_size(own.first_col) + j); k.size() > 0;
                 ++k.first) {
                const std::size_t other = as_size(places_[entries.by_column.columns[k.first]]);
                const bool is_above = entries.sources[k.first] < 0;
                const Value value = task.values[entries.sources[k.first] ^ (is_above ? -1 : 0)];
                (is_above && !task.is_symmetric ? at(delays + j, other) : at(other, delays + j)) =
                    is_above && task.conjugates ? conjugated(value) : value;
            }
        }
        delays_taken_ = 0;
    }

    QUADSPARSE_NOINLINE void add(const front_task<Value>& task, const task_thread& thread,
                                 const supernode& child, const contribution& part,
                                 const contribution_store<Value>& store) {
        const std::size_t size = part.delayed + child.height - as_size(child.width);
        relative_.resize(size);
        for (std::size_t k = 0; k < part.delayed; ++k) {
            relative_[k] = static_cast<node_index>(delays_taken_);
            lists_[delays_taken_] = store.delayed[part.first_index + k];
            lists_[front_.size + delays_taken_++] = store.delayed[part.first_index + part.delayed + k];
        }
        const node_index* const rows = task.analysis.layout.rows_of(child) + child.width;
        for (std::size_t k = part.delayed; k < size; ++k) {
            relative_[k] = places_[rows[k - part.delayed]];
        }
        share_lines(thread, {0, size}, size, [&](interval cols) {
            const node_index* const places = relative_.data();
            const Value* from =
                store.values.data() + part.first_value + values_before(task.is_symmetric, size, cols.first);
            for (std::size_t col = cols.first; col < cols.last; ++col) {
                Value* const to = &at(0, as_size(places[col]));
                std::size_t row = task.is_symmetric ? col : 0;
                for (; row + quad::size <= size; row += quad::size, from += quad::size) {
                    if (places[row + 3] - places[row] == 3) {
                        (quad::load(to + places[row]) + quad::load(from)).store(to + places[row]);
                    } else {
                        unrolled<quad::size>([&](std::size_t i) { to[places[row + i]] += from[i]; });
                    }
                }
                for (; row < size; ++row) {
                    to[places[row]] += *from++;
                }
            }
        });
    }

    /// Eliminates what it can, and appends the rest to the store.
    QUADSPARSE_NOINLINE contribution finish(const front_task<Value>& task, const task_thread& thread,
                                            contribution_store<Value>& store) {
        const auto eliminate =
            task.is_symmetric ? task.kernels.eliminate_symmetric : task.kernels.eliminate_unsymmetric;
        for (std::size_t count = 1; count > 0 && front_.done < front_.fully_summed;) {
            const std::size_t known = inverses.size();
            front_.inverses = inverses.extend(block_width(front_.size) + 1);
            count = eliminate(front_, block_width(front_.size));
            inverses.resize(known + count);
            if (count > 0) {
                store_block(task, thread, count);
            }
        }
        growth = std::max<>(growth, front_.growth);
        const std::size_t done = front_.done;
        const contribution left{store.values.size(), store.delayed.size(), front_.fully_summed - done};
        store.delayed.append(lists_.data() + done, left.delayed);
        store.delayed.append(lists_.data() + front_.size + done, left.delayed);
        const std::size_t size = front_.size - done;
        Value* const values = store.values.extend(values_before(task.is_symmetric, size, size));
        share_lines(thread, {0, size}, size, [&](interval cols) {
            Value* to = values + values_before(task.is_symmetric, size, cols.first);
            for (std::size_t col = done + cols.first; col < done + cols.last; ++col) {
                to = std::copy(&at(task.is_symmetric ? col : done, col), &at(front_.size, col), to);
            }
        });
        return left;
    }

private:
    using quad = pack<Value, 4, default_arch>;

    /// Calls act() on parts of some rows or columns, which take about this work each.
    template <callable<interval> Act>
    static void share_lines(const task_thread& thread, interval cols, std::size_t work, const Act& act) {
        // As many as subtract_product() takes together.
        constexpr std::size_t together = 48;
        const bool shares = thread.team > 1 && threads_for(cols.size() * work / 16, thread.team) > 1;
        const std::size_t step = shares ? together : cols.size();
        thread.share(shares ? divide_up(cols.size(), step) : 1, [&](std::size_t /*thread*/, std::size_t k) {
            act({cols.first + k * step, std::min<>(cols.first + (k + 1) * step, cols.last)});
        });
    }

    /// A wider block passes over the front less often, but does more of its work column by column.
    static std::size_t block_width(std::size_t size) { return size < 768 ? 32 : 64; }

    [[nodiscard]] Value& at(std::size_t row, std::size_t col) const {
        return front_.values[col * front_.stride + row];
    }

    /// Copies columns to strips, and passes each pack through change(pack, column).
    template <class Change>
    void to_strips(const Value* columns, interval rows, std::size_t width, Value* to,
                   const Change& change) const {
        to += rows.first * width;
        for (std::size_t top = rows.first; top < rows.last; top += strip_height) {
            for (std::size_t j = 0; j < width; ++j, to += strip_height) {
                change(strip_pack<Value, default_arch>::load(columns + j * front_.stride + top), j).store(to);
            }
        }
    }

    /// Stores the last `width` pivots as a supernode, and subtracts their update from the front.
    void store_block(const front_task<Value>& task, const task_thread& thread, std::size_t width) {
        const std::size_t first = front_.done - width;
        const std::size_t height = front_.size - first;
        const std::size_t padded = divide_up(height, strip_height) * strip_height;
        blocks.push_back({static_cast<node_index>(inverses.size() - width), static_cast<node_index>(width),
                          height, indices[0].size(), triangles_[0]->size()});
        for (std::size_t side = 0; side < (task.is_symmetric ? 1 : 2); ++side) {
            indices[side].append(lists_.data() + side * front_.size + first, height);
        }
        for (std::size_t j = 0; j < width; ++j) {
            std::fill_n(front_.upper + j * front_.stride + first, j + 1, Value{});
        }
        Value* const L = triangles_[0]->extend(padded * width);
        Value* const U = task.is_symmetric ? nullptr : triangles_[1]->extend(padded * width);
        right_.resize(padded * width);
        share_lines(thread, {0, height}, 8 * width, [&](interval rows) {
            to_strips(front_.lower + first, rows, width, L,
                      [](const auto& values, std::size_t) { return values; });
            if (U != nullptr) {
                to_strips(
                    front_.upper + first, rows, width, U, [&]<class Pack>(const Pack& values, std::size_t j) {
                        return conjugated_if(true, values * Pack::broadcast(front_.inverses[j].diagonal));
                    });
            }
            if (height > width) {
                to_strips(
                    front_.upper + first, rows, width, right_.data(),
                    [&](const auto& values, std::size_t) { return conjugated_if(task.conjugates, values); });
            }
        });
        share_lines(thread, {width, height}, height * width / 4, [&](interval cols) {
            task.kernels.subtract_product({L, width}, {right_.data(), width},
                                          {width - width % strip_height, height}, cols, task.is_symmetric,
                                          &at(first, first), front_.stride);
        });
    }

    std::array<buffer<Value>*, 2> triangles_{};
    front<Value> front_{};
    buffer<Value> values_;
    buffer<Value> panels_;
    buffer<Value> right_;
    /// The front's rows, and then its columns.
    node_list lists_;
    /// From a row of the analysis to its place in the front.
    by_node<node_index> places_;
    node_list relative_;
    std::size_t delays_taken_ = 0;
};

} // namespace quadsparse::detail
