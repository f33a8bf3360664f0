#pragma once

// The multifrontal method with threshold pivoting (Duff and Reid, 1983). A front sums its children's
// contributions in their order, so no bit depends on the threads.

#include <quadsparse/factor/analysis/progress_meter.hpp>
#include <quadsparse/factor/fronts/front_worker.hpp>

namespace quadsparse::detail {

template <field Value>
class multifrontal {
public:
    pivoted_factor<Value> factor;

    /// About the largest term that the last run has met.
    [[nodiscard]] real_of<Value> growth() const {
        real_of<Value> largest = 0;
        for (const front_worker<Value>& worker : workers_) {
            largest = std::max<>(largest, worker.growth);
        }
        return largest;
    }

    void reserve(std::size_t elements, bool is_symmetric) {
        // Pages that stay untouched cost nothing, and delayed pivots then seldom move the factor.
        for (std::size_t side = 0; side < (is_symmetric ? 1 : 2); ++side) {
            factor.triangles[side].entries.reserve(elements + elements / 2);
        }
    }

    /// `originals` has the matrix's row, and its column, for each of the analysis.
    QUADSPARSE_NOINLINE void run(int allowed, const front_task<Value>& task,
                                 const std::array<const node_index*, 2>& originals,
                                 const std::function<void(double)>& progress) {
        const factor_layout& fronts = task.analysis.layout;
        const std::size_t threads = std::clamp<std::size_t>(fronts.groups(), 1, as_size(allowed));
        workers_.resize(threads);
        for (std::size_t side = 0; side < 2; ++side) {
            workers_[0].triangles[side] = std::move(factor.triangles[side].entries);
        }
        std::ranges::for_each(workers_, &front_worker<Value>::clear);
        link_children(fronts);
        buffer<made_blocks> made(fronts.groups() + 1);
        progress_meter meter(fronts, progress);
        std::atomic<std::int64_t> elements = static_cast<std::int64_t>(fronts.values);
        const auto factor_part = [&](std::size_t thread, std::size_t part) {
            const interval range = part < fronts.groups() ? fronts.group(part) : fronts.top();
            const std::size_t before = workers_[thread].blocks.size();
            for (std::size_t s = range.first; s < range.last; meter.pass(thread, ++s)) {
                factor_front(task, s, range.first, thread, part < fronts.groups() ? 1 : allowed, elements);
            }
            made[part] = {thread, {before, workers_[thread].blocks.size()}};
        };
        take_in_turn(static_cast<int>(threads), fronts.groups(), factor_part);
        factor_part(0, fronts.groups());
        meter.pass(0, fronts.supernodes.size());
        factor.is_symmetric = task.is_symmetric;
        factor.conjugates = task.conjugates;
        for (std::size_t side = 0; side < (task.is_symmetric ? 1 : 2); ++side) {
            collect(side, made, fronts.size(), originals[side]);
        }
    }

private:
    struct made_blocks {
        std::size_t worker;
        interval blocks;
    };

    void link_children(const factor_layout& fronts) {
        contributions_.resize(fronts.parents.size());
        first_children_ = {fronts.parents.size(), no_node};
        siblings_.resize(fronts.parents.size());
        for (std::size_t s = fronts.parents.size(); s-- > 0;) {
            if (fronts.parents[s] != no_node) {
                siblings_[s] = std::exchange(first_children_[fronts.parents[s]], static_cast<node_index>(s));
            }
        }
    }

    /// The children from `first_own` on are at the top of this thread's stack. `elements` are those of the
    /// whole factor, with the delays so far.
    void factor_front(const front_task<Value>& task, std::size_t s, std::size_t first_own, std::size_t thread,
                      int team, std::atomic<std::int64_t>& elements) {
        const buffer<supernode>& fronts = task.analysis.layout.supernodes;
        front_worker<Value>& worker = workers_[thread];
        std::size_t delays = 0;
        for (node_index child = first_children_[s]; child != no_node; child = siblings_[child]) {
            delays += contributions_[child].delayed;
        }
        const std::size_t size = delays + fronts[s].height;
        if (delays > 0) {
            task.memory.check(static_cast<double>(elements) + static_cast<double>(delays * size));
        }
        worker.start(task, fronts[s], delays);
        std::size_t kept = worker.stack.size();
        for (node_index child = first_children_[s]; child != no_node; child = siblings_[child]) {
            const contribution& part = contributions_[child];
            worker.add(task, fronts[as_size(child)], part, workers_[part.worker]);
            kept = as_size(child) >= first_own ? std::min<>(kept, part.first_value) : kept;
        }
        worker.stack.resize(kept);
        contributions_[s] = worker.finish(task, team);
        contributions_[s].worker = thread;
        if (const std::size_t left = contributions_[s].delayed; delays + left > 0) {
            const std::size_t width = as_size(fronts[s].width);
            elements += static_cast<std::int64_t>((delays + width - left) * size) -
                        static_cast<std::int64_t>(width * fronts[s].height);
        }
    }

    /// Joins the workers' blocks into one triangle, and numbers its rows as they were eliminated.
    QUADSPARSE_NOINLINE void collect(std::size_t side, const buffer<made_blocks>& made, std::size_t size,
                                     const node_index* originals) {
        factor_layout& layout = factor.layouts[side];
        buffer<Value>& entries = factor.triangles[side].entries = std::move(workers_[0].triangles[side]);
        buffer<std::size_t> first_values(1, 0);
        for (const front_worker<Value>& worker : std::span(workers_).subspan(1)) {
            first_values.push_back(entries.size());
            entries.append(worker.triangles[side]);
        }
        layout.is_scalar = false;
        layout.values = entries.size();
        layout.supernodes.clear();
        layout.group_starts.clear();
        layout.rows.clear();
        layout.matrix_rows.resize(size);
        factor.inverses.resize(size);
        factor.triangles[side].inverses.resize(size, 1);
        by_node<node_index> places(size + 1);
        places[size] = static_cast<node_index>(size);
        node_index col = 0;
        for (const auto& [thread, blocks] : made) {
            const front_worker<Value>& worker = workers_[thread];
            layout.group_starts.push_back(layout.supernodes.size());
            for (const supernode& block :
                 array_ref<supernode>{worker.blocks.data() + blocks.first, blocks.size()}) {
                layout.supernodes.push_back({col, block.width, block.height, layout.rows.size(),
                                             first_values[thread] + block.first_value});
                const node_index* const rows = &worker.indices[side][block.first_row];
                node_index* const to = layout.rows.extend(layout.padded(block.height));
                std::fill(std::copy_n(rows, block.height, to), layout.rows.end(), places[size]);
                for (node_index j = 0; j < block.width; ++j, ++col) {
                    places[rows[j]] = col;
                    layout.matrix_rows[as_size(col)] = originals[rows[j]];
                    factor.inverses[as_size(col)] = worker.inverses[as_size(block.first_col + j)];
                }
            }
        }
        for (node_index& row : layout.rows) {
            row = places[row];
        }
        layout.list_group_rows();
    }

    /// They keep their memory for the next values.
    std::vector<front_worker<Value>> workers_;
    by_node<contribution> contributions_;
    by_node<node_index> first_children_;
    by_node<node_index> siblings_;
};

} // namespace quadsparse::detail
