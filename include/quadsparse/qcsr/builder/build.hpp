#pragma once

#include <quadsparse/core/precompiled.hpp>
#include <quadsparse/qcsr/builder/byte_saving.hpp>
#include <quadsparse/qcsr/builder/subtree_builder.hpp>
#include <quadsparse/qcsr/matrix.hpp>

namespace quadsparse::detail {

/// Joins the threads' shares into Q, and frees each as it goes.
template <number Value>
QUADSPARSE_NOINLINE void join_shares(int threads, const object_array<qcsr_storage<Value>>& shares,
                                     std::size_t count, qcsr_storage<Value>& Q) {
    struct place {
        std::size_t word;
        std::size_t value;
    };
    buffer<place> places(count + 1);
    places[0] = {0, 0};
    for (std::size_t s = 0; s < count; ++s) {
        const qcsr_storage<Value>& share = shares[s];
        const place at = places[s];
        for (band b : share.bands) {
            b.first_leaf += Q.leaves.size();
            b.last_leaf += Q.leaves.size();
            b.first_run += Q.runs.size();
            b.first_unopened += at.word;
            b.work += Q.bands.empty() ? 0 : Q.bands.back().work;
            Q.bands.push_back(b);
        }
        Q.leaves.append(share.leaves);
        for (run r : share.runs) {
            r.first_word += at.word;
            r.first_value += at.value;
            Q.runs.push_back(r);
        }
        Q.inner_nodes += share.inner_nodes;
        Q.empty_nodes += share.empty_nodes;
        if (!share.sources.empty()) {
            Q.sources.resize(at.value, 0);
            Q.sources.append(share.sources);
        }
        places[s + 1] = {at.word + share.words.size(), at.value + share.values.size()};
    }
    Q.words.resize(places.back().word);
    // The first share has room for all values. Unless codings left much of it unused, it becomes the result.
    if (4 * places.back().value >= 3 * Q.entries) {
        Q.values = std::move(shares[0].values);
    }
    Q.values.resize(places.back().value);
    for_each_task(threads, count, [&](std::size_t s) {
        shares[s].words.drain_to(Q.words.data() + places[s].word);
        shares[s].values.drain_to(Q.values.data() + places[s].value);
    });
}

template <number Value>
alternating_schedule schedule_for(const qcsr_storage<Value>& Q) {
    buffer<footprint> footprints;
    std::size_t work = 0;
    for (const band& b : Q.bands) {
        footprint f{Q.size.cols, 0, std::exchange(work, b.work)};
        if (b.first_leaf < b.last_leaf) {
            f.first = Q.leaves[b.first_leaf].first_col;
            f.last = Q.leaves[b.last_leaf - 1].first_col + Q.leaves[b.last_leaf - 1].cols;
        }
        if (Q.one_triangle) {
            f.first = b.first_row;
            f.last = std::max<>(f.last, b.last_row);
        }
        footprints.push_back(f);
    }
    footprints.push_back({0, 0, work});
    return {footprints, Q.size.cols, Q.entries >= copy_schedule::large ? copy_schedule::parts_if_large : 2};
}

template <number Value, integer Index, integer Offset>
QUADSPARSE_NOINLINE void add_schedules(int threads, const csr_view<Value, Index, Offset>& A,
                                       qcsr_storage<Value>& Q) {
    // The transposed product of a symmetric matrix is the forward one.
    if (Q.entries == 0 || (Q.symmetric && !Q.one_triangle)) {
        return;
    }
    Q.schedule = schedule_for(Q);
    if (!Q.schedule.empty()) {
        return;
    }
    const auto mark = [&](interval bands, bool* written) {
        const interval rows =
            bands.size() == 0 ? bands
                              : interval{Q.bands[bands.first].first_row, Q.bands[bands.last - 1].last_row};
        const Index* const columns = A.col_indices().data();
        for (std::size_t k = as_size(A.row_offsets()[rows.first]), end = as_size(A.row_offsets()[rows.last]);
             k < end; ++k) {
            written[as_size(columns[k]) / copy_schedule::chunk] = true;
        }
        for (std::size_t row = rows.first; Q.one_triangle && row < rows.last; ++row) {
            written[row / copy_schedule::chunk] = true;
        }
    };
    Q.copies = {threads, Q.entries, Q.bands.size(), Q.size.cols, Q.work_before_band(), mark};
}

/// An entry's place within its band has 32 bits.
template <integer Offset>
void check_qcsr_limit(std::span<const Offset> offsets) {
    constexpr std::size_t limit = largest_of<source_index>;
    const std::size_t rows = offsets.size() - 1;
    for (std::size_t first = 0; as_size(offsets.back()) > limit && first < rows; ++first) {
        const std::size_t last = std::min<std::size_t>(first + max_leaf_side, rows);
        const std::size_t entries = as_size(offsets[last] - offsets[first]);
        if (entries > limit) {
            fail<std::overflow_error>("to_qcsr: rows ", first, " to ", last - 1, " hold ", entries,
                                      " entries, but ", max_leaf_side, " neighbouring rows may hold at most ",
                                      limit);
        }
    }
}

/// Rows must be sorted.
template <number Value, integer Index, integer Offset>
qcsr_matrix<Value, Index> build_qcsr(int allowed, const csr_view<Value, Index, Offset>& A,
                                     const qcsr_options& options) {
    check_qcsr_limit(A.row_offsets());
    const std::span<const Offset> offsets = A.row_offsets();
    const bool streamed = is_streamed(A.values());
    const buffer<subtree> subtrees = options.leaf_size == 0
                                         ? row_split<Value, Index, Offset>(A, streamed).subtrees
                                         : buffer<subtree>(1, {{0, as_size(A.rows())}, 0, false});
    const allowed_codings coded = codings_for<Value>(options, as_size(A.nnz()), codings{});
    const bool symmetric = !options.updatable && is_symmetric(allowed, A);
    const diagonal_blocks blocks = symmetric && stores_one_triangle(A, options, subtrees, streamed)
                                       ? diagonal_blocks(allowed, A)
                                       : diagonal_blocks();

    hot_columns hot;
    if (blocks.empty() && gathers_hot_columns(A, options, subtrees)) {
        hot.find(allowed, A.col_indices().data(), as_size(A.nnz()), as_size(A.cols()));
    }

    const auto entries_before = [&](std::size_t s) {
        return s == 0 ? 0 : as_size(offsets[subtrees[s - 1].rows.last]);
    };
    const int threads = threads_for(as_size(A.nnz()), allowed);
    const std::size_t count = std::min<>(as_size(threads), subtrees.size());
    const object_array<qcsr_storage<Value>> shares(count);
    for_each_task(threads, count, [&](std::size_t s) {
        const std::size_t first = part_start(s, count, subtrees.size(), entries_before);
        const std::size_t last = part_start(s + 1, count, subtrees.size(), entries_before);
        // Room for the usual worst case. Pages that stay untouched cost nothing.
        const std::size_t entries = entries_before(last) - entries_before(first);
        const std::size_t padding = as_size(A.nnz()) / 64 + 4 * tile_height * subtrees.size();
        shares[s].values.reserve((s == 0 ? as_size(A.nnz()) : entries) + padding);
        shares[s].words.reserve((hot.list.empty() ? 2 : 3) * entries);
        subtree_builder<Value, Index, Offset> builder(A, options, coded, blocks, hot, shares[s]);
        for (std::size_t t = first; t < last; ++t) {
            builder.build(subtrees[t]);
        }
    });

    qcsr_matrix<Value, Index> result;
    qcsr_storage<Value>& Q = qcsr_access::storage(result);
    Q.size = {A.rows(), A.cols()};
    Q.entries = as_size(A.nnz());
    Q.inner_nodes = subtrees.size() - 1;
    Q.symmetric = symmetric;
    Q.hot_columns = std::move(hot.list);
    Q.one_triangle = !blocks.empty();
    join_shares(threads, shares, count, Q);
    // Long rows are not put in column order, and then nothing reads what is gathered.
    if (std::none_of(Q.runs.begin(), Q.runs.end(), [](const run& r) { return r.gathered; })) {
        Q.hot_columns = {};
    }
    add_schedules(threads, A, Q);
    if (options.updatable) {
        qcsr_access::kept_pattern(result) = pattern_of(threads, A);
    }
    return result;
}

template <csr_like View>
struct qcsr_job : job<conversion_unit, precompiled_for<View>> {
    static qcsr_matrix<value_of<View>, index_of<View>> run(int threads, const View& A,
                                                           const qcsr_options& options) {
        return build_qcsr(threads, A, options);
    }
};

template <csr_like View>
run_of<qcsr_job<View>> builder_for(const View& /*A*/) {
    return function_of<qcsr_job<View>>();
}

} // namespace quadsparse::detail
