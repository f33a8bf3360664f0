#pragma once

// The multifrontal method with threshold pivoting (Duff and Reid, 1983). A front sums its children's
// contributions in their order, so no bit depends on the threads.

#include <quadsparse/factor/analysis/factor_tasks.hpp>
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
            factor.triangles[side].stores[0].reserve(elements + elements / 2);
        }
    }

    /// `originals` has the matrix's row, and its column, for each of the analysis.
    QUADSPARSE_NOINLINE void run(int allowed, const front_task<Value>& task,
                                 const std::array<const node_index*, 2>& originals) {
        const factor_layout& fronts = task.analysis.layout;
        const std::size_t sides = task.is_symmetric ? 1 : 2;
        workers_.resize(as_size(fronts.threads_among(allowed)));
        for (factor_values<Value>& triangle : factor.triangles) {
            triangle.stores.resize(workers_.size());
        }
        for (std::size_t t = 0; t < workers_.size(); ++t) {
            workers_[t].restart(factor.triangles[0].stores[t], factor.triangles[1].stores[t]);
            for (std::size_t side = 0; t > 0 && side < sides; ++side) {
                factor.triangles[side].stores[t].reserve(2 * fronts.values / workers_.size());
            }
        }
        link_children(fronts);
        made_.resize(fronts.graph.tasks);
        std::atomic<std::int64_t> elements = static_cast<std::int64_t>(fronts.values);
        run_factor_tasks(allowed, fronts, task.watch,
                         [&](const task_thread& thread, std::size_t part, interval range) {
                             const buffer<supernode>& blocks = workers_[thread.index].blocks;
                             if (range.first == fronts.task_starts[part]) {
                                 made_[part] = {thread.index, {blocks.size(), 0}};
                             }
                             for (std::size_t s = range.first; s < range.last; ++s) {
                                 if (!fronts.is_kept[s]) {
                                     factor_front(task, thread, s, fronts.supernodes_of(part), elements);
                                 }
                             }
                             made_[part].blocks.last = blocks.size();
                         });
        factor.is_symmetric = task.is_symmetric;
        factor.conjugates = task.conjugates;
        for (std::size_t side = 0; side < sides; ++side) {
            collect(side, fronts, originals[side]);
        }
    }

    /// After a run, that of a front whose parent is kept. For any other it is empty.
    [[nodiscard]] const buffer<Value>& contribution_of(std::size_t s) const { return passed_[s].values; }

private:
    /// A smaller contribution keeps its memory for the next values.
    static constexpr std::size_t max_kept_bytes = 1U << 16U;

    struct made_blocks {
        std::size_t worker;
        interval blocks;
    };

    void link_children(const factor_layout& fronts) {
        contributions_.resize(fronts.parents.size());
        for (contribution_store<Value>& own : passed_) {
            own.values.clear();
            own.delayed.clear();
        }
        passed_.resize(fronts.graph.tasks > 1 || std::ranges::count(fronts.is_kept, true) > 0
                           ? fronts.parents.size()
                           : 0);
        first_children_.clear();
        first_children_.resize(fronts.parents.size(), no_node);
        siblings_.resize(fronts.parents.size());
        for (std::size_t s = fronts.parents.size(); s-- > 0;) {
            if (fronts.parents[s] != no_node) {
                siblings_[s] = std::exchange(first_children_[fronts.parents[s]], static_cast<node_index>(s));
            }
        }
    }

    /// The children among the task's `own` fronts are at the top of the thread's stack. `elements` are those
    /// of each triangle, with the delays so far.
    void factor_front(const front_task<Value>& task, const task_thread& thread, std::size_t s, interval own,
                      std::atomic<std::int64_t>& elements) {
        const buffer<supernode>& fronts = task.analysis.layout.supernodes;
        front_worker<Value>& worker = workers_[thread.index];
        std::size_t delays = 0;
        for (node_index child = first_children_[s]; child != no_node; child = siblings_[child]) {
            delays += contributions_[child].delayed;
        }
        const std::size_t size = delays + fronts[s].height;
        if (delays > 0) {
            task.watch.check((static_cast<double>(elements) + static_cast<double>(delays * size)) *
                             sizeof(Value) * (task.is_symmetric ? 1 : 2));
        }
        const node_index parent = task.analysis.layout.parents[s];
        const bool has_kept_parent = parent != no_node && task.analysis.layout.is_kept[as_size(parent)];
        worker.start(task, thread, fronts[s], delays, /*is_last=*/parent == no_node || has_kept_parent);
        std::size_t kept = worker.stack.values.size();
        for (node_index child = first_children_[s]; child != no_node; child = siblings_[child]) {
            const bool is_own = as_size(child) >= own.first;
            worker.add(task, thread, fronts[as_size(child)], contributions_[child],
                       is_own ? worker.stack : passed_[as_size(child)]);
            if (is_own) {
                kept = std::min<>(kept, contributions_[child].first_value);
            } else if (bytes_of(passed_[as_size(child)].values) > max_kept_bytes) {
                passed_[as_size(child)] = {};
            } else {
                passed_[as_size(child)].values.clear();
            }
        }
        worker.stack.values.resize(kept);
        const bool is_passed = has_kept_parent || parent >= static_cast<node_index>(own.last);
        contributions_[s] = worker.finish(task, thread, is_passed ? passed_[s] : worker.stack);
        if (const std::size_t left = contributions_[s].delayed; delays + left > 0) {
            const std::size_t width = as_size(fronts[s].width);
            elements += static_cast<std::int64_t>((delays + width - left) * size) -
                        static_cast<std::int64_t>(width * fronts[s].height);
        }
    }

    /// Lists the workers' blocks as one triangle, and numbers its rows as they were eliminated.
    QUADSPARSE_NOINLINE void collect(std::size_t side, const factor_layout& fronts,
                                     const node_index* originals) {
        std::size_t size = 0;
        for (const front_worker<Value>& worker : workers_) {
            size += worker.inverses.size();
        }
        factor_layout& layout = factor.layouts[side];

        layout.values = fronts.values;
        layout.graph = fronts.graph;
        layout.groups = fronts.groups;
        factor.triangles[side].store_of_task.clear();
        layout.supernodes.clear();
        layout.task_starts.clear();
        layout.rows.clear();
        layout.matrix_rows.resize(size);
        factor.inverses.resize(size);
        factor.triangles[side].inverses.resize(size, 1);
        // Kept rows, like those that pad a strip, become the spare row after the last.
        by_node<node_index>& places = new_places_;
        places.clear();
        places.resize(fronts.size() + 1, static_cast<node_index>(size));
        node_index col = 0;
        for (const auto& [thread, blocks] : made_) {
            const front_worker<Value>& worker = workers_[thread];
            layout.task_starts.push_back(layout.supernodes.size());
            factor.triangles[side].store_of_task.push_back(thread);
            for (const supernode& block :
                 array_ref<supernode>{worker.blocks.data() + blocks.first, blocks.size()}) {
                layout.supernodes.push_back(
                    {col, block.width, block.height, layout.rows.size(), block.first_value});
                const node_index* const rows = &worker.indices[side][block.first_row];
                node_index* const to = layout.rows.extend(layout.padded(block.height));
                std::fill(std::copy_n(rows, block.height, to), layout.rows.end(),
                          static_cast<node_index>(fronts.size()));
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
        layout.task_starts.push_back(layout.supernodes.size());
        layout.list_outer_rows();
    }

    /// They keep their memory for the next values.
    std::vector<front_worker<Value>> workers_;
    by_node<contribution> contributions_;
    /// For each front whose parent is in another task. That may run while this thread's stack grows.
    std::vector<contribution_store<Value>> passed_;
    by_node<node_index> first_children_;
    by_node<node_index> siblings_;
    buffer<made_blocks> made_;
    by_node<node_index> new_places_;
};

} // namespace quadsparse::detail
